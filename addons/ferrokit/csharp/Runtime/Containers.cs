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
    /// <summary>Collections nest no deeper in any real script, and one that holds itself must end somewhere.</summary>
    private const int Deepest = 16;

    /// <summary>Whether it is an array, or one of .NET's or Godot's collections.</summary>
    public static bool IsCollection(IEnumerable value) =>
        value is Array || value.GetType().Namespace is "Godot.Collections" or "System.Collections.Generic";

    /// <summary>A copy of an array or of one of .NET's or Godot's collections. Null for any other value.</summary>
    public static object? CopyOf(object? value)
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

    /// <summary>Like <see cref="CopyOf"/>, and also copies the collections in a list, an array or a dictionary.</summary>
    public static object? DeepCopyOf(object? value, int depth = 0)
    {
        object? copy = depth < Deepest ? CopyOf(value) : null;
        switch (copy)
        {
            case IList list and not Array { Rank: > 1 }:
                for (int i = 0; i < list.Count; i++)
                {
                    if (DeepCopyOf(list[i], depth + 1) is { } inner)
                    {
                        list[i] = inner;
                    }
                }
                break;
            case IDictionary dictionary:
                foreach (object key in dictionary.Keys.Cast<object>().ToArray())
                {
                    if (DeepCopyOf(dictionary[key], depth + 1) is { } inner)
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
