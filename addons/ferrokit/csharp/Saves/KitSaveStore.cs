#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

public sealed partial class KitSaveStore
{
    /// <summary>That of the subsystem through which C# opened it.</summary>
    internal SaveCodec Codec { get; set; } = new();

    /// <summary>The value of a key, or the default if it has none that fits the type. A C# object is a copy: after changing it, pass it to <c>SetValue</c>.</summary>
    [return: NotNullIfNotNull(nameof(defaultValue))]
    public T? GetValue<T>(string key, T? defaultValue = default, JsonTypeInfo<T>? typeInfo = null)
    {
        Variant value = Live().Invoke("get_value", key);
        try
        {
            return value.VariantType == Variant.Type.Nil ? defaultValue : Codec.Decode(value, typeInfo) ?? defaultValue;
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            return defaultValue;
        }
        finally
        {
            if (typeof(T) != typeof(Variant))
            {
                value.Dispose();
            }
        }
    }

    /// <summary>Gives a key any value that a save can hold. Null erases the key.</summary>
    public void SetValue<T>(string key, T value, JsonTypeInfo<T>? typeInfo = null)
    {
        GodotObject native = Live();
        try
        {
            native.Invoke("set_value", key, Codec.Encode(value, typeInfo));
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            throw new KitException(NameOf(nameof(SetValue)), exception.Message.TrimEnd('.'), "Pass a value that a save can hold");
        }
    }

    /// <summary>Writes what has changed, and returns once it is safely on disk.</summary>
    public KitSaveResult Flush() => Made(Live().Invoke("flush"), KitSaveResult.Of).Watched();
}
