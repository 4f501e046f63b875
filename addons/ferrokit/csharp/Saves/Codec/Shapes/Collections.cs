#nullable enable
#pragma warning disable IL2055, IL2060, IL2067, IL2070, IL2072, IL2075, IL3050

namespace Ferrokit.Codec;

// In the namespace, so that a game's own Stack or Queue does not hide these.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Collections.Specialized;
using System.Diagnostics.CodeAnalysis;
using System.Linq;
using System.Reflection;

/// <summary>The collections of .NET and Godot that can be saved, by their generic definitions.</summary>
internal static class Collections
{
    private const BindingFlags AnyInstance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>What a trimmed build must keep of each.</summary>
    private const DynamicallyAccessedMemberTypes Used = DynamicallyAccessedMemberTypes.All;

    private static readonly Dictionary<Type, Func<Type, Collection>> Known = new(
    [
        Mutable(typeof(List<>)),
        Mutable(typeof(LinkedList<>), "AddLast"),
        Mutable(typeof(Queue<>), "Enqueue"),
        Mutable(typeof(Stack<>), "Push", isStack: true),
        Mutable(typeof(HashSet<>), comparer: "Comparer"),
        Mutable(typeof(SortedSet<>), comparer: "Comparer"),
        Mutable(typeof(Dictionary<,>), "set_Item", "Comparer"),
        Mutable(typeof(SortedDictionary<,>), "set_Item", "Comparer"),
        Mutable(typeof(SortedList<,>), "set_Item", "Comparer"),
        // Its items are listed in the order of its heap, so that equal priorities keep their turn.
        Mutable(typeof(PriorityQueue<,>), "Enqueue", "Comparer"),
        Mutable(typeof(Collection<>)),
        Mutable(typeof(ObservableCollection<>)),
        Mutable(typeof(System.ComponentModel.BindingList<>)),
        Mutable(typeof(KeyedCollection<,>), comparer: "Comparer"),
        Mutable(typeof(ConcurrentQueue<>), "Enqueue"),
        Mutable(typeof(ConcurrentStack<>), "Push", isStack: true),
        Mutable(typeof(ConcurrentBag<>), isStack: true),
        Mutable(typeof(ConcurrentDictionary<,>), "set_Item", "Comparer"),
        Mutable(typeof(ArrayList)),
        Mutable(typeof(Queue), "Enqueue"),
        Mutable(typeof(Stack), "Push", isStack: true),
        Mutable(typeof(StringCollection)),
        // These show their comparers in no public member. The fields' names are fixed by .NET's own serialization.
        Mutable(typeof(Hashtable), "Add", "EqualityComparer"),
        Mutable(typeof(SortedList), "Add", "comparer"),
        Mutable(typeof(ListDictionary), "Add", "comparer"),
        Mutable(typeof(OrderedDictionary), "Add", "_comparer"),
        Mutable(typeof(Godot.Collections.Array<>)),
        Mutable(typeof(Godot.Collections.Dictionary<,>), "set_Item"),
        Immutable(typeof(ImmutableList<>), typeof(ImmutableList<>.Builder)),
        Immutable(typeof(ImmutableArray<>), typeof(ImmutableArray<>.Builder)),
        Immutable(typeof(ImmutableHashSet<>), typeof(ImmutableHashSet<>.Builder), "KeyComparer"),
        Immutable(typeof(ImmutableSortedSet<>), typeof(ImmutableSortedSet<>.Builder), "KeyComparer"),
        Immutable(typeof(ImmutableDictionary<,>), typeof(ImmutableDictionary<,>.Builder), "KeyComparer", "ValueComparer"),
        Immutable(typeof(ImmutableSortedDictionary<,>), typeof(ImmutableSortedDictionary<,>.Builder), "KeyComparer", "ValueComparer"),
        Linked(typeof(ImmutableQueue<>), "Enqueue"),
        Linked(typeof(ImmutableStack<>), "Push"),
        Frozen(typeof(FrozenSet<>), typeof(HashSet<>), typeof(FrozenSet), nameof(FrozenSet.ToFrozenSet)),
        Frozen(typeof(FrozenDictionary<,>), typeof(Dictionary<,>), typeof(FrozenDictionary), nameof(FrozenDictionary.ToFrozenDictionary)),
    ]);

