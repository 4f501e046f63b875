#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2070

namespace Ferrokit.Interop;

/// <summary>The numbers by which a world knows types of component.</summary>
internal static class TypeKeys
{
    /// <summary>Matches every component.</summary>
    public const ulong Any = 0;

    /// <summary>Above the library's own marks, and below any script's instance id.</summary>
    private const ulong FirstScriptKey = (1UL << 63) | 0x1000;

    private static readonly Dictionary<Type, ulong> ScriptKeys = [];

    public static ulong Of<T>() => Cache<T>.Key ??= Of(typeof(T));

    public static ulong Of(Type type)
    {
        MainThread.Require(type.Name);
        if (type == typeof(IKitComponent))
        {
            return Any;
        }
        if (DeclaredClasses.All.FirstOrDefault(declared => declared.Type == type) is { } found)
        {
            return found.Key;
        }
        if (type.IsValueType)
        {
            return DataStruct.Of(type).Key;
        }
        if (!CanBeOfScripts(type))
        {
            throw new KitException(type.Name, "this is no type of component",
                "Use a class such as KitSprite2D, a [KitData] struct, a class that extends KitComponent, or an interface of your own");
        }
        return Reserve(type);
    }

    /// <summary>The key of a type that is declared in C#.</summary>
    public static ulong Reserve(Type type)
    {
        MainThread.Require(type.Name);
        ScriptKeys.TryAdd(type, FirstScriptKey + (ulong)ScriptKeys.Count);
        return ScriptKeys[type];
    }

    /// <summary>Every type that a component in C# counts as.</summary>
    public static IEnumerable<ulong> OfScript(Type type)
    {
        var types = new List<Type>(type.GetInterfaces());
        for (Type? each = type; each is not null; each = each.BaseType)
        {
            types.Add(each);
        }
        return types.Where(CanBeOfScripts).Select(Of);
    }

    private static bool CanBeOfScripts(Type type) => type.IsInterface
        ? type != typeof(IKitComponent) && type != typeof(IKitTemplate) && !type.IsAssignableFrom(typeof(Resource))
        : type.IsAssignableTo(typeof(KitComponent));

    private static class Cache<T>
    {
        public static ulong? Key;
    }
}
