#nullable enable
using System;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitEntity
{
    /// <summary>The entity that it is a child of, or null. Setting it keeps the entity's place in the world.</summary>
    /// <remarks>
    /// A child moves, turns and scales with its parent, unless it has a dynamic <see cref="KitRigidBody2D"/>. It is disabled
    /// and despawned with its parent. If it has no body of its own, its colliders belong to the nearest body above it.
    /// </remarks>
    public KitEntity? Parent
    {
        get
        {
            Table.GetParent(in Handle, out Handle parent).OrThrow(Owner);
            return Entities.Find(parent);
        }
        set
        {
            Handle parent = value?.Handle ?? default;
            if (value is not null && !parent.IsInWorld)
            {
                throw new KitException($"{Owner}.Parent", "the parent is no longer alive", "Check it with IsAlive");
            }
            Table.SetParent(in Handle, in parent).OrThrow(Owner);
        }
    }

    /// <summary>While it is off, the entity and all below it keep their state, but do not move, collide, show, run or match queries.</summary>
    /// <remarks>Their contacts end, and their joints hold nothing. It takes effect at once, also inside a query's <c>ForEach</c>.</remarks>
    public bool Enabled
    {
        get
        {
            Table.GetEnabled(in Handle, out uint enabled).OrThrow(Owner);
            return enabled != 0;
        }
        set => Table.SetEnabled(in Handle, value ? 1u : 0u).OrThrow(Owner);
    }

    /// <summary>Like <see cref="KitWorld2D.Spawn"/>, for a child of this entity.</summary>
    /// <remarks><paramref name="offset"/> and a <see cref="KitTransform2D"/> among the components are relative to this entity.</remarks>
    public KitEntity SpawnChild(ReadOnlySpan<IKitTemplate> components, Vector2 offset = default)
    {
        Span<ulong> ids = KitWorld2D.IdsOf(components, stackalloc ulong[16]);
        Table.SpawnChild(in Handle, in MemoryMarshal.GetReference(ids), ids.Length, in offset, out Handle child).OrThrow(Owner);
        KitWorld2D.KeepAlive(components);
        return Entities.Get(child);
    }

    /// <summary>Makes it a child of <paramref name="parent"/>, and has it jump to <paramref name="offset"/> there. It keeps its local rotation and scale.</summary>
    public void AttachTo(KitEntity parent, Vector2 offset = default)
    {
        ArgumentNullException.ThrowIfNull(parent);
        Table.AttachTo(in Handle, in parent.Handle, in offset).OrThrow(Owner);
    }
}
