#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2070, IL2072, IL2075

namespace Ferrokit;

/// <summary>The collections that one pooled instance started with, and their copies for each use.</summary>
/// <remarks>
/// The game may have kept the last use's collection, so that is never changed. Each is copied one level deep and then
/// linked to the other copies, so one that two fields share, or that contains itself, still does.
/// </remarks>
internal sealed class SavedCollections
{
    /// <summary>Godot's deep copy gives up on anything deeper, and takes all memory for data that contains itself.</summary>
    private const int DeepestGodotCopy = 64;

    private readonly Dictionary<object, Saved> _saved = new(ReferenceEqualityComparer.Instance);
    private readonly Queue<Saved> _unlinked = [];
    private long _use = 1;

    public static bool IsCollection(object value) => value is Array || (value is IEnumerable && value.GetType() is { IsPublic: true } type
        && type.Namespace is "System.Collections.Generic" or "Godot.Collections" && !type.IsValueType);

    /// <summary>Saves a collection, and gives the objects, structs and collections in it.</summary>
    public object?[] Add(object collection, PooledFields.Claim claim)
    {
        bool isDeep = IsGodots(collection) && IsShallowerThan(DeepestGodotCopy, Untyped(collection));
        // Each read of a collection in one of Godot's makes a new wrapper, so a walk through them would find no end.
        bool IsFollowed(object? it) => IsGodots(collection) ? it is GodotObject : it is not (null or string or decimal) && !it.GetType().IsPrimitive;
        object?[] held = HoldsOnlyNumbers(collection) ? [] : [.. Elements(collection).Where(IsFollowed)];
        _saved[collection] = new Saved(Copy(collection, isDeep), claim, isDeep, held.Length > 0) { Latest = collection };
        return held;
    }

    /// <summary>What stands for a field's first value in the use that is about to begin.</summary>
    public object? ForNextUse(object? first)
    {
        object? value = Renew(first);
        while (_unlinked.TryDequeue(out Saved? saved))
        {
            Link(saved);
        }
        return value;
    }

    public void EndReuse() => _use++;

    /// <summary>Whether a field's value is as it first was, one level deep.</summary>
    public bool IsAsSaved(object? first, object? present)
    {
        if (first is null || !_saved.TryGetValue(first, out Saved? saved) || saved.Claim.IsShared)
        {
            return first is ValueType or string or Delegate ? first.Equals(present) : first == present;
        }
        // One that holds other collections counts as changed, which costs at most one more instance.
        return saved.Latest == present && !Elements(saved.Contents).Any(it => it is not null && IsCollection(it))
            && Elements(saved.Contents).SequenceEqual(Elements(present!));
    }

    private static bool IsGodots(object collection) => collection.GetType().Namespace == "Godot.Collections";

    private static bool HoldsOnlyNumbers(object collection) =>
        collection.GetType() is var type && (type.IsArray ? [type.GetElementType()!] : type.GenericTypeArguments) is { Length: > 0 } elements
        && Array.TrueForAll(elements, it => it.IsPrimitive || it.IsEnum || it == typeof(string));

    private static IEnumerable<object?> Elements(object collection) => collection switch
    {
        _ when IsGodots(collection) => Elements(Untyped(collection)).Select(it => it.Obj),
        IDictionary dictionary => dictionary.Keys.Cast<object?>().Concat(dictionary.Values.Cast<object?>()),
        _ => ((IEnumerable)collection).Cast<object?>(),
    };

    private static IEnumerable<Variant> Elements(Variant collection) => collection.VariantType switch
    {
        Variant.Type.Array => collection.AsGodotArray(),
        Variant.Type.Dictionary => collection.AsGodotDictionary().SelectMany(entry => new[] { entry.Key, entry.Value }),
        _ => [],
    };

    private static Variant Untyped(object collection) => collection switch
    {
        Godot.Collections.Array array => array,
        Godot.Collections.Dictionary dictionary => dictionary,
        _ => (Variant)collection.GetType().GetMethods().First(it => it.Name == "op_Implicit" && it.ReturnType == typeof(Variant)).Invoke(null, [collection])!,
    };

    private static bool IsShallowerThan(int depth, Variant value) => depth > 0 && Elements(value).All(it => IsShallowerThan(depth - 1, it));

    private static object Copy(object collection, bool isDeep)
    {
        Type type = collection.GetType();
        return collection switch
        {
            Array array => array.Clone(),
            _ when IsGodots(collection) => type.GetMethod("Duplicate")!.Invoke(collection, [isDeep])!,
            _ when type.GetProperty("Comparer") is { } comparer => Activator.CreateInstance(type, collection, comparer.GetValue(collection))!,
            // The copy of a stack is reversed.
            _ when type.Name == "Stack`1" => Activator.CreateInstance(type, [Activator.CreateInstance(type, [collection])])!,
            _ => Activator.CreateInstance(type, [collection])!,
        };
    }

    private object? Renew(object? first)
    {
        if (first is null || !_saved.TryGetValue(first, out Saved? saved))
        {
            return first is GodotObject native && !GodotObject.IsInstanceValid(native) ? null : first;
        }
        if (saved.Claim.IsShared)
        {
            return first;
        }
        if (saved.Use != _use)
        {
            (saved.Use, saved.Latest) = (_use, Copy(saved.Contents, saved.IsDeep));
            if (saved.HoldsObjects)
            {
                _unlinked.Enqueue(saved);
            }
        }
        return saved.Latest;
    }

    /// <summary>Replaces the collections in a new copy with their own new copies.</summary>
    private void Link(Saved saved)
    {
        switch (saved.Latest)
        {
            case Array { Rank: > 1 } grid:
                int[] index = new int[grid.Rank];
                for (int flat = 0; flat < grid.Length; flat++)
                {
                    for (int axis = 0, rest = flat; axis < grid.Rank; rest /= grid.GetLength(axis++))
                    {
                        index[axis] = rest % grid.GetLength(axis);
                    }
                    grid.SetValue(Renew(grid.GetValue(index)), index);
                }
                break;
            case IList list:
                for (int at = 0; at < list.Count; at++)
                {
                    list[at] = Renew(list[at]);
                }
                break;
            case IDictionary dictionary:
                foreach (object key in dictionary.Keys.Cast<object>().ToArray())
                {
                    dictionary[key] = Renew(dictionary[key]);
                }
                break;
            case IEnumerable others when others.GetType() is var type && type.GetMethod(type.Name == "Stack`1" ? "Push" : "Enqueue") is { } add
                && add.GetParameters().Length == 1:
                IEnumerable<object?> elements = Elements(saved.Contents);
                type.GetMethod("Clear")!.Invoke(others, null);
                foreach (object? element in type.Name == "Stack`1" ? elements.Reverse() : elements)
                {
                    add.Invoke(others, [Renew(element)]);
                }
                break;
        }
    }

    private sealed record Saved(object Contents, PooledFields.Claim Claim, bool IsDeep, bool HoldsObjects)
    {
        /// <summary>The collection that the present use was given.</summary>
        public required object Latest { get; set; }

        public long Use { get; set; }
    }
}
