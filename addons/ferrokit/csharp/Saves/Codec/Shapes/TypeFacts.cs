#nullable enable
using System;
using System.Collections.Generic;

namespace Ferrokit.Codec;

internal static class TypeFacts
{
    public static Type Definition(this Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    /// <summary>The type and its base classes, up to <c>object</c>.</summary>
    public static IEnumerable<Type> AndBases(this Type type)
    {
        for (Type? level = type; level is not null; level = level.BaseType)
        {
            yield return level;
        }
    }

    /// <summary>Whether it belongs to .NET, Godot or Ferrokit, whose private fields may change with any update.</summary>
    public static bool IsLibrary(this Type type) =>
        type.Namespace is "Ferrokit" or "Ferrokit.Interop"
        || type.Assembly.FullName!.Split(',', '.')[0] is "System" or "Microsoft" or "mscorlib" or "GodotSharp" or "GodotSharpEditor";
}
