#nullable enable
using System.Linq;
using Godot;

namespace Ferrokit;

/// <summary>Stands for a C# storage in the engine, which takes any resource that has these four methods.</summary>
internal sealed partial class StorageResource : Resource
{
    public KitSaveStorage Storage { get; set; } = null!;

    private Variant _read(string name) => Storage.CallRead(name) is { } bytes ? Variant.From(bytes) : default;

    private bool _write(string name, byte[] bytes) => Storage.CallWrite(name, bytes);

    private bool _delete(string name) => Storage.CallDelete(name);

    private Variant _list() => Storage.CallList() is { } names ? Variant.From(names.ToArray()) : default;
}
