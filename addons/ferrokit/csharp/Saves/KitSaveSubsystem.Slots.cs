#nullable enable
using System;
using System.Text.Json.Serialization.Metadata;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public sealed partial class KitSaveSubsystem
{
    /// <summary>
    /// Reads a slot as a store of keys and values, which saves itself. A slot that does not exist yet gives an
    /// empty one. Every call for the slot gives the same store, so you need not keep it.
    /// </summary>
    public KitSaveStore Open(string slot)
    {
        KitSaveStore store = KitSaveStore.Of(Start("open", [slot]));
        store.Codec = _codec;
        return store;
    }

    /// <summary>Like <c>Copy</c>, but in the background.</summary>
    public Task<KitSaveResult> CopyAsync(string slot, string to) => Then(Start("copy_async", [slot, to]), KitSaveResult.Of);

    /// <summary>Like <c>Rename</c>, but in the background.</summary>
    public Task<KitSaveResult> RenameAsync(string slot, string to) => Then(Start("rename_async", [slot, to]), KitSaveResult.Of);

    /// <summary>Like <c>SlotInfo</c>, but reads, decrypts and decodes the thumbnail in the background.</summary>
    public Task<KitSlotInfo> SlotInfoAsync(string slot) =>
        Then(Start("slot_info_async", [slot]), result => Described(result.Read("data").Take<GodotObject>()));

    /// <summary>Like <c>ListSlots</c>, but in the background. The result tells a folder that is empty from one that cannot be read.</summary>
    public Task<KitSaveResult<string[]>> ListSlotsAsync() =>
        Then(Start("list_slots_async", []), result => KitSaveResult<string[]>.Of(result, "", names => names.Take<string[]>()));

    /// <summary>The bytes of the file that <c>Save</c> would write, to send or to store yourself. Data that cannot be saved throws.</summary>
    public byte[] ToBytes<T>(T data, JsonTypeInfo<T>? typeInfo = null)
    {
        GodotObject native = Live();
        try
        {
            return native.Invoke("to_bytes", _codec.Pack(data, typeInfo)).Take<byte[]>() is { Length: > 0 } bytes ? bytes : throw Refused();
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            throw new KitException(NameOf(nameof(ToBytes)), exception.Message.TrimEnd('.'), "Pass what a save can hold");
        }
    }

    /// <summary>Like <c>Load</c>, for what <c>ToBytes</c> gave or for the contents of a slot's file.</summary>
    public KitSaveResult<T> FromBytes<T>(byte[] bytes, JsonTypeInfo<T>? typeInfo = null) =>
        Decoded(StartLoad<T>("from_bytes", [bytes]), "bytes", typeInfo);
}
