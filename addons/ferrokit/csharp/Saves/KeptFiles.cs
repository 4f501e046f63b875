#nullable enable
using System.Linq;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

/// <summary>Why a slot keeps a file out of the reach of later saves.</summary>
public enum KeptReason
{
    /// <summary>This is the slot's own save, and no kept file.</summary>
    None,

    /// <summary>The game could not load it, or called <see cref="KitSaveSubsystem.KeepAside"/>.</summary>
    Unloaded,

    /// <summary>The game's encryption did not open it, as with a wrong password.</summary>
    Locked,

    /// <summary>It is the last save of an older version.</summary>
    OlderVersion,

    /// <summary>It is damaged or mistyped.</summary>
    Damaged,
}

public sealed partial class KitSaveSubsystem
{
    /// <summary>
    /// The files that a slot keeps out of the reach of later saves, the last one kept first: those that
    /// could not be loaded, and the last one of each older version.
    /// </summary>
    public KitSlotInfo[] ListKept(string slot) =>
        [.. Live().Invoke("list_kept", slot).Take<Godot.Collections.Array<GodotObject>>().Select(Described)];

    /// <summary>
    /// Like <c>Load</c>, for the kept file with this <see cref="KitSlotInfo.KeptId"/>. It changes no file; to go
    /// on from the data, save it. If the file has an earlier password, pass that encryption too.
    /// </summary>
    public KitSaveResult<T> LoadKept<T>(string slot, long keptId, KitSaveEncryption[]? otherEncryptions = null, JsonTypeInfo<T>? typeInfo = null)
    {
        using var others = new Godot.Collections.Array((otherEncryptions ?? []).Select(encryption => (Variant)encryption));
        return Decoded(Start("load_kept", [slot, keptId, others]), slot, typeInfo);
    }

    /// <summary>Removes the kept file with this <see cref="KitSlotInfo.KeptId"/>.</summary>
    public KitSaveResult DeleteKept(string slot, long keptId) => KitSaveResult.Of(Start("delete_kept", [slot, keptId]));

    /// <summary>Keeps a copy of a slot's present save, as a failed load does. Call it when the load worked, but your game cannot use the data.</summary>
    public KitSaveResult KeepAside(string slot) => KitSaveResult.Of(Start("keep_aside", [slot]));

    /// <summary>Decodes a load, and keeps the file aside if its data does not fit the type, which only C# can tell.</summary>
    private KitSaveResult<T> Loaded<T>(GodotObject result, string slot, JsonTypeInfo<T>? typeInfo)
    {
        bool wasRead = result.Read("ok").AsBool();
        KitSaveResult<T>? loaded = null;
        try
        {
            return loaded = Decoded(result, slot, typeInfo);
        }
        finally
        {
            if (wasRead && loaded is not { Ok: true })
            {
                KeepAside(slot);
            }
        }
    }
}

public static partial class Saves
{
    /// <inheritdoc cref="KitSaveSubsystem.ListKept"/>
    public static KitSlotInfo[] ListKept(string slot) => DefaultSubsystem.ListKept(slot);

    /// <inheritdoc cref="KitSaveSubsystem.LoadKept{T}"/>
    public static KitSaveResult<T> LoadKept<T>(string slot, long keptId, KitSaveEncryption[]? otherEncryptions = null, JsonTypeInfo<T>? typeInfo = null) =>
        DefaultSubsystem.LoadKept(slot, keptId, otherEncryptions, typeInfo);

    /// <inheritdoc cref="KitSaveSubsystem.DeleteKept"/>
    public static KitSaveResult DeleteKept(string slot, long keptId) => DefaultSubsystem.DeleteKept(slot, keptId);

    /// <inheritdoc cref="KitSaveSubsystem.KeepAside"/>
    public static KitSaveResult KeepAside(string slot) => DefaultSubsystem.KeepAside(slot);
}
