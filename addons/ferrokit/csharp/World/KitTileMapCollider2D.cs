#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Makes the tiles of its parent, a <see cref="TileMapLayer"/>, solid in a <see cref="KitWorld2D"/>.</summary>
/// <remarks>Its world is the nearest one above it, or else the only one in the tree.</remarks>
public sealed class KitTileMapCollider2D : KitNode
{
    private KitTileMapCollider2D(GodotObject native) : base(native) { }

    /// <summary>Looks for changed cells before each step. For a large layer, turn it off and call <see cref="Update"/> after edits.</summary>
    public bool FollowEdits { get => Live().Read("follow_edits").AsBool(); set => Live().Write("follow_edits", value); }

    /// <summary>The entity with the colliders, which has a <see cref="KitTileMapBody2D"/>. Null outside the tree, and from a despawn until the next step.</summary>
    public KitEntity? Entity => Live().Read("entity").Take<GodotObject>() is { } entity ? KitEntity.From(entity) : null;

    /// <summary>Makes one as a child of <paramref name="layer"/>.</summary>
    public static KitTileMapCollider2D Create(TileMapLayer layer) => From(NewChild<KitTileMapCollider2D>(layer));

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitTileMapCollider2D From(Node node) => Cast(node, static native => new KitTileMapCollider2D(native));

    /// <summary>Takes over the layer's cells and place at once, so that casts see an edit before the next step.</summary>
    public void Update() => Live().Invoke("update");
}
