#nullable enable
using System;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>Refers to an entity from a field of a <see cref="KitDataAttribute">[KitData]</see> struct. The default refers to none.</summary>
/// <remarks>A <see cref="KitEntity"/> converts to it. It never comes to mean another entity, and snapshots and scene files keep it.</remarks>
[StructLayout(LayoutKind.Sequential, Size = 16)]
public readonly record struct KitEntityRef
{
    // The library lays an entity out in this way.
    private readonly ulong _serial;
    private readonly uint _slot;

    private KitEntityRef(in Handle handle) => (_serial, _slot) = (handle.Entity, handle.Slot);

    /// <summary>The entity, or null if there is none or it is no longer alive.</summary>
    /// <remarks>If a restore has put it into several worlds, this is the one in the world of the running <c>ForEach</c>. Elsewhere, use <see cref="In"/>.</remarks>
    public KitEntity? Entity => Find(0);

    /// <summary>Refers to <paramref name="entity"/>, or to none for null.</summary>
    public static implicit operator KitEntityRef(KitEntity? entity) => new(entity?.Handle ?? default);

    /// <summary>Like <see cref="Entity"/>, but looks only in <paramref name="world"/>.</summary>
    public KitEntity? In(KitWorld2D world) => Find((world ?? throw new ArgumentNullException(nameof(world))).Id());

    /// <inheritdoc/>
    public override string ToString() => $"{nameof(KitEntityRef)} {_serial}";

    internal Handle HandleIn(uint world) => new() { World = world, Slot = _slot, Entity = _serial, Component = _serial };

    internal KitEntity? Find(uint world)
    {
        if (_serial == 0)
        {
            return null;
        }
        Table.FindEntity(HandleIn(world), out Handle living).OrThrow(nameof(KitEntityRef), nameof(Entity));
        return Entities.Find(living);
    }
}
