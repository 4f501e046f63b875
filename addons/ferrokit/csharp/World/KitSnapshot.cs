#nullable enable
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>A world's whole state at one moment, for rollback, rewinding and replays.</summary>
/// <remarks>
/// It only suits the build of the game that took it: for a save, use <see cref="KitWorld2D.ToData"/>. The garbage
/// collector does not see its size, so dispose of those that you take on each frame.
/// </remarks>
public sealed class KitSnapshot : KitObject, System.IDisposable
{
    private KitSnapshot(GodotObject native) : base(native) { }

    /// <summary>Whether it can be restored. If not, <see cref="Message"/> says why.</summary>
    public override bool IsValid => base.IsValid && Native.Invoke("is_valid").AsBool();

    /// <summary>Why <see cref="FromBytes"/> could not read it. Empty for a valid snapshot.</summary>
    public string Message => Live().Read("message").Take<string>();

    /// <summary>How many entities it holds.</summary>
    public int EntityCount => Live().Invoke("entity_count").AsInt32();

    /// <summary>Wraps a snapshot from GDScript.</summary>
    public static KitSnapshot From(GodotObject snapshot) => Cast(snapshot, Adopt);

    /// <summary>Decodes what <see cref="ToBytes"/> gave. Check the result with <see cref="IsValid"/>.</summary>
    /// <remarks>Damage is caught, but forgery is not: take bytes only from a source that you trust.</remarks>
    public static KitSnapshot FromBytes(byte[] bytes)
    {
        const string Call = $"{nameof(KitSnapshot)}.{nameof(FromBytes)}";
        MainThread.Require(Call);
        Handshake.Require(Call);
        using Variant argument = bytes;
        return Adopt(ClassDB.ClassCallStatic(EngineCalls.Name(nameof(KitSnapshot)), EngineCalls.Name("from_bytes"), argument).Take<GodotObject>());
    }

    /// <summary>Encodes it. Scripts and resources are named by their paths, so those without one can only be read back in this run.</summary>
    public byte[] ToBytes() => Live().Invoke("to_bytes").Take<byte[]>();

    /// <summary>Frees its memory now, unless GDScript holds it too.</summary>
    public void Dispose() => Native.Dispose();

    internal static KitSnapshot Adopt(GodotObject native) => new(native);
}
