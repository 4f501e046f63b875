#nullable enable
using System;

namespace Ferrokit.Codec;

/// <summary>How the values of one type are saved.</summary>
internal abstract class Shape(Type type)
{
    public Type Type { get; } = type;
}

/// <summary>A type whose value is one <see cref="Plain"/> value.</summary>
internal sealed class Leaf(Type type, Func<object, object?> write, Func<object?, object?> read) : Shape(type)
{
    public Func<object, object?> Write { get; } = write;

    public Func<object?, object?> Read { get; } = read;

    /// <summary>What stands for a value as a dictionary's key, where that differs.</summary>
    public Func<object, object?>? WriteKey { get; init; }

    public Func<object?, object?>? ReadKey { get; init; }

    /// <summary>Whether it takes its data as it is, so that no key in it is one of the <see cref="Marks"/>.</summary>
    public bool IsOpaque { get; init; }

    /// <summary>Whether null, too, goes through <see cref="Write"/> and <see cref="Read"/>.</summary>
    public bool TakesNull { get; init; }

    /// <summary>Whether a member of type <c>object</c> gets this type back without being told.</summary>
    public bool IsNative { get; init; }
}

/// <summary>A type that is saved as the one value that it wraps, such as a read-only view of a list.</summary>
internal sealed class Wrapper(Type type, Type inner, Func<object, object?> unwrap, Func<object?, object?> wrap) : Shape(type)
{
    public Type Inner { get; } = inner;

    public Func<object, object?> Unwrap { get; } = unwrap;

    public Func<object?, object?> Wrap { get; } = wrap;
}

/// <summary>A type whose values always have another type: an interface, an abstract class or <c>object</c>.</summary>
internal sealed class Open(Type type, Type? usual) : Shape(type)
{
    /// <summary>The type that needs no mark here, such as <c>List</c> for <c>IList</c>.</summary>
    public Type? Usual { get; } = usual;
}

/// <summary>A type of which only null can be saved and loaded.</summary>
internal sealed class Unsupported(Type type, string cause) : Shape(type)
{
    public string Cause { get; } = cause;
}
