#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Godot;
using Kind = Godot.Variant.Type;

namespace Ferrokit.Codec;

/// <summary>The types that reach the subsystem as themselves.</summary>
internal static class GodotValues
{
    public static readonly Dictionary<Type, Leaf> All = new Leaf[]
    {
        new(typeof(Variant), value => ((Variant)value).Copy(), plain => (object)Plain.ToVariant(plain)) { IsOpaque = true, TakesNull = true },
        new(typeof(byte[]), value => Variant.From((byte[])value), ReadBytes) { IsNative = true },
        Of<Vector2>(Kind.Vector2, Kind.Vector2I),
        Of<Vector2I>(Kind.Vector2I),
        Of<Vector3>(Kind.Vector3, Kind.Vector3I),
        Of<Vector3I>(Kind.Vector3I),
        Of<Vector4>(Kind.Vector4, Kind.Vector4I),
        Of<Vector4I>(Kind.Vector4I),
        Of<Rect2>(Kind.Rect2, Kind.Rect2I),
        Of<Rect2I>(Kind.Rect2I),
        Of<Transform2D>(Kind.Transform2D),
        Of<Transform3D>(Kind.Transform3D),
        Of<Basis>(Kind.Basis),
        Of<Quaternion>(Kind.Quaternion),
        Of<Plane>(Kind.Plane),
        Of<Aabb>(Kind.Aabb),
        Of<Projection>(Kind.Projection),
        Of<Color>(Kind.Color),
        Of<StringName>(Kind.StringName, Kind.String),
        Of<NodePath>(Kind.NodePath, Kind.String),
        Of<Godot.Collections.Array>(Kind.Array),
        Of<Godot.Collections.Dictionary>(Kind.Dictionary),
        // The subsystem refuses these, with the path to the value.
        Of<Callable>(Kind.Callable),
        Of<Signal>(Kind.Signal),
        Of<Rid>(Kind.Rid),
    }.ToDictionary(leaf => leaf.Type);

    /// <summary>Leaves an engine object to the subsystem, which saves a resource or an instance of a registered class.</summary>
    public static Leaf Object(Type type) => new(
        type,
        value => Variant.From(Live((GodotObject)value)),
        plain => plain is Variant { VariantType: Kind.Object } held && held.AsGodotObject() is var found && (found is null || type.IsInstanceOfType(found))
            ? found
            : throw (plain is Variant { VariantType: Kind.Object } other && KitMissing.Describe(other.AsGodotObject()) is { } gone ? new JsonException(gone) : Plain.Mismatch(type, plain)))
    { IsNative = true };

    public static GodotObject Live(GodotObject value) => GodotObject.IsInstanceValid(value) ? value : throw new JsonException($"the {value.GetType().Name} was freed");

    private static Leaf Of<[MustBeVariant] T>(params Kind[] kinds) => new(
        typeof(T),
        value => Variant.From((T)value),
        plain => kinds.Contains(Plain.KindOf(plain)) ? Plain.ToVariant(plain).Take<T>() : throw Plain.Mismatch(typeof(T), plain))
    { IsNative = true, IsOpaque = kinds[0] == Kind.Dictionary };

    private static byte[] ReadBytes(object? plain) => plain switch
    {
        Variant { VariantType: Kind.PackedByteArray } bytes => bytes.AsByteArray(),
        Variant { VariantType: Kind.Array } numbers => [.. numbers.AsGodotArray().Select(number => (byte)Scalars.All[typeof(byte)].Read(Plain.Of(number))!)],
        string base64 => Convert.FromBase64String(base64),
        _ => throw Plain.Mismatch(typeof(byte[]), plain),
    };
}
