#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

/// <summary>
/// Turns C# objects into the Variants that a subsystem saves, and back. The subsystem's serializer
/// still decides the file's format.
/// </summary>
internal sealed class SaveCodec
{
    private static readonly ConditionalWeakTable<JsonSerializerOptions, Codec.Catalog> Catalogs = new();
    private static readonly Lazy<JsonSerializerOptions> Defaults = new(() => new());

    private readonly Codec.TypeNames _names = new();

    public JsonSerializerOptions? Options { get; set; }

    /// <summary>Whether an exception says that the data and the type do not fit together.</summary>
    public static bool IsAboutTheData(Exception exception) => exception is Codec.UnfitDataException;

    /// <inheritdoc cref="Codec.TypeNames.Register"/>
    public string? Register(Type type, string name) => _names.Register(type, name);

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant Encode<T>(T data, JsonTypeInfo<T>? typeInfo) =>
        data is Variant variant ? variant.Copy() : data is KitWorldCapture capture ? (Variant)capture : new Codec.Writer(CatalogFor(typeInfo), _names).Write(data, typeof(T));

    public T? Decode<T>(Variant data, JsonTypeInfo<T>? typeInfo)
    {
        if (data is T variant && typeof(T) == typeof(Variant))
        {
            return variant;
        }
        using var reader = new Codec.Reader(CatalogFor(typeInfo), _names);
        return (T?)reader.Read(data, typeof(T));
    }

    private Codec.Catalog CatalogFor<T>(JsonTypeInfo<T>? typeInfo)
    {
        Codec.Catalog catalog = Catalogs.GetValue(typeInfo?.Options ?? Options ?? Defaults.Value, options => new(options));
        return catalog.IsOutsideContext(typeof(T)) ? throw default(Codec.Place).Unfit(Codec.Catalog.NotInContext(typeof(T))) : catalog;
    }
}
