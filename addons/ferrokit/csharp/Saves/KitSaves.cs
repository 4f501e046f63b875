#nullable enable
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>
/// Holds the default subsystem and named ones, and saves whole levels. <see cref="Saves"/> is the one
/// that lasts for the whole game.
/// </summary>
public sealed class KitSaves : KitNode
{
    internal KitSaves(GodotObject native) : base(native) { }

    /// <summary>The subsystem behind <c>Saves.Save</c> and the rest. Unless you set it, it is made from the Project Settings.</summary>
    public KitSaveSubsystem DefaultSubsystem
    {
        get => Made(Live().Read("default_subsystem"), KitSaveSubsystem.Adopt);
        set => Live().Write("default_subsystem", value);
    }

    /// <summary>Whether any subsystem is still working in the background, as for a "saving" icon.</summary>
    public bool IsBusy => Live().Invoke("is_busy").AsBool();

    /// <summary>Makes one as a child of <paramref name="parent"/>.</summary>
    public static KitSaves Create(Node parent) => new(NewChild<KitSaves>(parent));

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitSaves From(Node node) => Cast(node, native => new KitSaves(native));

    /// <summary>The subsystem that <c>AddSubsystem</c> or the Project Settings gave this name.</summary>
    public KitSaveSubsystem GetSubsystem(StringName name) => Made(Live().Invoke("get_subsystem", name), KitSaveSubsystem.Adopt);

    /// <summary>Makes a subsystem available under a name, in place of any other of that name.</summary>
    public void AddSubsystem(StringName name, KitSaveSubsystem subsystem) => Live().Invoke("add_subsystem", name, subsystem);

    /// <summary>Gives, as data to save, the state of the nodes in a level that have a <see cref="KitPersist"/> child.</summary>
    public Dictionary Capture(Node root) => Live().Invoke("capture", Existing(root)).Take<Dictionary>();

    /// <summary>
    /// Puts a level back as <c>Capture</c> found it, or changes nothing. The result's data lists the
    /// saved nodes that the level no longer has a place for. Do not call it in a physics callback.
    /// </summary>
    public KitSaveResult<string[]> Restore(Node root, Dictionary data) =>
        KitSaveResult<string[]>.Of(Live().Invoke("restore", Existing(root), data).Take<GodotObject>() ?? throw Refused(), "", skipped => skipped.Take<string[]>());
}
