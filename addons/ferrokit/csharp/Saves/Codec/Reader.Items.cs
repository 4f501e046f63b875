#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Ferrokit.Codec;

// The contents of collections.
internal sealed partial class Reader
{
    private void ReadTraits(Part part, Composite shape, Table? table)
    {
        part.Size = _source.ListOf(table?[Marks.Size])?.Select(length => (int)Scalars.All[typeof(int)].Read(length)!).ToArray();
        part.Comparers = shape.Items!.Comparers.Length == 0 ? [] : new object?[shape.Items.Comparers.Length];
        for (int at = 0; at < part.Comparers.Length; at++)
        {
            string key = Marks.Comparers[at];
            part.StatesComparers |= table?.Has(key) == true;
            part.Comparers[at] = table?[key] is string name ? Comparers.Find(name) : OrNull(Visit(table?[key], shape.Items.ComparerType(at), new(part, key)));
        }
    }

    private object?[] ReadList(Part part, Collection kind, object?[] list)
    {
        if (kind.Key is null)
        {
            for (int at = 0; at < list.Length; at++)
            {
                list[at] = Visit(list[at], kind.Item, new(part, null, at));
            }
            return list;
        }
        var items = new object?[list.Length * 2];
        for (int at = 0; at < list.Length; at++)
        {
            var place = new Place(part, null, at);
            object?[] pair = _source.ListOf(list[at]) is { Length: 2 } two ? two : throw place.Unfit("expected a key and a value");
            (items[at * 2], items[(at * 2) + 1]) = (Visit(pair[0], kind.Key, place), Visit(pair[1], kind.Item, place));
        }
        return items;
    }

    private object?[] ReadEntries(Part part, Composite shape, Table table)
    {
        var items = new List<object?>(table.Keys.Length * 2);
        Dictionary<string, object?>? types = TypesIn(table);
        Shape keys = catalog.Of(shape.Items!.Key!);
        for (int at = 0; at < table.Keys.Length; at++)
        {
            string? name = table.Names[at];
            if (name is not null && (shape.Constructor is null ? Marks.IsOwn(name) || (Marks.IsJsons(name) && _hasJsonMarks) : IsMark(name, part)))
            {
                continue;
            }
            var place = new Place(part, name ?? table.Keys[at], at);
            items.Add(ReadKey(table.Keys[at], keys, place));
            items.Add(Visit(table.Values[at], shape.Items.Item, place, name is null ? null : types?.GetValueOrDefault(name)));
        }
        return [.. items];
    }

    private object? ReadKey(object? key, Shape shape, Place place)
    {
        try
        {
            return shape switch
            {
                Leaf { ReadKey: { } read } => read(key),
                // GDScript's integer and boolean keys also load into a dictionary of strings.
                Leaf { IsOpaque: false } leaf when key is long or bool => leaf.Read(Convert.ToString(key, CultureInfo.InvariantCulture)!.ToLowerInvariant()),
                _ => Visit(key, shape.Type, place),
            };
        }
        catch (Exception exception)
        {
            throw place.Unfit(exception);
        }
    }
}
