#nullable enable
using System;
using System.Buffers;
using System.Text;
using System.Text.Json;
using Godot;

namespace Ferrokit.Codec;

/// <summary>
/// A plain value is null, a <c>bool</c>, a <c>long</c>, a <c>double</c>, a <c>string</c>, or a
/// <see cref="Variant"/> of any other type. Most values thus need no call into the engine.
/// </summary>
internal static class Plain
{
    /// <summary>The Variant stays the caller's, and must outlive the result.</summary>
    public static object? Of(Variant value) => value.VariantType switch
    {
        Variant.Type.Nil => null,
        Variant.Type.Bool => value.AsBool(),
        Variant.Type.Int => value.AsInt64(),
        Variant.Type.Float => value.AsDouble(),
        Variant.Type.String => value.AsString(),
        _ => (object)value,
    };

    /// <summary>Gives a Variant that the caller owns.</summary>
    public static Variant ToVariant(object? plain) => plain switch
    {
        bool flag => flag,
        long integer => integer,
        double number => number,
        // The engine takes a first character of these two for a byte-order mark, and drops it.
        string text => text is ['\uFEFF' or '\uFFFE', ..] ? '\uFEFF' + text : text,
        Variant other => other.Copy(),
        _ => default(Variant),
    };

    public static Variant.Type KindOf(object? plain) => plain switch
    {
        bool => Variant.Type.Bool,
        long => Variant.Type.Int,
        double => Variant.Type.Float,
        string => Variant.Type.String,
        Variant other => other.VariantType,
        Slice slice => slice.IsMap ? Variant.Type.Dictionary : Variant.Type.Array,
        _ => Variant.Type.Nil,
    };

    /// <summary>The text of a string, a <see cref="StringName"/> or a <see cref="NodePath"/>. Null for other values.</summary>
    public static string? TextOf(object? plain) =>
        plain is Variant { VariantType: Variant.Type.String or Variant.Type.StringName or Variant.Type.NodePath } name ? name.AsString() : plain as string;

    /// <summary>Gives the text back, unless the engine would change it.</summary>
    public static string Checked(string text)
    {
        if (text.Contains('\0'))
        {
            throw new JsonException("a string holds a NUL character, which Godot would cut it off at");
        }
        ReadOnlySpan<char> rest = text;
        while (rest.IndexOfAnyInRange('\uD800', '\uDFFF') is >= 0 and int at)
        {
            rest = Rune.DecodeFromUtf16(rest[at..], out _, out int length) == OperationStatus.Done
                ? rest[(at + length)..]
                : throw new JsonException("a string holds half of a surrogate pair, which a file cannot hold");
        }
        return text;
    }

    public static JsonException Mismatch(Type wanted, object? plain) =>
        new($"expected {TypeNames.Display(wanted)}, found {(plain is long or double ? FormattableString.Invariant($"{plain}") : plain is null ? "null" : KindOf(plain))}");
}
