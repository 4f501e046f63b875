#nullable enable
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

    /// <summary>The object itself, if its shape is <see cref="Flat"/>. Its members are read when it is emitted.</summary>
    public object? FlatValue { get; set; }

    public void Add(string key, object? value) => (Entries ??= []).Add((key, value));
}

/// <summary>A later appearance of an object.</summary>
internal sealed record Repeat(Draft First);

/// <summary>A value with the name of its type, and the key under which that is written.</summary>
internal sealed record Typed(string Key, object Name, object? Content);

/// <summary>Writes what the <see cref="Writer"/> found as dictionaries and arrays.</summary>
internal sealed class Emitter(Packer packer)
{
    /// <summary>It takes over the Variants in the value.</summary>
    public void Emit(object? value)
    {
        switch (value)
        {
            case Draft { Shape: Wrapper } wrapper:
                Emit(wrapper.Items![0]);
                break;
            case Draft { Items: not null, Entries: null, Id: null, HasPlainKeys: false } list:
                EmitList(list);
                break;
            case List<object?> objects:
                EmitList(objects, hasPairs: false);
                break;
            case Draft or Repeat or Typed:
                packer.EndMap(packer.BeginMap(), Fill(value));
                break;
            default:
                packer.Write(value);
                break;
        }
    }

    /// <summary>An object carries its own type. That of any other value goes to its holder, if that has keys.</summary>
    private static bool IsMarkedBeside(Typed typed) => typed is { Key: Marks.Type, Content: not (Repeat or Draft { Shape: Composite { Items: null } }) };

    /// <summary>Writes the entries of a dictionary, and gives their count, as the methods that it calls do.</summary>
    private int Fill(object? value)
    {
        var typed = value as Typed;
        int count = typed is null ? 0 : Set(typed.Key, typed.Name);
        return count + (typed is null ? value : typed.Content) switch
        {
            Repeat repeat => Set(Marks.Reference, repeat.First.Id),
            Draft { Shape: Composite } draft => FillDraft(draft, typed?.Key),
            var other => Set(Marks.Value, other),
        };
    }

    private int FillDraft(Draft draft, string? typeKey)
    {
        var shape = (Composite)draft.Shape;
        int count = draft.Id is { } id ? Set(Marks.Id, id) : 0;
        if (draft.FlatValue is not null)
        {
            shape.Flat!.Value!.Write(draft, packer);
            return count + shape.Members.Length;
        }
        List<(string Key, object Name)>? types = null;
        foreach (var (key, value) in draft.Entries ?? [])
        {
            // A computed property may repeat the discriminator, and must not replace it.
            count += key == typeKey ? 0 : Set(key, WithoutType(key, value, ref types));
        }
        count += SetTypes(types);
        if (draft.Items is null)
        {
            return count;
        }
        if (draft.HasPlainKeys && shape.Members.Length == 0 && types is null)
        {
            return count + FillKeyed(draft, typeKey);
        }
        packer.Write(Marks.Value);
        if (draft.HasPlainKeys)
        {
            packer.EndMap(packer.BeginMap(), FillKeyed(draft, null));
        }
        else
        {
            EmitList(draft);
        }
        return count + 1;
    }

    private int FillKeyed(Draft draft, string? typeKey)
    {
        RefuseEqualKeys(draft, typeKey);
        List<(string Key, object Name)>? types = null;
        for (int at = 0; at < draft.Items!.Count; at += 2)
        {
            var (key, value) = (draft.Items[at], draft.Items[at + 1]);
            Set(key, Plain.KindOf(key) == Variant.Type.String ? WithoutType(Plain.TextOf(key)!, value, ref types) : value);
        }
        return (draft.Items.Count / 2) + SetTypes(types);
    }

    /// <summary>The writer has compared the texts. Only the engine can tell which other keys it takes for the same.</summary>
    private static void RefuseEqualKeys(Draft draft, string? typeKey)
    {
        Godot.Collections.Dictionary? others = null;
        var (count, hasTypeKey) = (0, false);
        for (int at = 0; at < draft.Items!.Count; at += 2)
        {
            if (Plain.TextOf(draft.Items[at]) is { } text)
            {
                hasTypeKey |= text == typeKey;
                continue;
            }
            using Variant key = Plain.ToVariant(draft.Items[at]);
            (others ??= [])[key] = ++count;
        }
        using (others)
        {
            if (hasTypeKey || count != (others?.Count ?? 0))
            {
                throw draft.Place.Unfit("two keys of the dictionary would be saved as the same key");
            }
        }
    }

    private void EmitList(Draft draft) => EmitList(draft.Items!, hasPairs: ((Composite)draft.Shape).Items!.Key is not null);

    private void EmitList(List<object?> items, bool hasPairs)
    {
        packer.BeginList(hasPairs ? items.Count / 2 : items.Count);
        for (int at = 0; at < items.Count; at++)
        {
            if (hasPairs && at % 2 == 0)
            {
                packer.BeginList(2);
            }
            Emit(items[at]);
        }
    }

    private static object? WithoutType(string key, object? value, ref List<(string Key, object Name)>? types)
    {
        if (value is not Typed typed || !IsMarkedBeside(typed))
        {
            return value;
        }
        (types ??= []).Add((key, typed.Name));
        return typed.Content;
    }

    private int Set(object? key, object? value)
    {
        packer.Write(key);
        Emit(value);
        return 1;
    }

    private int SetTypes(List<(string Key, object Name)>? types)
    {
        if (types is null)
        {
            return 0;
        }
        packer.Write(Marks.Types);
        packer.EndMap(packer.BeginMap(), types.Count);
        types.ForEach(type => Set(type.Key, type.Name));
        return 1;
    }
}
