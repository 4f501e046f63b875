#nullable enable
using System.Runtime.CompilerServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

public sealed partial class KitWorld2D
{
    /// <summary>Copies the world's state, to go back to with <see cref="Restore"/>.</summary>
    public KitSnapshot Snapshot() => Made(Live().Invoke("snapshot"), KitSnapshot.Adopt);

    /// <summary>Goes back to a snapshot, and tells whether it did. The same inputs then give the same results.</summary>
    /// <remarks>
    /// The entities and components that the snapshot holds work again, and all others are gone. No callback
    /// runs and no event is raised. It cannot be called from inside a callback.
    /// </remarks>
    public bool Restore(KitSnapshot snapshot) => Live().Invoke("restore", Existing(snapshot?.Native, nameof(snapshot))).AsBool();

    /// <summary>A number that is the same for two worlds in the same state. It covers names, components and exported members, but no UUID or resource.</summary>
    public long Checksum() => Live().Invoke("checksum").AsInt64();

    /// <summary>The world's settings and entities, for a save slot. Unlike a snapshot, later versions of the game and of Ferrokit can read it.</summary>
    public Dictionary ToData() => Live().Invoke("to_data").Take<Dictionary>();

    /// <summary>Replaces the entities with those that <see cref="ToData"/> gave. After a failure the world is as it was.</summary>
    public KitSaveResult FromData(Dictionary data) => Outcome(Live().Invoke("from_data", data));

    /// <summary>Writes what <see cref="ToData"/> gives to a <c>.yaml</c>, <c>.yml</c> or <c>.json</c> file. If that fails, an earlier file stays whole.</summary>
    public KitSaveResult SaveScene(string path) => Outcome(Live().Invoke("save_scene", path)).Watched();

    /// <summary>Like <see cref="FromData"/>, for a scene file. A failure's message names the line and the entity.</summary>
    public KitSaveResult LoadScene(string path) => Outcome(Live().Invoke("load_scene", path));

    private KitSaveResult Outcome(Variant result, [CallerMemberName] string member = "") =>
        KitSaveResult.Of(result.Take<GodotObject>() ?? throw Refused(member));
}
