#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.Json;
using Ferrokit.Codec;
using Godot;
using Kind = Godot.Variant.Type;
using VariantArray = Godot.Collections.Array;
using VariantDictionary = Godot.Collections.Dictionary;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2072

namespace Ferrokit.Interop;

/// <summary>
/// Converts the values of fields to Variants and back, with the scalars and collections of saves. A
/// collection is an array, a struct is a dictionary, and an object of the game's is its <see cref="KitStandIn"/>.
/// </summary>
internal static class StateValues
{
    /// <summary>What the library takes for something that is no state.</summary>
    public static readonly Variant Foreign = default(Callable);

    /// <summary>The nesting limit of saves. Here it ends a collection that contains itself.</summary>
    private const int MaxDepth = 128;

    private static readonly Dictionary<Type, object?> Shapes = [];

    /// <summary>The world that is being read. After a restore into another, two have the entity of a <see cref="KitEntityRef"/>.</summary>
    public static uint World { get; set; }

    /// <summary>Gives a Variant that the caller owns.</summary>
    public static Variant ToVariant(object? value, Type declared, int depth = 0)
    {
        switch (value)
        {
            case null: return default;
            case KitEntity entity: return EntityMember.ToVariant(entity);
            case KitEntityRef reference when (Nullable.GetUnderlyingType(declared) ?? declared) == typeof(KitEntityRef): return EntityMember.ToVariant(reference.Find(World));
            case GodotObject native: return GodotObject.IsInstanceValid(native) ? native : Foreign.Copy();
            case IKitComponent component: return ProxyOf(component);
        }
        Type type = value.GetType();
        if (StateTypes.IsObject(type))
        {
            return KitStandIn.Of(value);
        }
        Variant content = ShapeOf(type) switch
        {
            _ when depth > MaxDepth => throw new JsonException($"it contains itself, or passes the nesting limit of {MaxDepth} levels"),
            Leaf leaf => Plain.ToVariant(leaf.Write(value)),
            Wrapper wrapper => ToVariant(wrapper.Unwrap(value), wrapper.Inner, depth + 1),
            ArrayCollection items when ArrayCollection.SizeOf((Array)value) is { } size => Marked(Marks.Size, size, ItemsToVariant(value, items, depth)),
            Collection items => ItemsToVariant(value, items, depth),
            StateMember[] fields => StructToVariant(value, fields, depth),
            _ => Foreign.Copy(),
        };
        if (type == (Nullable.GetUnderlyingType(declared) ?? declared) || content.VariantType == Kind.Callable)
        {
            return content;
        }
        return StateTypes.Contains(type) ? Marked(Marks.Type, type.ToString(), content)
            : ShapeOf(type) is Collection && Collections.UsualFor(declared) is not null ? content : Foreign.Copy();
    }

    /// <summary>The reverse. A new collection gets the comparers of the <paramref name="present"/> one, and a struct what is no state.</summary>
    public static object? FromVariant(Variant value, Type declared, object? present = null)
    {
        Type type = Nullable.GetUnderlyingType(declared) ?? declared;
        if (declared == typeof(KitEntityRef) || (type == typeof(KitEntityRef) && value.VariantType != Kind.Nil))
        {
            return (KitEntityRef)(KitEntity?)FromVariant(value, typeof(KitEntity));
        }
        if (value.VariantType is Kind.Nil or Kind.Object && type != typeof(Variant))
        {
            object? found = value.VariantType == Kind.Nil ? null : FromObject(value.AsGodotObject(), type);
            return (found is null ? !declared.IsValueType || type != declared : type.IsInstanceOfType(found)) ? found : throw Plain.Mismatch(type, Plain.Of(value));
        }
        if (type.IsAbstract || type == typeof(object))
        {
            if (Unmarked(ref value, Marks.Type) is not { } name)
            {
                return FromVariant(value, Collections.UsualFor(type) ?? throw Plain.Mismatch(type, Plain.Of(value)), present);
            }
            return StateTypes.Find(name.AsString()) is { IsAbstract: false } named && named != type && named.IsAssignableTo(type)
                ? FromVariant(value, named, present)
                : throw new JsonException($"no field of a component declares a {name}");
        }
        present = present?.GetType() == type ? present : null;
        switch (ShapeOf(type))
        {
            case Leaf leaf: return leaf.Read(Plain.Of(value));
            case Wrapper wrapper: return wrapper.Wrap(FromVariant(value, wrapper.Inner));
            case StateMember[] fields: return StructFromVariant(value, type, fields, present);
            case ArrayCollection shape:
                int[]? size = Unmarked(ref value, Marks.Size)?.AsInt32Array();
                object?[] elements = ItemsFromVariant(value, shape);
                Array array = shape.Create(size, elements.Length);
                ArrayCollection.Fill(array, elements);
                return array;
            case FixedCollection shape: return shape.Build(ComparersOf(present, shape), ItemsFromVariant(value, shape));
            case MutableCollection shape:
                object collection = shape.Create(ComparersOf(present, shape));
                shape.Fill(collection, ItemsFromVariant(value, shape));
                return collection;
            default: throw Plain.Mismatch(type, Plain.Of(value));
        }
    }

