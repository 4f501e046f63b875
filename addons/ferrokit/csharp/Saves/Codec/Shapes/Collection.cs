#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;

// Collections.cs keeps the members that are found here when a build is trimmed.
#pragma warning disable IL2060, IL2067, IL2070, IL2072, IL2075, IL3050

namespace Ferrokit.Codec;

/// <summary>How to take one type of collection apart and put it together. Items are a flat list, with each key before its value.</summary>
internal abstract class Collection(Type? key, Type item)
{
    protected const BindingFlags AnyInstance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>The type of a dictionary's keys. Null for a list or a set.</summary>
    public Type? Key { get; } = key;

    public Type Item { get; } = item;

    /// <summary>The fields or properties that hold its comparers.</summary>
    public MemberInfo[] Comparers { get; init; } = [];

    /// <summary>Whether it gives its items in the opposite order to that in which they are added.</summary>
    public bool IsStack { get; init; }

    /// <summary>Whether it compares its items, which must therefore be complete when they are added.</summary>
    public bool IsKeyed => Comparers.Length > 0 || Key is not null;

    public Type ComparerType(int index) => Comparers[index] is PropertyInfo property ? property.PropertyType : ((FieldInfo)Comparers[index]).FieldType;

    public object? ComparerOf(object collection, int index) =>
        Comparers[index] is PropertyInfo property ? property.GetValue(collection) : ((FieldInfo)Comparers[index]).GetValue(collection);

    public IEnumerable<object?> ItemsOf(object collection) =>
        Key is null ? ((IEnumerable)collection).Cast<object?>()
        : collection is IDictionary dictionary ? EntriesOf(dictionary)
        : PairsOf(collection as IEnumerable ?? (IEnumerable)collection.GetType().GetProperty("UnorderedItems")!.GetValue(collection)!);

    protected static object? Call(MethodBase method, object? target, params object?[] arguments) =>
        method.Invoke(target, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    /// <summary>The arguments of the calls that add the items. The array is reused.</summary>
    protected IEnumerable<object?[]> Additions(object?[] items)
    {
        var arguments = new object?[Key is null ? 1 : 2];
        for (int done = 0; done < items.Length; done += arguments.Length)
        {
            System.Array.Copy(items, IsStack ? items.Length - 1 - done : done, arguments, 0, arguments.Length);
            yield return arguments;
        }
    }

    private static IEnumerable<object?> EntriesOf(IDictionary dictionary)
    {
        foreach (DictionaryEntry entry in dictionary)
        {
            yield return entry.Key;
            yield return entry.Value;
        }
    }

    /// <summary>Takes key-value pairs apart, or the tuples of a priority queue.</summary>
    private static IEnumerable<object?> PairsOf(IEnumerable pairs)
    {
        PropertyInfo? key = null, value = null;
        foreach (object pair in pairs)
        {
            var tuple = pair as System.Runtime.CompilerServices.ITuple;
            yield return tuple is null ? (key ??= pair.GetType().GetProperty("Key")!).GetValue(pair) : tuple[0];
            yield return tuple is null ? (value ??= pair.GetType().GetProperty("Value")!).GetValue(pair) : tuple[1];
        }
    }
}

/// <summary>A collection that can be made empty and filled later, so that its items may refer to it.</summary>
internal sealed class MutableCollection(Type type, Type? key, Type item, MethodInfo add, MethodInfo clear) : Collection(key, item)
{
    private ConstructorInfo? _plain;

    /// <summary>A null comparer is the default one.</summary>
    public object Create(object?[] comparers) => ConstructorFor(comparers).Invoke(comparers is [not null] ? comparers : null);

    /// <summary>Runs the collection's own constructor on an instance that exists, and may be of a subclass.</summary>
    public void Initialize(object collection, object?[] comparers) => Call(ConstructorFor(comparers), collection, comparers is [not null] ? comparers : []);

    public void Fill(object collection, object?[] items)
    {
        Call(clear, collection);
        // The most common one needs no reflection.
        if (collection.GetType().Definition() == typeof(List<>))
        {
            System.Array.ForEach(items, each => ((IList)collection).Add(each));
            return;
        }
        foreach (object?[] arguments in Additions(items))
        {
            Call(add, collection, arguments);
        }
    }

    private ConstructorInfo ConstructorFor(object?[] comparers) =>
        comparers is [not null] ? type.GetConstructor(AnyInstance, [ComparerType(0)])! : _plain ??= type.GetConstructor(AnyInstance, [])!;
}

/// <summary>An immutable or frozen collection, which is made from its items.</summary>
internal sealed class FixedCollection(Type? key, Type item, Func<object?[], object> empty, MethodInfo add, Func<object, object?[], object> finish) : Collection(key, item)
{
    public object Build(object?[] comparers, object?[] items)
    {
        object growing = empty(comparers);
        foreach (object?[] arguments in Additions(items))
        {
            object? grown = Call(add, growing, arguments);
            // A stack or a queue gives a new one, where a builder changes.
            growing = add.ReturnType == growing.GetType() ? grown! : growing;
        }
        return finish(growing, comparers);
    }
}

/// <summary>An array of any rank, whose items are listed row by row.</summary>
internal sealed class ArrayCollection(Type type) : Collection(null, type.GetElementType()!)
{
    /// <summary>The lengths, where there are several.</summary>
    public static int[]? SizeOf(System.Array array)
    {
        if (Enumerable.Range(0, array.Rank).Any(dimension => array.GetLowerBound(dimension) != 0))
        {
            throw new NotSupportedException("an array whose indices do not start at 0 cannot be saved");
        }
        return array.Rank == 1 ? null : [.. Enumerable.Range(0, array.Rank).Select(array.GetLength)];
    }

    public static void Fill(System.Array array, object?[] items)
    {
        var indices = new int[array.Rank];
        foreach (object? item in items)
        {
            array.SetValue(item, indices);
            for (int dimension = array.Rank - 1; dimension >= 0 && ++indices[dimension] == array.GetLength(dimension); dimension--)
            {
                indices[dimension] = 0;
            }
        }
    }

    public System.Array Create(int[]? size, int count)
    {
        size ??= [count];
        return size.Length == type.GetArrayRank() && size.All(length => length >= 0) && size.Aggregate(1.0, (product, length) => product * length) == count
            ? System.Array.CreateInstance(Item, size)
            : throw new JsonException($"the {Marks.Size} of the {TypeNames.Display(type)} is missing, or does not match its {count} items");
    }
}
