#nullable enable
using Godot;
using Godot.Collections;

namespace Ferrokit;

public sealed partial class KitSaves
{
    /// <summary>
    /// Puts a level back as <c>Capture</c> found it, or changes nothing. The result's data lists the
    /// saved nodes and properties that the level no longer has a place for. Do not call it in a physics callback.
    /// </summary>
    public KitSaveResult<string[]> Restore(Node root, Dictionary data) =>
        KitSaveResult<string[]>.Of(Live().Invoke("restore", Existing(root), data).Take<GodotObject>() ?? throw Refused(), "", skipped => skipped.Take<string[]>());
}
