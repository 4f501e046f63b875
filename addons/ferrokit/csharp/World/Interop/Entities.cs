#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Keeps the C# object of each entity, so that asking for it again allocates nothing.</summary>
internal static class Entities
{
    /// <summary>By world and slot. A dead entity stays until another takes its slot.</summary>
    private static readonly Dictionary<uint, KitEntity?[]> Slots = [];

    /// <summary>The entity that a handle belongs to, if it belongs to one.</summary>
    public static KitEntity? Find(in Handle handle) => handle.IsInWorld ? Get(handle) : null;

    public static KitEntity Get(in Handle handle)
    {
        MainThread.Require(nameof(KitEntity));
        KitEntity?[] slots = Slots.GetValueOrDefault(handle.World, []);
        if (handle.Slot < slots.Length && slots[handle.Slot] is { } known && known.Handle.Entity == handle.Entity)
        {
            return known;
        }
        Handle owner = handle.Owner;
        Guid uuid = UuidOf(owner);
        if (uuid == Guid.Empty)
        {
            // It must not push a living entity out of its slot.
            return new KitEntity(owner, uuid);
        }
        if (slots.Length == 0)
        {
            ForgetFreedWorlds();
        }
        if (handle.Slot >= slots.Length)
        {
            Array.Resize(ref slots, (int)handle.Slot * 2 + 16);
            Slots[handle.World] = slots;
        }
        return slots[handle.Slot] = new KitEntity(owner, uuid);
    }

    /// <summary>Empty for an entity that is gone.</summary>
    public static Guid UuidOf(in Handle entity)
    {
        Span<byte> uuid = stackalloc byte[16];
        return Table.GetUuid(in entity, ref uuid[0], uuid.Length) == 0 ? new Guid(uuid, bigEndian: true) : Guid.Empty;
    }

    /// <summary>The node of a handle's world.</summary>
    public static KitWorld2D WorldOf(in Handle handle, string owner)
    {
        Table.WorldNode(handle.World, out ulong node).OrThrow(owner, "World");
        return KitWorld2D.Of(GodotObject.InstanceFromId(node)!);
    }

    private static void ForgetFreedWorlds()
    {
        foreach (uint world in Slots.Keys)
        {
            if (Table.WorldNode(world, out _) != 0)
            {
                Slots.Remove(world);
            }
        }
    }
}
