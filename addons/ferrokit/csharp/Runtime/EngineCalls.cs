#nullable enable
using System;
using System.Collections.Concurrent;
using Godot;

namespace Ferrokit;

/// <summary>Calls by name that leave little for the finalizer.</summary>
internal static class EngineCalls
{
    private static readonly ConcurrentDictionary<string, StringName> Names = new();

    /// <summary>The <see cref="StringName"/> of a literal, which is made only once.</summary>
    public static StringName Name(string text) => Names.GetOrAdd(text, static text => new StringName(text));

    /// <summary>Calls a method, and disposes of the arguments. Pass a caller's Variant as its <see cref="Copy"/>.</summary>
    public static Variant Invoke(this GodotObject native, string method, params Variant[] arguments)
    {
        Variant result = native.Call(Name(method), arguments);
        foreach (Variant argument in arguments)
        {
            argument.Dispose();
        }
        return result;
    }

    public static Variant Read(this GodotObject native, string property) => native.Get(Name(property));

    public static void Write(this GodotObject native, string property, Variant value)
    {
        native.Set(Name(property), value);
        value.Dispose();
    }

    public static Variant Copy(this Variant value) => Variant.From(value);

    /// <summary>Wraps the object in a result, if there is one, and disposes of the Variant.</summary>
    public static T? TakeOrNull<T>(this Variant value, Func<GodotObject, T> wrap) where T : class =>
        value.Take<GodotObject>() is { } native ? wrap(native) : null;

    /// <summary>Like <see cref="TakeOrNull"/>, for an array of objects.</summary>
    public static T[] TakeAll<T>(this Variant value, Converter<GodotObject, T> wrap)
    {
        using (value)
        {
            return Array.ConvertAll(value.AsGodotObjectArray<GodotObject>(), wrap);
        }
    }

    /// <summary>Converts a result, and disposes of the Variant.</summary>
    public static T Take<[MustBeVariant] T>(this Variant value)
    {
        using (value)
        {
            return value.As<T>();
        }
    }
}
