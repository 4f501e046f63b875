#nullable enable
namespace Ferrokit.Codec;

/// <summary>The keys under which a save says what plain data cannot show. They are a lasting format.</summary>
internal static class Marks
{
    /// <summary>The number of an object that appears more than once.</summary>
    public const string Id = "@id";

    /// <summary>Stands for the object with this <see cref="Id"/>.</summary>
    public const string Reference = "@ref";

    /// <summary>In the root: the objects that would nest too deeply in their own places.</summary>
    public const string Objects = "@objects";

    /// <summary>The type of a value, where it is not the declared one.</summary>
    public const string Type = "@type";

    /// <summary>The <see cref="Type"/> of other entries by their keys, so that those stay plain values.</summary>
    public const string Types = "@types";

    /// <summary>The value itself, where it cannot hold its marks.</summary>
    public const string Value = "@value";

    /// <summary>The lengths of an array of several dimensions.</summary>
    public const string Size = "@size";

    /// <summary>Says that the entries are the members of a game's own collection, and not its items.</summary>
    public const string Members = "@members";

    /// <summary>What <c>ReferenceHandler.Preserve</c> puts in place of the marks above. These are only read.</summary>
    public const string JsonId = "$id", JsonReference = "$ref", JsonValues = "$values";

    /// <summary>The comparers of a collection's keys, and of its values.</summary>
    public static readonly string[] Comparers = ["@comparer", "@value_comparer"];

    public static bool IsOwn(string? key) =>
        key is ['@', ..] && (key is Id or Reference or Objects or Type or Types or Value or Size or Members || key == Comparers[0] || key == Comparers[1]);

    public static bool IsJsons(string? key) => key is JsonId or JsonReference or JsonValues;
}
