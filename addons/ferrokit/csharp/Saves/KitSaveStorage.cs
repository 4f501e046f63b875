#nullable enable
using System.Collections.Generic;
using Godot;

namespace Ferrokit;

/// <summary>Holds a subsystem's files somewhere else than in a folder, as for cloud and console saves.</summary>
/// <remarks>
/// The methods are called one at a time, but on any thread, and must block until they are done. They cannot use
/// nodes or other saves. When one throws, the exception is printed and the call fails.
/// </remarks>
public abstract class KitSaveStorage : KitObject
{
    /// <summary>Makes a storage whose methods are written in C#.</summary>
    protected KitSaveStorage() : base(new StorageResource()) => ((StorageResource)Native).Storage = this;

    private KitSaveStorage(GodotObject native) : base(native) { }

    /// <summary>Wraps a storage that was made in the inspector, in GDScript or in Rust.</summary>
    public static KitSaveStorage From(Resource storage) => Wrap<KitSaveStorage>(storage, native => new Foreign(native));

    /// <summary>Gives the contents of a file that <see cref="List"/> has named, or null after a failure.</summary>
    protected abstract byte[]? Read(string name);

    /// <summary>Creates or replaces a file, and tells whether it is now stored. It need not be atomic.</summary>
    protected abstract bool Write(string name, byte[] bytes);

    /// <summary>Removes a file, and tells whether it is now gone.</summary>
    protected abstract bool Delete(string name);

    /// <summary>Gives the names of all files, as they were written, or null after a failure.</summary>
    protected abstract IEnumerable<string>? List();

    internal static KitSaveStorage Of(GodotObject native) => From((Resource)native);

    internal byte[]? CallRead(string name) => Read(name);

    internal bool CallWrite(string name, byte[] bytes) => Write(name, bytes);

    internal bool CallDelete(string name) => Delete(name);

    internal IEnumerable<string>? CallList() => List();

    /// <summary>The engine calls the resource's own methods, and never these.</summary>
    private sealed class Foreign(GodotObject native) : KitSaveStorage(native)
    {
        protected override byte[]? Read(string name) => null;

        protected override bool Write(string name, byte[] bytes) => false;

        protected override bool Delete(string name) => false;

        protected override IEnumerable<string>? List() => null;
    }
}
