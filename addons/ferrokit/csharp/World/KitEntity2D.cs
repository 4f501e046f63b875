#nullable enable
using System.Collections.Generic;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitEntity2D
{
    /// <summary>More templates. One replaces the prefab's of its type; colliders and joints are added.</summary>
    public IReadOnlyList<IKitComponent> Components
    {
        get => ComponentObjects.FromArray(Live().Read("components"));
        set => Live().Write("components", ComponentObjects.ToArray(value, nameof(KitEntity2D)));
    }

    /// <summary>Makes one as a child of <paramref name="parent"/>, which spawns its entity at once if that is in the tree.</summary>
    public static KitEntity2D Create(Node parent, IReadOnlyList<IKitComponent> components, Vector2 position = default, KitPrefab? prefab = null)
    {
        Handshake.Require(nameof(KitEntity2D));
        var templates = ComponentObjects.ToArray(components, nameof(KitEntity2D));
        return From(NewChild<KitEntity2D>(parent, node =>
        {
            node.Write("components", templates);
            node.Write("prefab", prefab);
            node.Write("position", position);
        }));
    }
}
