#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Turns a save's data into bytes and back. Use a built-in one, or override both methods.</summary>
/// <remarks>Both run on the main thread. When one throws, the exception is printed and the call fails.</remarks>
public abstract class KitSaveSerializer : KitObject
{
    /// <summary>Makes a serializer whose methods are written in C#.</summary>
    protected KitSaveSerializer() : base(new SerializerResource()) => ((SerializerResource)Native).Serializer = this;

    private protected KitSaveSerializer(GodotObject native) : base(native) { }

    /// <summary>Wraps a serializer that was made in the inspector, in GDScript or in Rust.</summary>
    public static KitSaveSerializer From(Resource serializer) => Wrap<KitSaveSerializer>(serializer, native => BuiltIn.NameOf(native) switch
    {
        nameof(KitJsonSerializer) => new KitJsonSerializer(native),
        nameof(KitYamlSerializer) => new KitYamlSerializer(native),
        nameof(KitBinarySerializer) => new KitBinarySerializer(native),
        _ => new Foreign(native),
    });

    /// <summary>Gives the bytes to store. A C# object arrives as dictionaries and arrays. Return no bytes to fail the save.</summary>
    protected virtual byte[] Serialize(Variant data) => [];

    /// <summary>Gives the data that the bytes were made from. Return nil to fail the load.</summary>
    protected virtual Variant Deserialize(byte[] bytes) => default;

    internal static KitSaveSerializer Of(GodotObject native) => From((Resource)native);

    internal byte[] CallSerialize(Variant data) => Serialize(data);

    internal Variant CallDeserialize(byte[] bytes) => Deserialize(bytes);

    private sealed class Foreign(GodotObject native) : KitSaveSerializer(native);
}

/// <summary>Saves as JSON, which is the default.</summary>
public sealed class KitJsonSerializer : KitSaveSerializer
{
    /// <summary>Makes one.</summary>
    public KitJsonSerializer() : base(BuiltIn.New(nameof(KitJsonSerializer))) { }

    internal KitJsonSerializer(GodotObject native) : base(native) { }
}

/// <summary>Saves as YAML, the easiest format to read and the slowest.</summary>
public sealed class KitYamlSerializer : KitSaveSerializer
{
    /// <summary>Makes one.</summary>
    public KitYamlSerializer() : base(BuiltIn.New(nameof(KitYamlSerializer))) { }

    internal KitYamlSerializer(GodotObject native) : base(native) { }
}

/// <summary>Saves as MessagePack with a checksum, the smallest and fastest format.</summary>
public sealed class KitBinarySerializer : KitSaveSerializer
{
    /// <summary>Makes one.</summary>
    public KitBinarySerializer() : base(BuiltIn.New(nameof(KitBinarySerializer))) { }

    internal KitBinarySerializer(GodotObject native) : base(native) { }
}