    private static readonly Dictionary<Type, Func<Type, Wrapper>> Wrappers = new(
    [
        View(typeof(ReadOnlyCollection<>), "Items"),
        View(typeof(ReadOnlyObservableCollection<>), "Items"),
        View(typeof(ReadOnlyDictionary<,>), "Dictionary"),
        Slice(typeof(Memory<>)),
        Slice(typeof(ReadOnlyMemory<>)),
        Slice(typeof(ArraySegment<>)),
        new(typeof(BitArray), type => new(type, typeof(bool[]), bits => ((BitArray)bits).Cast<bool>().ToArray(), flags => flags is null ? null : new BitArray((bool[])flags))),
    ]);

    /// <summary>What an interface loads as when the save does not say.</summary>
    private static readonly Dictionary<Type, Type> Usual = new()
    {
        [typeof(IEnumerable<>)] = typeof(List<>),
        [typeof(ICollection<>)] = typeof(List<>),
        [typeof(IList<>)] = typeof(List<>),
        [typeof(IReadOnlyCollection<>)] = typeof(List<>),
        [typeof(IReadOnlyList<>)] = typeof(List<>),
        [typeof(ISet<>)] = typeof(HashSet<>),
        [typeof(IReadOnlySet<>)] = typeof(HashSet<>),
        [typeof(IDictionary<,>)] = typeof(Dictionary<,>),
        [typeof(IReadOnlyDictionary<,>)] = typeof(Dictionary<,>),
        [typeof(IImmutableList<>)] = typeof(ImmutableList<>),
        [typeof(IImmutableSet<>)] = typeof(ImmutableHashSet<>),
        [typeof(IImmutableQueue<>)] = typeof(ImmutableQueue<>),
        [typeof(IImmutableStack<>)] = typeof(ImmutableStack<>),
        [typeof(IImmutableDictionary<,>)] = typeof(ImmutableDictionary<,>),
        [typeof(IEnumerable)] = typeof(List<object>),
        [typeof(ICollection)] = typeof(List<object>),
        [typeof(IList)] = typeof(List<object>),
        [typeof(IDictionary)] = typeof(Dictionary<string, object>),
    };

    /// <summary>Every definition above, which a save may name.</summary>
    public static IEnumerable<Type> Definitions => [.. Known.Keys, .. Wrappers.Keys, .. Usual.Keys];

    public static bool IsKnown(Type type) => type.IsArray || Known.ContainsKey(type.Definition());

    public static Collection? Of(Type type) => type.IsArray ? new ArrayCollection(type) : Known.GetValueOrDefault(type.Definition())?.Invoke(type);

    public static Wrapper? WrapperOf(Type type) => Wrappers.GetValueOrDefault(type.Definition())?.Invoke(type);

    public static Type? UsualFor(Type type) =>
        Usual.GetValueOrDefault(type.Definition()) is { } usual ? usual.IsGenericTypeDefinition ? usual.MakeGenericType(type.GenericTypeArguments) : usual : null;

    /// <summary>Fills any other collection through its interfaces, for data that lists its items.</summary>
    public static MutableCollection? ByInterface(Type type)
    {
        Type[] faces = type.GetInterfaces();
        Type? Find(Type definition) => Array.Find(faces, face => face.Definition() == definition);
        Type? adds = Find(typeof(IDictionary<,>)) ?? Find(typeof(IDictionary)) ?? Find(typeof(ICollection<>)) ?? Find(typeof(IList));
        if (adds?.GetMethod("Add") is not { } add)
        {
            return null;
        }
        var (key, item) = KeyAndItem(add);
        return new(type, key, item, add, adds.GetMethod("Clear") ?? Find(typeof(ICollection<>))!.GetMethod("Clear")!);
    }

    private static KeyValuePair<Type, Func<Type, Collection>> Mutable([DynamicallyAccessedMembers(Used)] Type definition, string adder = "Add", string? comparer = null, bool isStack = false) =>
        new(definition, type =>
        {
            MethodInfo add = Adder(type, adder);
            var (key, item) = KeyAndItem(add);
            return new MutableCollection(type, key, item, add, type.GetMethod("Clear", [])!)
            {
                IsStack = isStack,
                Comparers = comparer is null ? [] : [type.GetMember(comparer, AnyInstance).Single()],
            };
        });

