#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Stands for a C# serializer in the engine, which takes any resource that has these two methods.</summary>
internal sealed partial class SerializerResource : Resource
{
    public KitSaveSerializer Serializer { get; set; } = null!;

    private byte[] _serialize(Variant data) => Serializer.CallSerialize(data);

    private Variant _deserialize(byte[] bytes) => Serializer.CallDeserialize(bytes);
}
