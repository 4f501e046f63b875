#nullable enable
using System.Linq;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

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
