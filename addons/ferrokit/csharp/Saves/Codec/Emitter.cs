#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Codec;

/// <summary>An object or a collection that has been taken apart. It cannot be emitted before it is known whether it appears again.</summary>
internal sealed class Draft(Shape shape, Place place, bool isCopy, bool isApart) : Holder(shape, place, isApart)
{
    /// <summary>How many objects and collections lie on the shortest way from the root.</summary>
    public int Distance { get; } = ((place.Holder as Draft)?.Distance ?? 0) + 1;

    /// <summary>Whether it is, or is in, the value of a computed property, which is never loaded.</summary>
    public bool IsCopy { get; } = isCopy;

    /// <summary>Set once it has appeared a second time.</summary>
    public long? Id { get; set; }

    /// <summary>The members and the marks.</summary>
    public List<(string Key, object? Value)>? Entries { get; private set; }

    /// <summary>A collection's items, each key before its value.</summary>
    public List<object?>? Items { get; set; }

    public bool HasPlainKeys { get; set; }

    public void Add(string key, object? value) => (Entries ??= []).Add((key, value));
}

/// <summary>A later appearance of an object.</summary>
internal sealed record Repeat(Draft First);

/// <summary>A value with the name of its type, and the key under which that is written.</summary>
internal sealed record Typed(string Key, object Name, object? Content);

/// <summary>Turns what the <see cref="Writer"/> found into Godot's dictionaries and arrays.</summary>
internal sealed class Emitter : IDisposable
{
    /// <summary>The names of members and marks, which repeat.</summary>
    private readonly Dictionary<string, Variant> _names = [];

    public void Dispose()
    {
        foreach (Variant name in _names.Values)
        {
            name.Dispose();
        }
    }

    /// <summary>Gives a Variant that the caller owns. It takes over the Variants in the value.</summary>
    public Variant Emit(object? value)
    {
        switch (value)
        {
            case Variant owned:
                return owned;
            case Draft { Shape: Wrapper } wrapper:
                return Emit(wrapper.Items![0]);
            case Draft { Items: not null, Entries: null, Id: null, HasPlainKeys: false } list:
                return EmitList(list);
            case List<object?> objects:
                return EmitList(objects, hasPairs: false);
            case Draft or Repeat or Typed:
                using (var entries = new Godot.Collections.Dictionary())
                {
                    Fill(entries, value);
                    return entries;
                }
            default:
                return Plain.ToVariant(value);
        }
    }

    /// <summary>An object carries its own type. That of any other value goes to its holder, if that has keys.</summary>
    private static bool IsMarkedBeside(Typed typed) => typed is { Key: Marks.Type, Content: not (Repeat or Draft { Shape: Composite { Items: null } }) };

    private void Fill(Godot.Collections.Dictionary entries, object? value)
    {
        var typed = value as Typed;
        if (typed is not null)
        {
            Set(entries, typed.Key, typed.Name);
            value = typed.Content;
        }
        switch (value)
        {
            case Repeat repeat:
                Set(entries, Marks.Reference, repeat.First.Id);
                break;
            case Draft { Shape: Composite } draft:
                FillDraft(entries, draft, typed?.Key);
                break;
            default:
                Set(entries, Marks.Value, value);
                break;
        }
    }

    private void FillDraft(Godot.Collections.Dictionary entries, Draft draft, string? typeKey)
    {
        if (draft.Id is { } id)
        {
            Set(entries, Marks.Id, id);
        }
        Godot.Collections.Dictionary? types = null;
        foreach (var (key, value) in draft.Entries ?? [])
        {
            // A computed property may repeat the discriminator, and must not replace it.
            if (key != typeKey)
            {
                Set(entries, Name(key), value, ref types);
            }
        }
        SetTypes(entries, types);
        if (draft.Items is null)
        {
            return;
        }
        if (!draft.HasPlainKeys)
        {
            Set(entries, Marks.Value, EmitList(draft));
        }
        else if (((Composite)draft.Shape).Members.Length == 0 && types is null)
        {
            FillKeyed(entries, draft);
        }
        else
        {
            using var inner = new Godot.Collections.Dictionary();
            FillKeyed(inner, draft);
            Set(entries, Marks.Value, Variant.From(inner));
        }
    }

    private void FillKeyed(Godot.Collections.Dictionary entries, Draft draft)
    {
        int expected = entries.Count + (draft.Items!.Count / 2);
        Godot.Collections.Dictionary? types = null;
        for (int at = 0; at < draft.Items.Count; at += 2)
        {
            using Variant key = Emit(draft.Items[at]);
            Set(entries, key, draft.Items[at + 1], ref types, canMarkBeside: key.VariantType == Variant.Type.String);
        }
        if (entries.Count != expected)
        {
            throw draft.Place.Unfit("two keys of the dictionary would be saved as the same key");
        }
        SetTypes(entries, types);
    }

    private Variant EmitList(Draft draft) => EmitList(draft.Items!, hasPairs: ((Composite)draft.Shape).Items!.Key is not null);

    private Variant EmitList(List<object?> items, bool hasPairs)
    {
        using var list = new Godot.Collections.Array();
        for (int at = 0; at < items.Count; at++)
        {
            using Variant item = hasPairs ? EmitPair(items[at], items[++at]) : Emit(items[at]);
            list.Add(item);
        }
        return list;
    }

    private Variant EmitPair(object? key, object? value)
    {
        using Variant first = Emit(key), second = Emit(value);
        using var pair = new Godot.Collections.Array { first, second };
        return pair;
    }

    private void Set(Godot.Collections.Dictionary entries, Variant key, object? value, ref Godot.Collections.Dictionary? types, bool canMarkBeside = true)
    {
        if (canMarkBeside && value is Typed typed && IsMarkedBeside(typed))
        {
            (types ??= [])[key] = Name((string)typed.Name);
            value = typed.Content;
        }
        using Variant emitted = Emit(value);
        entries[key] = emitted;
    }

    private void Set(Godot.Collections.Dictionary entries, string mark, object? value)
    {
        using Variant emitted = Emit(value);
        entries[Name(mark)] = emitted;
    }

    private void SetTypes(Godot.Collections.Dictionary entries, Godot.Collections.Dictionary? types)
    {
        if (types is not null)
        {
            Set(entries, Marks.Types, Variant.From(types));
            types.Dispose();
        }
    }

    private Variant Name(string text) => _names.TryGetValue(text, out Variant known) ? known : _names[text] = Plain.ToVariant(text);
}
