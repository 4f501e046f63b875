#nullable enable
using System;

namespace Ferrokit.Codec;

internal enum MemberKind
{
    /// <summary>A field or an auto-property. Setting it runs none of the game's code.</summary>
    Stored,

    /// <summary>A property with a setter that the game wrote.</summary>
    Accessor,

    /// <summary>A property that has only a getter. It is written for other readers of the file.</summary>
    Computed,
}

/// <summary>One entry of a saved object.</summary>
internal sealed record Member(string Name, string SourceName, Type Type, MemberKind Kind, Func<object, object?>? Get, Action<object, object?>? Set)
{
    /// <summary>The field that holds it, if it is <see cref="MemberKind.Stored"/>.</summary>
    public System.Reflection.FieldInfo? Field { get; init; }

    public bool IsPublic { get; init; }

    public bool IsReadOnly { get; init; }

    public bool IsRequired { get; init; }

    public bool IsExtensionData { get; init; }

    /// <summary>Whether loading fills the object that the constructor put here, where it would otherwise replace it.</summary>
    public bool Populates { get; init; }

    public int Order { get; init; }

    /// <summary>The converter that an attribute gives to this member alone.</summary>
    public Leaf? Converter { get; init; }

    /// <summary>The test that a game's resolver has put on the member.</summary>
    public Func<object, object?, bool>? ShouldSave { get; init; }

    /// <summary>
    /// For <c>Items</c>, the index of the field <c>_items</c>, or -1. While both give the same object, it
    /// is saved once, under the property's name.
    /// </summary>
    public int Twin { get; init; } = -1;

    /// <summary>A bare object in such a member is not saved, since the constructor makes it again.</summary>
    public bool MayBeALock => !IsPublic && IsReadOnly && Type == typeof(object);

    /// <summary>Whether a name in the source is this member's, apart from case and a field's prefix.</summary>
    public bool IsCalled(string name) => AreAlike(SourceName, name);

    public static bool AreAlike(string left, string right) => Bare(left).Equals(Bare(right), StringComparison.OrdinalIgnoreCase);

    private static ReadOnlySpan<char> Bare(string name) => name.AsSpan(name is ['m', '_' or (>= 'A' and <= 'Z'), ..] ? 1 : 0).Trim('_');
}
