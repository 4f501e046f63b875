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

    public Codec.Patches Patches { get; } = new();

    /// <summary>Whether an exception says that the data and the type do not fit together.</summary>
    public static bool IsAboutTheData(Exception exception) => exception is Codec.UnfitDataException;

    /// <inheritdoc cref="Codec.TypeNames.Register"/>
    public string? Register(Type type, string name) => _names.Register(type, name);

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant Encode<T>(T data, JsonTypeInfo<T>? typeInfo) => Encode(data, typeInfo, isPacked: false);

    /// <summary>Like <c>Encode</c>, in the quicker form that only the subsystem's methods that save take.</summary>
    public Variant Pack<T>(T data, JsonTypeInfo<T>? typeInfo) => Encode(data, typeInfo, isPacked: true);

    /// <summary>Whether a class that extends one of Godot's has members that the engine does not save.</summary>
    public bool HasUnexported(Type type) => CatalogFor<object>(null).UnexportedOf(type).Members.Length > 0;

    /// <summary>Gives those members as a dictionary, or else the cause of a refusal.</summary>
    public Variant EncodeUnexported(GodotObject owner) => OrRefusal(owner, () =>
    {
        using var packer = new Codec.Packer();
        new Codec.Writer(CatalogFor<object>(null), _names).WriteUnexported(owner, packer);
        return packer.ToVariant();
    });

    /// <summary>Sets those members. Gives the cause of a refusal, or an empty text.</summary>
    public Variant DecodeUnexported(GodotObject owner, Variant data) => OrRefusal(owner, () =>
    {
        using var reader = new Codec.Reader(CatalogFor<object>(null), _names, Patches);
        reader.ReadUnexported(owner, data);
        return "";
    });

    public T? Decode<T>(Variant data, JsonTypeInfo<T>? typeInfo)
    {
        if (data is T variant && typeof(T) == typeof(Variant))
        {
            return variant;
        }
        using var reader = new Codec.Reader(CatalogFor(typeInfo), _names, Patches);
        return (T?)reader.Read(data, typeof(T));
    }

    private static Variant OrRefusal(GodotObject owner, Func<Variant> convert)
    {
        try
        {
            return convert();
        }
        catch (Exception exception) when (IsAboutTheData(exception))
        {
            return $"in a {owner.GetType().Name}, {exception.Message.TrimEnd('.')}";
        }
    }

    private Variant Encode<T>(T data, JsonTypeInfo<T>? typeInfo, bool isPacked)
    {
        if (data is Variant variant)
        {
            return variant.Copy();
        }
        if (data is KitWorldCapture capture)
        {
            return capture;
        }
        using var packer = new Codec.Packer();
        new Codec.Writer(CatalogFor(typeInfo), _names).Write(data, typeof(T), packer);
        return isPacked ? packer.ToPacked() : packer.ToVariant();
    }

    private Codec.Catalog CatalogFor<T>(JsonTypeInfo<T>? typeInfo)
    {
        Codec.Catalog catalog = Catalogs.GetValue(typeInfo?.Options ?? Options ?? Defaults.Value, options => new(options));
        return catalog.IsOutsideContext(typeof(T)) ? throw default(Codec.Place).Unfit(Codec.Catalog.NotInContext(typeof(T))) : catalog;
    }
}
