#nullable enable
namespace Ferrokit.Codec;

/// <summary>An object or a collection that is about to be built. Each value in it is finished, another part, or a <see cref="Link"/>.</summary>
internal sealed class Part(Shape shape, Place place, bool isApart = false) : Holder(shape, place, isApart)
{
    /// <summary>In the order of the shape's members, with <see cref="Composite.Absent"/> for those that the save lacks.</summary>
    public object?[] Members { get; set; } = [];

    /// <summary>A collection's items, each key before its value.</summary>
    public object?[] Items { get; set; } = [];

    /// <summary>The entries that are no member, each key before its value.</summary>
    public object?[] Extension { get; set; } = [];

    /// <summary>Null stands for a default comparer.</summary>
    public object?[] Comparers { get; set; } = [];

    public bool StatesComparers { get; set; }

    public int[]? Size { get; set; }

    public object? Instance { get; set; }

    /// <summary>Whether the <see cref="Instance"/> is one that its owner's constructor made.</summary>
    public bool IsAdopted { get; set; }

    /// <summary>Whether the <see cref="Instance"/> may be handed to others. In a circle it is not complete by then.</summary>
    public bool IsAvailable { get; set; }

    public bool IsUnderWay { get; set; }

    /// <summary>When the search for circles came here, from 1.</summary>
    public int Visit { get; set; }

    /// <summary>The earliest <see cref="Visit"/> of an unfinished part that this one leads to.</summary>
    public int Reach { get; set; }

    public int ValueCount => Members.Length + Items.Length + Extension.Length + Comparers.Length;

    public static Part? Of(object? value) => value as Part ?? (value as Link)?.Target;

    /// <summary>Counts through the members, the items, the extension data and the comparers.</summary>
    public object? ValueAt(int at) =>
        at < Members.Length ? Members[at]
        : (at -= Members.Length) < Items.Length ? Items[at]
        : (at -= Items.Length) < Extension.Length ? Extension[at]
        : Comparers[at - Extension.Length];
}

/// <summary>A reference to an object that is written elsewhere in the save.</summary>
internal sealed class Link(object id, Shape shape, Place place)
{
    public object Id { get; } = id;

    public Shape Shape { get; } = shape;

    public Place Place { get; } = place;

    public Part? Target { get; set; }
}
