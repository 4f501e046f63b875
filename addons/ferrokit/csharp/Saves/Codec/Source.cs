#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Codec;

/// <summary>Opens the containers of loaded data, one level at a time, as <see cref="Plain"/> values and <see cref="Slice"/>s.</summary>
internal sealed class Source : IDisposable
{
    private readonly List<Variant> _owned = [];
    private Budget _budget = new();

    /// <summary>Null unless the data is packed.</summary>
    public Unpacker? Bytes { get; private set; }

    public void Dispose()
    {
        _owned.ForEach(variant => variant.Dispose());
        Bytes?.Dispose();
    }

    /// <summary>The whole data.</summary>
    public object? Open(Variant data) => (Bytes = Unpacker.Of(data)) is { } bytes ? bytes.Root() : Plain.Of(data);

    /// <summary>A value with all that is in it, for what does not open it level by level.</summary>
    public object? Whole(object? plain)
    {
        if (plain is not Slice slice)
        {
            return plain;
        }
        _owned.Add(Bytes!.ToVariant(slice));
        return _owned[^1];
    }

    /// <summary>Counts the values from zero again, for data that is opened a second time.</summary>
    public void AllowAnotherPass() => _budget = new();

    /// <summary>The items of an array or a packed array. Null for any other value.</summary>
    public object?[]? ListOf(object? plain)
    {
        if (plain is Slice { IsMap: false } slice)
        {
            var values = new object?[Bytes!.Enter(slice)];
            _budget.Spend(values.Length);
            for (int at = 0; at < values.Length; at++)
            {
                values[at] = Bytes.Next();
            }
            return values;
        }
        if (plain is not Variant { VariantType: >= Variant.Type.Array } list)
        {
            return null;
        }
        using Godot.Collections.Array items = list.AsGodotArray();
        _budget.Spend(items.Count);
        return Take(items);
    }

    /// <summary>The entries of a dictionary. Null for any other value.</summary>
    public Table? TableOf(object? plain)
    {
        if (plain is Slice { IsMap: true } slice)
        {
            return TableOf(slice, Bytes!);
        }
        if (plain is not Variant { VariantType: Variant.Type.Dictionary } dictionary)
        {
            return null;
        }
        // Godot's enumerator finds each entry by counting from the first.
        using Godot.Collections.Dictionary entries = dictionary.AsGodotDictionary();
        using Godot.Collections.Array keys = (Godot.Collections.Array)entries.Keys, values = (Godot.Collections.Array)entries.Values;
        _budget.Spend(keys.Count * 2L);
        return new(Take(keys), Take(values));
    }

    private Table TableOf(Slice slice, Unpacker bytes)
    {
        int count = bytes.Enter(slice);
        _budget.Spend(count * 2L);
        var (keys, values) = (new object?[count], new object?[count]);
        for (int at = 0; at < count; at++)
        {
            (keys[at], values[at]) = (Whole(bytes.Next()), bytes.Next());
        }
        return new(keys, values);
    }

    private object?[] Take(Godot.Collections.Array items)
    {
        var plain = new object?[items.Count];
        for (int at = 0; at < plain.Length; at++)
        {
            Variant item = items[at];
            if ((plain[at] = Plain.Of(item)) is Variant)
            {
                _owned.Add(item);
            }
            else
            {
                item.Dispose();
            }
        }
        return plain;
    }
}

/// <summary>A dictionary in loaded data.</summary>
internal sealed class Table(object?[] keys, object?[] values)
{
    public object?[] Keys { get; } = keys;

    public object?[] Values { get; } = values;

    /// <summary>The keys that are text, and null for the others.</summary>
    public string?[] Names { get; } = Array.ConvertAll(keys, Plain.TextOf);

    public object? this[string name] => Array.IndexOf(Names, name) is >= 0 and int at ? Values[at] : null;

    public bool Has(string name) => Array.IndexOf(Names, name) >= 0;
}
