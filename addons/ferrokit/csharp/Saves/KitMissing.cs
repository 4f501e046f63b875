#nullable enable
using Godot;

namespace Ferrokit;

public sealed partial class KitMissing
{
    private SaveCodec? _codec;

    /// <summary>Whether it stands for a plain C# object, so that the engine does not hear what becomes of it.</summary>
    private bool _isPlain;

    internal bool IsRemoved { get; private set; }

    internal bool IsReplaced { get; private set; }

    internal object? Replacement { get; private set; }

    /// <summary>Takes it out of every collection that holds it, and sets every member that holds it to null.</summary>
    public void Remove()
    {
        Live().Invoke("remove");
        (IsRemoved, IsReplaced) = (true, false);
    }

    /// <summary>Puts a value in every place that holds it. With null, the other items of a list keep their indices.</summary>
    public void ReplaceWith(object? value)
    {
        Live().Invoke("replace_with", _isPlain ? default : (_codec ?? new()).Encode(value, null));
        (IsRemoved, IsReplaced, Replacement) = (false, true, _isPlain ? value : null);
    }

    /// <summary>Makes one for an object of a plain C# class, from the data that the save has of it.</summary>
    internal static KitMissing OfClass(string name, object? data)
    {
        using Godot.Collections.Dictionary fields = data is Variant { VariantType: Variant.Type.Dictionary } entries ? entries.AsGodotDictionary() : [];
        KitMissing missing = Of(InvokeStatic(nameof(KitMissing), "_of_class", nameof(OfClass), name, fields).Take<GodotObject>());
        missing._isPlain = true;
        return missing;
    }

    /// <summary>Why an engine object does not fit a C# type, if that is because it is one of these.</summary>
    internal static string? Describe(GodotObject? value) => value?.IsClass(nameof(KitMissing)) == true
        ? $"the game no longer has {Of(value).Path}{Of(value).SavedClass}. Remove or replace it in OnMissing"
        : null;

    internal KitMissing With(SaveCodec codec)
    {
        _codec = codec;
        return this;
    }
}
