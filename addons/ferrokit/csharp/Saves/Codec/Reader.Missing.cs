#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Ferrokit.Codec;

// The objects of classes that a patch has removed.
internal sealed partial class Reader
{
    /// <summary>Stands for a value that the game has taken out of the data.</summary>
    private static readonly object Removed = new();

    /// <summary>The shared ones, by their ids.</summary>
    private readonly Dictionary<object, KitMissing> _missing = [];

    private bool _hasRemoved;

    private static object? OrNull(object? value) => value == Removed ? null : value;

    /// <summary>Gives what the game's handler puts in the object's place.</summary>
    private object? Decide(Gone gone, object? plain, Table? table, Place place)
    {
        Action<KitMissing> handler = patches.OnMissing ?? throw place.Unfit(gone.Cause);
        object? id = table?[Marks.Id] ?? table?[Marks.Reference];
        if (id is null || !_missing.TryGetValue(id, out KitMissing? missing))
        {
            if (table?[Marks.Reference] is not null)
            {
                plain = (_definitions ??= FindDefinitions()).GetValueOrDefault(id!);
            }
            handler(missing = KitMissing.OfClass(Convert.ToString(gone.Name, CultureInfo.InvariantCulture)!, _source.Whole(plain)));
            _missing[id ?? missing] = missing;
        }
        _hasRemoved |= missing.IsRemoved;
        return missing switch
        {
            { IsRemoved: true } => Removed,
            { IsReplaced: false } => throw place.Unfit(gone.Cause),
            { Replacement: var other } when other is null || gone.Type.IsInstanceOfType(other) => other,
            _ => throw place.Unfit($"what replaces the {missing.SavedClass} is no {TypeNames.Display(gone.Type)}"),
        };
    }

    /// <summary>An entry goes with its key or its value. An array of several dimensions keeps its size.</summary>
    private object?[] WithoutRemoved(object?[] items, Part part) =>
        !_hasRemoved ? items
        : part.Size is not null ? Array.ConvertAll(items, OrNull)
        : [.. items.Chunk(((Composite)part.Shape).Items!.Key is null ? 1 : 2).Where(entry => !entry.Any(each => each == Removed)).SelectMany(entry => entry)];
}
