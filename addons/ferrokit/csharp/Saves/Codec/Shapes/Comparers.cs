#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.Json;

#pragma warning disable IL2075

namespace Ferrokit.Codec;

/// <summary>Names for .NET's own comparers. A game's comparer is saved like any other object.</summary>
internal static class Comparers
{
    private const string Culture = "Culture";

    private static readonly Dictionary<string, object> Named = new()
    {
        ["Ordinal"] = StringComparer.Ordinal,
        ["OrdinalIgnoreCase"] = StringComparer.OrdinalIgnoreCase,
        ["InvariantCulture"] = StringComparer.InvariantCulture,
        ["InvariantCultureIgnoreCase"] = StringComparer.InvariantCultureIgnoreCase,
        ["Reference"] = ReferenceEqualityComparer.Instance,
    };

    /// <summary>Whether it is the one that a collection has when it is given none.</summary>
    public static bool IsDefault(object? comparer) => comparer is null or System.Collections.Comparer || comparer.GetType().AndBases().Any(type =>
        (type.Definition() == typeof(EqualityComparer<>) || type.Definition() == typeof(Comparer<>))
        && ReferenceEquals(comparer, type.GetProperty(nameof(Comparer<int>.Default))!.GetValue(null)));

    public static string? NameOf(object comparer) =>
        Named.FirstOrDefault(known => known.Value.Equals(comparer)).Key
        ?? (StringComparer.IsWellKnownCultureAwareComparer(comparer as IEqualityComparer<string?>, out CompareInfo? culture, out CompareOptions options)
            ? $"{Culture}:{culture.Name}:{options}"
            : null);

    public static object Find(string name) => Named.GetValueOrDefault(name) ?? (name.Split(':') is [Culture, var culture, var options]
        ? StringComparer.Create(CultureInfo.GetCultureInfo(culture), Enum.Parse<CompareOptions>(options))
        : throw new JsonException("the comparer is unknown"));

    public static bool IsInterface(Type type) =>
        type == typeof(IComparer) || type == typeof(IEqualityComparer) || type.Definition() == typeof(IComparer<>) || type.Definition() == typeof(IEqualityComparer<>);
}
