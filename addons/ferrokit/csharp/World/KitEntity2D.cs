#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>Which of a <see cref="KitEntity2D"/> and its entity follows the other.</summary>
public enum EntitySyncMode
{
    /// <summary>The node and its children, such as a camera, follow the entity. Moving the node by hand teleports the entity.</summary>
    NodeFollowsEntity,

    /// <summary>The entity follows the node. Give it a kinematic <see cref="KitRigidBody2D"/> if it should push bodies.</summary>
    EntityFollowsNode,
}

/// <summary>Places an entity in a scene, and ties it to a node.</summary>
/// <remarks>
/// The entity exists while the node is in the tree and not idle in a pool. Its world is the nearest one above it, or
/// else the only one in the tree. For a script on such a node, extend <see cref="Node2D"/> and call <c>From(this)</c>.
/// </remarks>
public sealed class KitEntity2D : KitNode
{
    private KitEntity2D(GodotObject native) : base(native) => Handshake.Require(nameof(KitEntity2D));

    /// <summary>Raised when the entity begins to touch something.</summary>
    public event Action<KitContact2D> CollisionStarted
    {
        add => Subscribe(EngineCalls.Name("collision_started"), value, KitWorld2D.Listener(value));
        remove => Unsubscribe(EngineCalls.Name("collision_started"), value);
    }

    /// <summary>Raised when such a contact is over.</summary>
    public event Action<KitContact2D> CollisionEnded
    {
        add => Subscribe(EngineCalls.Name("collision_ended"), value, KitWorld2D.Listener(value));
        remove => Unsubscribe(EngineCalls.Name("collision_ended"), value);
    }

    /// <summary>Raised when the entity was despawned by anything but the node's own leaving.</summary>
    public event Action Despawned
    {
        add => Subscribe(EngineCalls.Name("despawned"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("despawned"), value);
    }

    /// <inheritdoc cref="KitNode.Node"/>
    public new Node2D Node => (Node2D)Native;

    /// <summary>The components that the entity starts from. A change counts from the node's next entity.</summary>
    public KitPrefab? Prefab
    {
        get => Live().Read("prefab").Take<Resource>() is { } prefab ? KitPrefab.From(prefab) : null;
        set => Live().Write("prefab", value);
    }

    /// <summary>More templates. One replaces the prefab's of its type; colliders and joints are added.</summary>
    public IReadOnlyList<IKitComponent> Components
    {
        get => ComponentObjects.FromArray(Live().Read("components"));
        set => Live().Write("components", ComponentObjects.ToArray(value, nameof(KitEntity2D)));
    }

    /// <summary>Which of the two follows the other.</summary>
    public EntitySyncMode SyncMode { get => (EntitySyncMode)Live().Read("sync_mode").AsInt32(); set => Live().Write("sync_mode", (int)value); }

    /// <summary>Whether the node is freed, or released to its pool, when its entity is despawned.</summary>
    public bool FreeOnDespawn { get => Live().Read("free_on_despawn").AsBool(); set => Live().Write("free_on_despawn", value); }

    /// <summary>Its entity, which has the node's name. Null outside the tree and after a despawn.</summary>
    public KitEntity? Entity => Live().Read("entity").Take<GodotObject>() is { } entity ? KitEntity.From(entity) : null;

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

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitEntity2D From(Node node) => Cast(node, static native => new KitEntity2D(native));
}
