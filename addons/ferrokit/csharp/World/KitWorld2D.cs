#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitWorld2D
{
    private const string Owner = nameof(KitWorld2D);

    private readonly Dictionary<(Type, Type?, Type?), KitQuery> _shared = [];

    private uint _id;

    /// <summary>Adds an entity with copies of <paramref name="components"/>, among which a <see cref="KitPrefab"/> stands for its own.</summary>
    /// <remarks>A <see cref="KitTransform2D"/> among them gives the rotation and scale, and its position is added to <paramref name="position"/>.
    /// Inside a query's <c>ForEach</c>, the entity gets its components once the loop has ended.</remarks>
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

    /// <inheritdoc cref="Query{T1, T2, T3}"/>
    public KitQuery Query<T>() => Shared(typeof(T), null, null);

    /// <inheritdoc cref="Query{T1, T2, T3}"/>
    public KitQuery Query<T1, T2>() => Shared(typeof(T1), typeof(T2), null);

    /// <summary>The entities that have a component of each type. The query stays up to date.</summary>
    /// <remarks>With a <c>[KitData]</c> struct among the types, each call gives the same query, so a <c>ForEach</c> in each frame need not keep it.</remarks>
    public KitQuery Query<T1, T2, T3>() => Shared(typeof(T1), typeof(T2), typeof(T3));

    /// <summary>Writes what <see cref="ToData"/> gives to a <c>.yaml</c>, <c>.yml</c> or <c>.json</c> file. If that fails, an earlier file stays whole.</summary>
    public KitSaveResult SaveScene(string path) => Made(Live().Invoke("save_scene", path), KitSaveResult.Of).Watched();

    /// <summary>Like <see cref="FromData"/>, but builds the entities aside, for about <paramref name="budgetMsec"/> in each frame, and then swaps them in at once.</summary>
    /// <remarks>Until then the world plays on, and the data must stay as it is. It fails if the world is freed first, or if another load of it is started.</remarks>
    public async Task<KitSaveResult> FromDataAsync(Godot.Collections.Dictionary data, double budgetMsec = 2.0) =>
        KitSaveResult.Of((await KitTask.Listen(Made(Live().Invoke("from_data_async", data, budgetMsec), task => task))).AsGodotObject());

    /// <summary>Adds the entities that <see cref="KitQuery.ToData"/> or <see cref="ToData"/> gave, moved by <paramref name="offset"/>. After a failure the world is as it was.</summary>
    /// <remarks>They get new UUIDs, and the references among them follow. With <paramref name="keepUuids"/> they keep theirs, and it fails if one is in use.</remarks>
    /// <returns>A result whose data is a query of the new entities.</returns>
    public KitSaveResult<KitQuery> AddFromData(Godot.Collections.Dictionary data, Vector2 offset = default, bool keepUuids = false) =>
        Made(Live().Invoke("add_from_data", data, offset, keepUuids), Added);

    /// <summary>Like <see cref="AddFromData"/>, for a scene file, whose entities always get new UUIDs. Any mistake in it is a failure.</summary>
    public KitSaveResult<KitQuery> AddFromScene(string path, Vector2 offset = default) =>
        Made(Live().Invoke("add_from_scene", path, offset), Added);

    /// <summary>What the table knows it by.</summary>
    internal uint Id([CallerMemberName] string member = "")
    {
        GodotObject native = Live(member);
        if (_id == 0)
        {
            Table.OpenWorld(native.GetInstanceId(), out _id).OrThrow(Owner, member);
        }
        return _id;
    }

    private static KitSaveResult<KitQuery> Added(GodotObject result) => KitSaveResult<KitQuery>.Of(result, "data", data => data.TakeOrNull(KitQuery.Of));

    internal static Span<ulong> IdsOf(ReadOnlySpan<IKitTemplate> components, Span<ulong> room, [CallerMemberName] string member = "")
    {
        Span<ulong> ids = components.Length <= room.Length ? room[..components.Length] : new ulong[components.Length];
        for (int i = 0; i < ids.Length; i++)
        {
            ids[i] = ComponentObjects.TemplateOf(components[i], Owner, member).GetInstanceId();
        }
        return ids;
    }

    /// <summary>The library has only their instance ids.</summary>
    internal static void KeepAlive(ReadOnlySpan<IKitTemplate> components)
    {
        foreach (IKitTemplate component in components)
        {
            GC.KeepAlive(component);
        }
    }

    private KitQuery Shared(Type first, Type? second, Type? third)
    {
        Live(nameof(Query));
        if (_shared.TryGetValue((first, second, third), out KitQuery? query))
        {
            return query;
        }
        KitComponentType[] types = second is null ? [first] : third is null ? [first, second] : [first, second, third];
        query = Query(types);
        if (Array.Exists(types, type => type.IsStruct))
        {
            _shared[(first, second, third)] = query.Share();
        }
        return query;
    }
}
