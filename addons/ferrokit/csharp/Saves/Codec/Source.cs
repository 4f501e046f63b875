#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Codec;

/// <summary>Opens the containers of loaded data, one level at a time, as <see cref="Plain"/> values.</summary>
internal sealed class Source : IDisposable
{
    private readonly List<Variant> _owned = [];
    private Budget _budget = new();

    public void Dispose() => _owned.ForEach(variant => variant.Dispose());

    /// <summary>Counts the values from zero again, for data that is opened a second time.</summary>
    public void AllowAnotherPass() => _budget = new();

    /// <summary>The items of an array or a packed array. Null for any other value.</summary>
    public object?[]? ListOf(object? plain)
    {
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
