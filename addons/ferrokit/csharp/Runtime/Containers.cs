#nullable enable
using System;
using System.Collections;
using System.Linq;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2070, IL2072, IL2075

namespace Ferrokit;

/// <summary>Copies the collections in a script's fields, whose types are only known at run time.</summary>
internal static class Containers
{
    /// <summary>Godot's own deep copy goes no further.</summary>
    private const int Deepest = 100;

    private const int MostValues = 10_000_000;

    /// <summary>Whether it is an array, or one of .NET's or Godot's collections.</summary>
    public static bool IsCollection(IEnumerable value) =>
        value is Array || value.GetType().Namespace is "Godot.Collections" or "System.Collections.Generic";

    /// <summary>A copy of an array or of one of .NET's or Godot's collections. Null for any other value.</summary>
    private static object? CopyOf(object? value)
    {
        if (value is not IEnumerable)
        {
            return null;
        }
        Type type = value.GetType();
        return value switch
        {
            Array array => array.Clone(),
            _ when type.Namespace == "Godot.Collections" => type.GetMethod("Duplicate")?.Invoke(value, [true]),
            _ when type.Namespace != "System.Collections.Generic" || !type.IsPublic => null,
            _ when type.GetProperty("Comparer") is { } comparer => Activator.CreateInstance(type, value, comparer.GetValue(value)),
            // This reverses a stack, and the copy of that copy is in order again.
            _ => Activator.CreateInstance(type, [value]),
        };
    }

    /// <summary>Throws for collections that no copy can hold. One that holds itself shows as nesting without end.</summary>
    public static void RequireEnd(object? value, string field)
    {
        int values = 0;
        void Visit(object? item, int depth)
        {
            if (++values > MostValues || depth > Deepest)
            {
                string cause = $"the data in `{field}` contains itself, or passes the limit of {Deepest} levels or {MostValues} values";
                throw new KitException(nameof(KitComponent), cause, "Link its parts by index or by name, or keep it in an object");
            }
            if (item is Godot.Variant { VariantType: Godot.Variant.Type.Array or Godot.Variant.Type.Dictionary } variant)
            {
                item = variant.Obj;
            }
            if (item is IEnumerable items && IsCollection(items) && items.GetType().GetElementType() is not { IsPrimitive: true })
            {
                // A dictionary's keys and values, or a list's elements.
                var parts = items.GetType().GetProperty("Values")?.GetValue(items) is IEnumerable inner
                    ? [(IEnumerable)items.GetType().GetProperty("Keys")!.GetValue(items)!, inner]
                    : new[] { items };
                foreach (object? part in parts.SelectMany(list => list.Cast<object?>()))
                {
                    Visit(part, depth + 1);
                }
            }
        }
        if (value is IEnumerable)
        {
            Visit(value, 0);
        }
    }

    /// <summary>
    /// Like <see cref="CopyOf"/>, and also copies the collections in a list, an array or a dictionary.
    /// The value must have passed <see cref="RequireEnd"/>.
    /// </summary>
    public static object? DeepCopyOf(object? value)
    {
        object? copy = CopyOf(value);
        switch (copy)
        {
            case IList list and not Array { Rank: > 1 }:
                for (int i = 0; i < list.Count; i++)
                {
                    if (DeepCopyOf(list[i]) is { } inner)
                    {
                        list[i] = inner;
                    }
                }
                break;
            case IDictionary dictionary:
                foreach (object key in dictionary.Keys.Cast<object>().ToArray())
                {
                    if (DeepCopyOf(dictionary[key]) is { } inner)
                    {
                        dictionary[key] = inner;
                    }
                }
                break;
            case not null when copy.GetType().Name == "Stack`1":
                return CopyOf(copy);
        }
        return copy;
    }
}