    private static KeyValuePair<Type, Func<Type, Collection>> Immutable([DynamicallyAccessedMembers(Used)] Type definition, [DynamicallyAccessedMembers(Used)] Type builder, params string[] comparers) =>
        new(definition, type =>
        {
            MethodInfo toBuilder = type.GetMethod("ToBuilder")!;
            MethodInfo add = Adder(toBuilder.ReturnType, builder.GetGenericArguments().Length == 2 ? "set_Item" : "Add");
            MethodInfo finish = toBuilder.ReturnType.GetMethod("ToImmutable")!;
            var (key, item) = KeyAndItem(add);
            return new FixedCollection(key, item, Empty, add, (full, _) => finish.Invoke(full, null)!)
            {
                Comparers = [.. comparers.Select(name => type.GetProperty(name)!)],
            };

            object Empty(object?[] given)
            {
                object empty = toBuilder.Invoke(type.GetField("Empty")!.GetValue(null), null)!;
                foreach (var (name, comparer) in comparers.Zip(given).Where(pair => pair.Second is not null))
                {
                    toBuilder.ReturnType.GetProperty(name)!.SetValue(empty, comparer);
                }
                return empty;
            }
        });

    private static KeyValuePair<Type, Func<Type, Collection>> Linked([DynamicallyAccessedMembers(Used)] Type definition, string adder) =>
        new(definition, type => new FixedCollection(null, type.GenericTypeArguments[0], _ => type.GetProperty("Empty")!.GetValue(null)!, Adder(type, adder), (full, _) => full)
        {
            IsStack = adder == "Push",
        });

    private static KeyValuePair<Type, Func<Type, Collection>> Frozen([DynamicallyAccessedMembers(Used)] Type definition, Type thawed, [DynamicallyAccessedMembers(Used)] Type extensions, string freezer) =>
        new(definition, type =>
        {
            Type[] arguments = type.GenericTypeArguments;
            Type builder = thawed.MakeGenericType(arguments);
            MethodInfo add = Adder(builder, arguments.Length == 2 ? "set_Item" : "Add");
            MethodInfo freeze = extensions.GetMethods()
                .Single(method => method.Name == freezer && method.GetParameters() is [_, { Name: "comparer" }])
                .MakeGenericMethod(arguments);
            PropertyInfo comparer = type.GetProperty("Comparer")!;
            ConstructorInfo create = builder.GetConstructor([comparer.PropertyType])!;
            var (key, item) = KeyAndItem(add);
            return new FixedCollection(key, item, create.Invoke, add, (full, given) => freeze.Invoke(null, [full, given[0]])!) { Comparers = [comparer] };
        });

    /// <summary>A view is saved as the collection behind it, so that it goes on showing that collection.</summary>
    private static KeyValuePair<Type, Func<Type, Wrapper>> View([DynamicallyAccessedMembers(Used)] Type definition, string inner) =>
        new(definition, type =>
        {
            ConstructorInfo create = type.GetConstructors().Single();
            return new(type, create.GetParameters()[0].ParameterType, type.GetProperty(inner, AnyInstance)!.GetValue, viewed => viewed is null ? null : create.Invoke([viewed]));
        });

    private static KeyValuePair<Type, Func<Type, Wrapper>> Slice([DynamicallyAccessedMembers(Used)] Type definition) =>
        new(definition, type =>
        {
            MethodInfo toArray = type.GetMethod("ToArray")!;
            object none = Activator.CreateInstance(type)!;
            return new(type, toArray.ReturnType, slice => slice.Equals(none) ? null : toArray.Invoke(slice, null), array => array is null ? none : type.GetConstructor([toArray.ReturnType])!.Invoke([array]));
        });

    /// <summary>The overload that takes an item, or a key and a value.</summary>
    private static MethodInfo Adder(Type type, string name) =>
        (type.GenericTypeArguments is [var item] ? type.GetMethod(name, [item]) : null) ?? type.GetMethod(name)!;

    private static (Type? Key, Type Item) KeyAndItem(MethodInfo add) =>
        add.GetParameters() is [var key, var item] ? (key.ParameterType, item.ParameterType) : (null, add.GetParameters()[0].ParameterType);
}
