#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Ferrokit.Codec;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2026, IL2067, IL2070, IL2072, IL2075

namespace Ferrokit.Interop;

/// <summary>The types that a file may name: those that the fields of the game's components lead to, and their subclasses.</summary>
internal static class StateTypes
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>A generic type can lead to ever longer ones.</summary>
    private const int LongestName = 1000;

    private static readonly MethodInfo Clone = typeof(object).GetMethod(nameof(MemberwiseClone), Any)!;
    private static readonly Type[] Games = typeof(StateTypes).Assembly.GetTypes();
    private static readonly HashSet<Type> Reached = [];
    private static readonly Dictionary<string, Type> ByName = [];

    static StateTypes()
    {
        var waiting = new Queue<Type>([.. Scalars.All.Keys, .. GodotValues.All.Keys, .. Games.Where(type => type.IsSubclassOf(typeof(KitComponent)))]);
        while (waiting.TryDequeue(out Type? type))
        {
            if (!type.ContainsGenericParameters && type.ToString().Length < LongestName && Reached.Add(type))
            {
                ByName[type.ToString()] = type;
                foreach (Type next in Neighbours(type))
                {
                    waiting.Enqueue(next);
                }
            }
        }
    }

    /// <summary>The paths of the scripts among them.</summary>
    public static IEnumerable<string> Scripts => Reached
        .Where(type => type.IsAssignableTo(typeof(RefCounted)) && !type.IsAssignableTo(typeof(KitComponent)))
        .Select(type => type.GetCustomAttribute<ScriptPathAttribute>(inherit: false)?.Path).OfType<string>();

    public static bool Contains(Type type) => Reached.Contains(type);

    public static Type? Find(string name) => ByName.GetValueOrDefault(name);

    /// <summary>Whether it is <see cref="Random"/> or one of its parts. <see cref="Random.Shared"/> is no game's own.</summary>
    public static bool IsGenerator(Type type) =>
        type == typeof(Random) || (type.DeclaringType == typeof(Random) && !type.IsSubclassOf(typeof(Random)));

    /// <summary>Whether its instances are state, each with an identity of its own.</summary>
    public static bool IsObject(Type type) => type is { IsClass: true, IsAbstract: false, IsArray: false } && Reached.Contains(type)
        && (!type.IsLibrary() || IsGenerator(type)) && !type.IsAssignableTo(typeof(GodotObject)) && !type.IsAssignableTo(typeof(Delegate));

    /// <summary>A new object. What is no state, such as the handlers of its events, comes from <paramref name="like"/>.</summary>
    public static object? Make(string name, object? like)
    {
        if (Find(name) is not { } type || !IsObject(type))
        {
            return null;
        }
        // A copy of a collection would share its storage.
        Type? collection = type.AndBases().FirstOrDefault(Collections.IsKnown);
        if (like?.GetType() == type && collection is null)
        {
            return CopyOf(like);
        }
        if (type.GetConstructor(Any, Type.EmptyTypes) is { } constructor)
        {
            return constructor.Invoke(null);
        }
        object made = RuntimeHelpers.GetUninitializedObject(type);
        (collection is null ? null : Collections.Of(collection) as MutableCollection)?.Initialize(made, []);
        return made;
    }

    /// <summary>A copy that has collections of its own, and whose delegates call its own methods.</summary>
    private static object CopyOf(object original)
    {
        object copy = Clone.Invoke(original, null)!;
        foreach (StateMember member in StateMember.Of(copy.GetType()).Where(member => member.Field?.GetValue(copy) is IEnumerable and not string))
        {
            using Variant items = member.Read(copy);
            if (!StateValues.HoldsForeign(items))
            {
                member.Write(copy, items);
            }
        }
        foreach (FieldInfo field in copy.GetType().AndBases().SelectMany(level => level.GetFields(Any | BindingFlags.DeclaredOnly)))
        {
            if (field.GetValue(copy) is Delegate calls)
            {
                Delegate Moved(Delegate call) => ReferenceEquals(call.Target, original) ? Delegate.CreateDelegate(calls.GetType(), copy, call.Method) : call;
                field.SetValue(copy, Delegate.Combine([.. calls.GetInvocationList().Select(Moved)]));
            }
        }
        return copy;
    }

    private static IEnumerable<Type> Neighbours(Type type)
    {
        IEnumerable<Type> parts = type.IsArray ? [type.GetElementType()!] : type.AndBases().SelectMany(level => level.GenericTypeArguments);
        if (type == typeof(Random))
        {
            parts = type.GetNestedTypes(BindingFlags.NonPublic).Where(IsGenerator);
        }
        if (type.IsAssignableTo(typeof(GodotObject)) && !type.IsAssignableTo(typeof(RefCounted)))
        {
            return [];
        }
        IEnumerable<Type> subclasses = type.IsLibrary() || type.IsValueType ? [] : Games.Where(type.IsAssignableFrom);
        return [.. parts, .. subclasses, .. StateMember.FieldsOf(type).Select(field => field.FieldType)];
    }
}
