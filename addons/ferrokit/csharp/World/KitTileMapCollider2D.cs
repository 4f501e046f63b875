#nullable enable
using Godot;

namespace Ferrokit;

public sealed partial class KitTileMapCollider2D
{
    /// <summary>Makes one as a child of <paramref name="layer"/>.</summary>
    public static KitTileMapCollider2D Create(TileMapLayer layer) => From(NewChild<KitTileMapCollider2D>(layer));
}
