#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Reads the files that games write with Godot's own classes, for <see cref="KitSaveSubsystem.AddImporter"/>.</summary>
/// <remarks>
/// Each method takes the bytes of a file, which may be compressed, or encrypted with a password. Unlike Godot's
/// own readers, these run no code that the file chooses: they build only what a save can hold.
/// </remarks>
public static class KitImport
{
    /// <summary>Reads a <see cref="Godot.ConfigFile"/> as a dictionary of its sections, each a dictionary of its keys.</summary>
    public static KitSaveResult<Variant> ConfigFile(byte[] bytes) => ConfigFile(bytes, "");

    /// <inheritdoc cref="ConfigFile(byte[])"/>
    public static KitSaveResult<Variant> ConfigFile(byte[] bytes, string password) => Read<Variant>("config_file", bytes, password);

    /// <summary>Reads what <see cref="FileAccess.StoreVar"/> or <see cref="GD.VarToBytes"/> wrote: the value, or an array of the values if the file has several.</summary>
    public static KitSaveResult<Variant> StoreVar(byte[] bytes) => StoreVar(bytes, "");

    /// <inheritdoc cref="StoreVar(byte[])"/>
    public static KitSaveResult<Variant> StoreVar(byte[] bytes, string password) => Read<Variant>("store_var", bytes, password);

    /// <summary>Like <c>StoreVar</c>, but gives an array also for one value.</summary>
    public static KitSaveResult<Variant> StoreVarList(byte[] bytes) => StoreVarList(bytes, "");

    /// <inheritdoc cref="StoreVarList(byte[])"/>
    public static KitSaveResult<Variant> StoreVarList(byte[] bytes, string password) => Read<Variant>("store_var_list", bytes, password);

    /// <summary>Reads a file with one JSON document on each line, as an array of them.</summary>
    public static KitSaveResult<Variant> JsonLines(byte[] bytes) => JsonLines(bytes, "");

    /// <inheritdoc cref="JsonLines(byte[])"/>
    public static KitSaveResult<Variant> JsonLines(byte[] bytes, string password) => Read<Variant>("json_lines", bytes, password);

    /// <summary>Reads a file that is one JSON document.</summary>
    public static KitSaveResult<Variant> Json(byte[] bytes) => Json(bytes, "");

    /// <inheritdoc cref="Json(byte[])"/>
    public static KitSaveResult<Variant> Json(byte[] bytes, string password) => Read<Variant>("json", bytes, password);

    /// <summary>Gives the bytes that were written to a file, for an importer of your own format.</summary>
    public static KitSaveResult<byte[]> Contents(byte[] bytes, string password = "") => Read<byte[]>("contents", bytes, password);

    /// <summary>Like <see cref="Contents"/>, for a file of <c>FileAccess.OpenEncrypted</c> with this key.</summary>
    public static KitSaveResult<byte[]> ContentsWithKey(byte[] bytes, byte[] key) => Read<byte[]>("contents_with_key", bytes, key);

    private static KitSaveResult<T> Read<[MustBeVariant] T>(string method, Variant bytes, Variant secret, [System.Runtime.CompilerServices.CallerMemberName] string member = "")
    {
        MainThread.Require($"{nameof(KitImport)}.{member}");
        using (bytes)
        using (secret)
        {
            Variant result = ClassDB.ClassCallStatic(EngineCalls.Name(nameof(KitImport)), EngineCalls.Name(method), bytes, secret);
            return KitSaveResult<T>.Of(result.Take<GodotObject>(), method, data => data.As<T>());
        }
    }
}
