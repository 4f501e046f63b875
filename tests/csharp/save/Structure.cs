using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Godot;

namespace Ferrokit.Tests;

/// <summary>
/// Compares two graphs field by field, knowing nothing of how they are saved: the same types, the same
/// values, the same order, the same comparers, and the same objects shared.
/// </summary>
public sealed class Structure
{
    private const BindingFlags Own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly Dictionary<object, object> _rightOf = new(ReferenceEqualityComparer.Instance);
    private readonly HashSet<object> _matched = new(ReferenceEqualityComparer.Instance);
    private readonly Queue<(object? Left, object? Right, string Path)> _waiting = new();

    /// <summary>The first difference, or null.</summary>
    public static string? Difference(object? left, object? right)
    {
        var structure = new Structure();
        structure._waiting.Enqueue((left, right, "$"));
        while (structure._waiting.TryDequeue(out var next))
        {
            if (structure.Compare(next.Left, next.Right, next.Path[Math.Max(0, next.Path.Length - 200)..]) is { } difference)
            {
                return $"{next.Path}: {difference}";
            }
        }
        return null;
    }

    private static bool IsOurs(Type type) => type.Assembly == typeof(Structure).Assembly;

    /// <summary>Text that tells apart all values of a type that has no parts. Null for other types.</summary>
    private static string? Exact(object value) => value switch
    {
        double number => double.IsNaN(number) ? "NaN" : $"{BitConverter.DoubleToInt64Bits(number)}",
        float number => float.IsNaN(number) ? "NaN" : $"{BitConverter.SingleToInt32Bits(number)}",
        DateTime time => $"{time.Ticks} {time.Kind}",
        DateTimeOffset time => $"{time.Ticks} {time.Offset}",
        TimeOnly time => $"{time.Ticks}",
        byte[] bytes => Convert.ToHexString(bytes),
        Variant variant => $"{variant.VariantType} {variant}",
        GodotObject engines => $"{engines.GetInstanceId()}",
        string or decimal or Enum or Uri or Version or System.Text.StringBuilder or StringName or NodePath => value.ToString(),
        System.Text.Json.JsonElement or System.Text.Json.Nodes.JsonNode or System.Numerics.BigInteger => value.ToString(),
        _ => value.GetType().IsPrimitive ? value.ToString() : null,
    };

    private static IEnumerable? ItemsOf(object value) => value switch
    {
        Memory<int> memory => memory.ToArray(),
        ReadOnlyMemory<byte> memory => memory.ToArray(),
        System.Collections.Immutable.ImmutableArray<int> { IsDefault: true } => new[] { "default" },
        _ when IsOurs(value.GetType()) && value.GetType().BaseType?.IsAssignableTo(typeof(IEnumerable)) != true => null,
        _ => value as IEnumerable ?? value.GetType().GetProperty("UnorderedItems")?.GetValue(value) as IEnumerable,
    };

    /// <summary>These list their items by hash codes, which differ between the two graphs.</summary>
    private static bool IsUnordered(Type type) =>
        type == typeof(Hashtable) || type.Namespace == "System.Collections.Frozen" || type.Name is "ConcurrentDictionary`2" or "ImmutableHashSet`1" or "ImmutableDictionary`2";

    private static string SortKey(object? item) => item switch
    {
        DictionaryEntry entry => SortKey(entry.Key),
        _ when item?.GetType().Name == "KeyValuePair`2" => SortKey(item.GetType().GetProperty("Key")!.GetValue(item)),
        _ => $"{item?.GetType()} {item}",
    };

    private string? Compare(object? left, object? right, string path)
    {
        if (left?.GetType() != right?.GetType())
        {
            return $"{left?.GetType()} became {right?.GetType()}";
        }
        if (left is null || right is null)
        {
            return null;
        }
        if (Exact(left) is { } exact)
        {
            return exact == Exact(right) ? null : $"{exact} became {Exact(right)}";
        }
        if (left is IEqualityComparer or IComparer && !IsOurs(left.GetType()))
        {
            return left.Equals(right) || left is Comparer ? null : "another comparer";
        }
        object?[]? lefts = ItemsOf(left)?.Cast<object?>().ToArray(), rights = ItemsOf(right)?.Cast<object?>().ToArray();
        bool isValue = left is ValueType || left.GetType().Name.StartsWith("ReadOnly") || left.GetType().Namespace == "Godot.Collections"
            || (lefts is [] && (left is Array || left.GetType().Namespace is "System.Collections.Immutable" or "System.Collections.Frozen"));
        if (!isValue && _rightOf.TryGetValue(left, out object? known))
        {
            return ReferenceEquals(known, right) ? null : "one object became two";
        }
        if (!isValue && !(_rightOf.TryAdd(left, right) && _matched.Add(right)))
        {
            return "two objects became one";
        }
        for (Type? level = left.GetType(); level is not null && (lefts is null || IsOurs(level)); level = level.BaseType)
        {
            foreach (FieldInfo field in level.GetFields(Own).Where(field => level.GetEvent(field.Name, Own) is null))
            {
                _waiting.Enqueue((field.GetValue(left), field.GetValue(right), $"{path}.{field.Name}"));
            }
        }
        return lefts is null ? null : CompareItems(left, right, lefts, rights!, path);
    }

    private string? CompareItems(object left, object right, object?[] lefts, object?[] rights, string path)
    {
        if (lefts.Length != rights.Length || (left is Array array && Enumerable.Range(0, array.Rank).Any(at => array.GetLength(at) != ((Array)right).GetLength(at))))
        {
            return "another size";
        }
        foreach (PropertyInfo comparer in left.GetType().GetProperties().Where(property => property.Name.EndsWith("Comparer")))
        {
            _waiting.Enqueue((comparer.GetValue(left), comparer.GetValue(right), $"{path}.{comparer.Name}"));
        }
        if (IsUnordered(left.GetType()))
        {
            (lefts, rights) = ([.. lefts.OrderBy(SortKey, StringComparer.Ordinal)], [.. rights.OrderBy(SortKey, StringComparer.Ordinal)]);
        }
        for (int at = 0; at < lefts.Length; at++)
        {
            _waiting.Enqueue((lefts[at], rights[at], $"{path}[{at}]"));
        }
        return null;
    }
}