    /// <summary>The items in a list, with each key before its value.</summary>
    public static Variant ItemsToVariant(object collection, Collection shape, int depth = 0)
    {
        using var list = new VariantArray();
        int index = 0;
        foreach (object? item in shape.ItemsOf(collection))
        {
            using Variant value = ToVariant(item, TypeAt(index++, shape), depth + 1);
            list.Add(value);
        }
        return list;
    }

    public static object?[] ItemsFromVariant(Variant value, Collection shape) =>
        value.VariantType == Kind.Array && value.AsGodotArray() is var list && (shape.Key is null || list.Count % 2 == 0)
            ? [.. list.Select((item, index) => FromVariant(item, TypeAt(index, shape)))]
            : throw new JsonException(shape.Key is null ? "expected a list" : "expected a list with each key before its value");

    public static bool HoldsForeign(Variant value) => value.VariantType switch
    {
        Kind.Array => value.AsGodotArray().Any(HoldsForeign),
        Kind.Dictionary => value.AsGodotDictionary().Values.Any(HoldsForeign),
        var kind => kind == Kind.Callable,
    };

    private static Type TypeAt(int index, Collection shape) => (index % 2 == 0 ? shape.Key : null) ?? shape.Item;

    private static object?[] ComparersOf(object? present, Collection shape) =>
        [.. shape.Comparers.Select((_, index) => present is null ? null : shape.ComparerOf(present, index))];

    /// <summary>A leaf, a wrapper, a collection, the fields of a struct, or null for a type that is no state.</summary>
    private static object? ShapeOf(Type type)
    {
        if (!Shapes.TryGetValue(type, out object? shape))
        {
            bool isStruct = type is { IsValueType: true, IsPrimitive: false, Namespace: not ("Ferrokit" or "Ferrokit.Interop") } && !type.IsDefined(typeof(InlineArrayAttribute), false);
            Shapes[type] = shape = type.IsEnum ? Scalars.Enum(type, JsonSerializerOptions.Default)
                : Scalars.All.GetValueOrDefault(type) ?? GodotValues.All.GetValueOrDefault(type) ?? Collections.WrapperOf(type)
                    ?? (object?)Collections.Of(type) ?? (isStruct ? StateMember.Of(type) : null);
        }
        return shape;
    }

    private static Variant StructToVariant(object value, StateMember[] fields, int depth)
    {
        using var entries = new VariantDictionary();
        foreach (StateMember member in fields)
        {
            using Variant field = ToVariant(member.Field!.GetValue(value), member.Type, depth + 1);
            entries[member.Name] = field;
        }
        return entries;
    }

    /// <summary>A field that the data lacks keeps its value, and an entry that is no field is passed over.</summary>
    private static object StructFromVariant(Variant value, Type type, StateMember[] fields, object? present)
    {
        using VariantDictionary entries = value.VariantType == Kind.Dictionary ? value.AsGodotDictionary() : throw Plain.Mismatch(type, Plain.Of(value));
        object boxed = RuntimeHelpers.GetObjectValue(present) ?? RuntimeHelpers.GetUninitializedObject(type);
        foreach (StateMember member in fields)
        {
            if (entries.TryGetValue(member.Name, out Variant field))
            {
                member.Write(boxed, field);
            }
        }
        return boxed;
    }

    private static Variant ProxyOf(IKitComponent component)
    {
        try
        {
            return component.Native;
        }
        catch (KitException)
        {
            // Its world is gone.
            return Foreign.Copy();
        }
    }

    private static object? FromObject(GodotObject? native, Type type) => native switch
    {
        null => null,
        KitStandIn standIn => standIn.Target,
        _ when type.IsAssignableTo(typeof(GodotObject)) => native,
        _ when native.IsClass(nameof(KitEntity)) => KitEntity.From(native),
        _ when native.IsClass(nameof(KitComponent)) => ComponentObjects.Wrap(native),
        _ => native,
    };

    private static Variant Marked(string mark, Variant detail, Variant content)
    {
        using var entries = new VariantDictionary { [mark] = detail, [Marks.Value] = content };
        return entries;
    }

    /// <summary>Takes a mark off a value that has it, and gives what the mark says.</summary>
    private static Variant? Unmarked(ref Variant value, string mark)
    {
        if (value.VariantType != Kind.Dictionary || value.AsGodotDictionary() is not { Count: 2 } entries
            || !entries.TryGetValue(mark, out Variant detail) || !entries.TryGetValue(Marks.Value, out Variant content))
        {
            return null;
        }
        value = content;
        return detail;
    }
}
