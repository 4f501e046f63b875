#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public sealed partial class KitSaveSubsystem
{
    // Apart from this object, since a migration that held it would keep the engine's object alive.
    private readonly SaveCodec _codec = new();

    /// <summary>
    /// Your converters, naming policy or source-generated context. They are copied on first use. Null
    /// means that members are saved under their own names.
    /// </summary>
    public JsonSerializerOptions? JsonOptions { get => _codec.Options; set => _codec.Options = value; }

    /// <summary>Writes the data to a slot, and returns once it is safely on disk.</summary>
    /// <remarks>
    /// The data is your own classes and structs, with .NET's collections and Godot's values and resources in
    /// them. It loads equal to what was saved, or the save is refused with the path to the value. For a
    /// trimmed build, pass a <paramref name="typeInfo"/> from a source-generated context.
    /// </remarks>
    public KitSaveResult Save<T>(string slot, T data, JsonTypeInfo<T>? typeInfo = null) =>
        Store("save", slot, () => [slot, _codec.Pack(data, typeInfo)], out var made) ?? Saved(made);

    /// <summary>Like <c>Save</c>, but only copies the data now, and writes it in the background.</summary>
    public Task<KitSaveResult> SaveAsync<T>(string slot, T data, JsonTypeInfo<T>? typeInfo = null) =>
        Later(Store("save_async", slot, () => [slot, _codec.Pack(data, typeInfo)], out var made), made);

    /// <summary>Like <c>Save</c>, with a small summary and a thumbnail for <c>SlotInfo</c> to give to a menu.</summary>
    public KitSaveResult SaveWithPreview<T, TSummary>(string slot, T data, TSummary summary, Image? thumbnail = null, JsonTypeInfo<T>? typeInfo = null, JsonTypeInfo<TSummary>? summaryInfo = null) =>
        Store("save_with_preview", slot, () => [slot, _codec.Pack(data, typeInfo), _codec.Encode(summary, summaryInfo), thumbnail!], out var made) ?? Saved(made);

    /// <summary>Like <c>SaveWithPreview</c>, but writes in the background.</summary>
    public Task<KitSaveResult> SaveWithPreviewAsync<T, TSummary>(string slot, T data, TSummary summary, Image? thumbnail = null, JsonTypeInfo<T>? typeInfo = null, JsonTypeInfo<TSummary>? summaryInfo = null) =>
        Later(Store("save_with_preview_async", slot, () => [slot, _codec.Pack(data, typeInfo), _codec.Encode(summary, summaryInfo), thumbnail!], out var made), made);

    /// <summary>Reads a slot, from a backup if the save is damaged, and migrates it. As a <see cref="Variant"/>, the data is what GDScript would get.</summary>
    public KitSaveResult<T> Load<T>(string slot, JsonTypeInfo<T>? typeInfo = null) => Loaded(StartLoad<T>("load", [slot]), slot, typeInfo);

    /// <summary>Like <c>Load</c>, but reads, decrypts and parses in the background.</summary>
    public Task<KitSaveResult<T>> LoadAsync<T>(string slot, JsonTypeInfo<T>? typeInfo = null) =>
        Then(StartLoad<T>("load_async", [slot]), result => Loaded(result, slot, typeInfo));

    /// <summary>Like <c>Delete</c>, but in the background.</summary>
    public Task<KitSaveResult> DeleteAsync(string slot) => Then(Start("delete_async", [slot]), KitSaveResult.Of);

    /// <summary>The time, size, summary and thumbnail of a slot, without decoding its data.</summary>
    public KitSlotInfo SlotInfo(string slot) => Described(Start("slot_info", [slot]));

    /// <summary>
    /// Sets the step that brings data from a version to the next. Its parameter is a class of the old
    /// shape, or a <see cref="Godot.Collections.Dictionary"/>. If it throws, the load fails.
    /// </summary>
    public void AddMigration<TOld, TNew>(long fromVersion, Func<TOld, TNew> migration) =>
        Live().Invoke("add_migration", fromVersion, Step(migration ?? throw new ArgumentNullException(nameof(migration)), _codec));

    private static Callable Step<TOld, TNew>(Func<TOld, TNew> migration, SaveCodec codec) =>
        Callable.From((Variant data) => codec.Encode(migration(codec.Decode<TOld>(data, null)!), null));

    private static KitSaveResult Saved(GodotObject result) => KitSaveResult.Of(result).Watched();

    private static Task<KitSaveResult> Later(KitSaveResult? refusal, GodotObject task) =>
        refusal is null ? Then(task, Saved) : Task.FromResult(refusal);

    private static async Task<T> Then<T>(GodotObject task, Func<GodotObject, T> finish) => finish((await KitTask.Listen(task)).AsGodotObject());

    private KitSlotInfo Described(GodotObject info) => new(info, _codec);

    private KitSaveResult<T> Decoded<T>(GodotObject result, string slot, JsonTypeInfo<T>? typeInfo) =>
        KitSaveResult<T>.Of(result, slot, data => _codec.Decode(data, typeInfo));

    private GodotObject Start(string method, Variant[] arguments, [CallerMemberName] string member = "") =>
        Live(member).Invoke(method, arguments).Take<GodotObject>() ?? throw Refused(member);

    /// <summary>Like <c>Start</c>, for a load. Unless it is for a Variant, its data comes in the form that is quickest to decode.</summary>
    private GodotObject StartLoad<T>(string method, Variant[] arguments, [CallerMemberName] string member = "")
    {
        if (typeof(T) == typeof(Variant))
        {
            return Start(method, arguments, member);
        }
        using var list = new Godot.Collections.Array(arguments);
        return Start("_load_packed", [EngineCalls.Name(method), list], member);
    }

    /// <summary>Starts a save, or gives the failure if its data cannot be encoded.</summary>
    private KitSaveResult? Store(string method, string slot, Func<Variant[]> encode, out GodotObject made, [CallerMemberName] string member = "")
    {
        Live(member);
        try
        {
            made = Start(method, encode(), member);
            return null;
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            made = null!;
            return KitSaveResult.Unfit("save", slot, exception).Watched();
        }
    }
}
