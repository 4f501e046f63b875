#nullable enable
using System;
using System.Reflection;
using Godot;

namespace Ferrokit;

public sealed partial class KitSaveSubsystem
{
    /// <summary>Lets saves hold instances of a script class that extends <see cref="RefCounted"/>. Of a C# script, they hold the exported members.</summary>
    public void RegisterClass(Script script, string name = "") => Live().Invoke("register_class", Existing(script), name);

    /// <summary>
    /// Lets saves hold instances of your own <see cref="Resource"/> or <see cref="RefCounted"/> class, with all their
    /// members. A plain C# type needs it only to be in a member of type <c>object</c>, with its subclasses. It also
    /// sets the name that saves have for the type. Earlier names still load.
    /// </summary>
    public void RegisterClass<T>(string name = "")
    {
        GodotObject native = Live();
        if (typeof(T).IsAssignableTo(typeof(GodotObject)))
        {
            var (script, codec) = (ScriptOf<T>(nameof(RegisterClass)), _codec);
            native.Invoke("register_class", script, name.Length > 0 ? name : typeof(T).Name);
            if (codec.HasUnexported(typeof(T)))
            {
                native.Invoke("_register_members", script, Callable.From((GodotObject owner) => codec.EncodeUnexported(owner)), Callable.From((GodotObject owner, Variant data) => codec.DecodeUnexported(owner, data)));
            }
        }
        else if (_codec.Register(typeof(T), name) is { } cause)
        {
            throw new KitException(NameOf(nameof(RegisterClass)), cause, "Pass a name of its own, made of letters and digits");
        }
    }

    /// <summary>
    /// Lets saves hold instances of one of Godot's classes, and of those that extend it. Input events,
    /// <see cref="Image"/> and <see cref="RandomNumberGenerator"/> need no registration.
    /// </summary>
    public void RegisterType<T, TData>(Func<T, TData> toData, Func<TData, T> fromData) where T : RefCounted
    {
        ArgumentNullException.ThrowIfNull(toData);
        ArgumentNullException.ThrowIfNull(fromData);
        var (name, codec) = (typeof(T).GetCustomAttribute<GodotClassNameAttribute>(inherit: false)?.Name ?? typeof(T).Name, _codec);
        Live().Invoke("register_type", name, Callable.From((GodotObject value) => codec.Encode(toData((T)value), null)), Callable.From((Variant data) => (GodotObject)fromData(codec.Decode<TData>(data, null)!)));
    }

    /// <summary>Leaves variables of a script, and of those that extend it, out of saves. They load with their defaults.</summary>
    public void SkipFields(Script script, params string[] names) => Live().Invoke("skip_fields", Existing(script), names);

    /// <summary>Leaves exported members of your <see cref="Resource"/> class out of saves. Mark any other member with <c>[JsonIgnore]</c>.</summary>
    public void SkipFields<T>(params string[] names) where T : RefCounted => SkipFields(ScriptOf<T>(nameof(SkipFields)), names);

    /// <summary>Makes the variable that saves call <paramref name="oldName"/> load into the one called <paramref name="newName"/>.</summary>
    public void RenameField(Script script, string oldName, string newName) => Live().Invoke("rename_field", Existing(script), oldName, newName);

    /// <summary>Makes the member that saves call <paramref name="oldName"/> load into the one called <paramref name="newName"/>, in a plain C# type or a script class.</summary>
    public void RenameField<T>(string oldName, string newName)
    {
        Live();
        if (typeof(T).IsAssignableTo(typeof(GodotObject)))
        {
            RenameField(ScriptOf<T>(nameof(RenameField)), oldName, newName);
        }
        _codec.Patches.Rename(typeof(T), oldName, newName);
    }

    /// <summary>
    /// Sets the function that gets a <see cref="KitMissing"/> for each resource or class in a save that the game no
    /// longer has. It can remove or replace it, before a migration or the load needs its type.
    /// </summary>
    public void OnMissing(Action<KitMissing> handler)
    {
        ArgumentNullException.ThrowIfNull(handler);
        SaveCodec codec = _codec;
        Live().Invoke("on_missing", Callable.From((GodotObject missing) => handler(KitMissing.Of(missing).With(codec))));
        codec.Patches.OnMissing = handler;
    }

    /// <summary>
    /// Adds a way to read the files that your game wrote before it used Ferrokit. The importer takes the bytes of
    /// such a file, and returns its data, or null if the file is of another kind. It can be one of the methods of
    /// <see cref="KitImport"/>. The data loads as version 0, and the next save keeps the file aside.
    /// </summary>
    public void AddImporter<T>(Func<byte[], T> importer)
    {
        ArgumentNullException.ThrowIfNull(importer);
        SaveCodec codec = _codec;
        Live().Invoke("add_importer", Callable.From((byte[] bytes) => importer(bytes) switch
        {
            KitSaveResult<Variant> result => result.Data,
            var data => codec.Encode(data, null),
        }));
    }

    private Script ScriptOf<T>(string member) => typeof(T).GetCustomAttribute<ScriptPathAttribute>(inherit: false) is { } script
        ? GD.Load<Script>(script.Path)
        : throw new KitException(NameOf(member), $"{typeof(T).Name} has no script", "Put your class into a file of its own name. One of Godot's classes goes to RegisterType");
}
