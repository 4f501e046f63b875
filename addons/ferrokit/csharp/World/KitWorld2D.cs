#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitWorld2D
{
    private const string Owner = nameof(KitWorld2D);

    private uint _id;

    /// <summary>Adds an entity with copies of <paramref name="components"/>, among which a <see cref="KitPrefab"/> stands for its own.</summary>
    /// <remarks>A <see cref="KitTransform2D"/> among them gives the rotation and scale, and its position is added to <paramref name="position"/>.</remarks>
    public KitEntity Spawn(ReadOnlySpan<IKitTemplate> components, Vector2 position = default)
    {
        uint world = Id();
        Span<ulong> ids = IdsOf(components, stackalloc ulong[16]);
        Table.Spawn(world, in MemoryMarshal.GetReference(ids), ids.Length, in position, out Handle entity).OrThrow(Owner);
        KeepAlive(components);
        return Entities.Get(entity);
    }

    /// <summary>Adds an entity at each of <paramref name="positions"/>, many times faster than <see cref="Spawn"/> in a loop.</summary>
    /// <returns>A query of just these entities, for setting a field of each at once.</returns>
    public KitQuery SpawnBatch(ReadOnlySpan<IKitTemplate> components, ReadOnlySpan<Vector2> positions)
    {
        uint world = Id();
        Span<ulong> ids = IdsOf(components, stackalloc ulong[16]);
        Table.SpawnBatch(world, in MemoryMarshal.GetReference(ids), ids.Length, in MemoryMarshal.GetReference(positions), positions.Length, out Cell query)
            .OrThrow(Owner);
        KeepAlive(components);
        return KitQuery.Of(query.TakeObject()!);
    }

    /// <summary>The entity with this UUID, or null.</summary>
    public KitEntity? FindByUuid(Guid uuid)
    {
        Span<byte> bytes = stackalloc byte[16];
        uuid.TryWriteBytes(bytes, bigEndian: true, out _);
        Table.FindByUuid(Id(), in bytes[0], bytes.Length, out Handle entity).OrThrow(Owner);
        return Entities.Find(entity);
    }

    /// <inheritdoc cref="FindByUuid(Guid)"/>
    public KitEntity? FindByUuid(string uuid) => Guid.TryParse(uuid, out Guid parsed) ? FindByUuid(parsed) : null;

    /// <summary>The oldest entity with this name, or null.</summary>
    public KitEntity? FindByName(string name)
    {
        Table.FindByName(Id(), Cell.Of(name), out Handle entity).OrThrow(Owner);
        return Entities.Find(entity);
    }

    /// <summary>The entities that have a component of each type. The query stays up to date, so keep it.</summary>
    public KitQuery Query(params KitComponentType[] types)
    {
        uint world = Id();
        Span<ulong> keys = Array.ConvertAll(types, type => type.Key);
        Table.NewQuery(world, in MemoryMarshal.GetReference(keys), keys.Length, out Cell query).OrThrow(Owner);
        return KitQuery.Of(query.TakeObject()!);
    }

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T>() where T : class => Query(typeof(T));

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T1, T2>() where T1 : class where T2 : class => Query(typeof(T1), typeof(T2));

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T1, T2, T3>() where T1 : class where T2 : class where T3 : class => Query(typeof(T1), typeof(T2), typeof(T3));

    /// <summary>Writes what <see cref="ToData"/> gives to a <c>.yaml</c>, <c>.yml</c> or <c>.json</c> file. If that fails, an earlier file stays whole.</summary>
    public KitSaveResult SaveScene(string path) => Made(Live().Invoke("save_scene", path), KitSaveResult.Of).Watched();

    private static Span<ulong> IdsOf(ReadOnlySpan<IKitTemplate> components, Span<ulong> room, [CallerMemberName] string member = "")
    {
        Span<ulong> ids = components.Length <= room.Length ? room[..components.Length] : new ulong[components.Length];
        for (int i = 0; i < ids.Length; i++)
        {
            ids[i] = ComponentObjects.TemplateOf(components[i], Owner, member).GetInstanceId();
        }
        return ids;
    }

    /// <summary>The library has only their instance ids.</summary>
    private static void KeepAlive(ReadOnlySpan<IKitTemplate> components)
    {
        foreach (IKitTemplate component in components)
        {
            GC.KeepAlive(component);
        }
    }

    /// <summary>What the table knows it by.</summary>
    private uint Id([CallerMemberName] string member = "")
    {
        GodotObject native = Live(member);
        if (_id == 0)
        {
            Table.OpenWorld(native.GetInstanceId(), out _id).OrThrow(Owner, member);
        }
        return _id;
    }
}
