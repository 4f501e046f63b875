#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitWorld2D
{
    /// <summary>The mask that holds every layer.</summary>
    public const uint AllLayers = uint.MaxValue;

    /// <summary>The first collider or hit circle on a line, or null. A ray that starts inside a shape does not hit that shape.</summary>
    /// <remarks>
    /// Like every cast, it sees what is in a layer of <paramref name="mask"/> and is not in <paramref name="exclude"/>,
    /// as soon as that is spawned or moved, and sensors only with <paramref name="sensors"/>.
    /// </remarks>
    public KitHit2D? Raycast(Vector2 from, Vector2 to, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false) =>
        Cast(NewSearch(from, mask, sensors) with { To = to }, null, exclude);

    /// <summary>Everything on a line, nearest first. Each collider is hit once, where the ray enters it.</summary>
    public KitHit2D[] RaycastHits(Vector2 from, Vector2 to, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false)
    {
        Span<Handle> handles = HandlesOf(exclude, stackalloc Handle[8]);
        Search search = NewSearch(from, mask, sensors) with { To = to };
        Span<Hit> room = stackalloc Hit[32];
        while (true)
        {
            Table.RaycastHits(in search, in MemoryMarshal.GetReference(handles), handles.Length, ref room[0], room.Length, out uint total).OrThrow(Owner);
            if (total <= room.Length)
            {
                KitHit2D[] hits = total == 0 ? [] : new KitHit2D[total];
                for (int i = 0; i < hits.Length; i++)
                {
                    hits[i] = new KitHit2D(room[i]);
                }
                return hits;
            }
            room = new Hit[total];
        }
    }

    /// <summary>What <see cref="Raycast"/> returns for each pair of a start and an end.</summary>
    /// <exception cref="ArgumentException">There are not as many ends as starts.</exception>
    public KitHit2D?[] RaycastBatch(ReadOnlySpan<Vector2> froms, ReadOnlySpan<Vector2> tos, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false)
    {
        if (froms.Length != tos.Length)
        {
            throw new ArgumentException($"There are {tos.Length} ends for {froms.Length} starts. Pass one for each.", nameof(tos));
        }
        var hits = new KitHit2D?[froms.Length];
        for (int i = 0; i < hits.Length; i++)
        {
            hits[i] = Cast(NewSearch(froms[i], mask, sensors) with { To = tos[i] }, null, exclude);
        }
        return hits;
    }

    /// <summary>The first thing that <paramref name="collider"/> meets on the way, or null. What it overlaps at the start is hit at fraction 0.</summary>
    public KitHit2D? CastShape(KitCollider2D collider, Vector2 from, Vector2 to, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false) =>
        Cast(NewSearch(from, mask, sensors) with { To = to }, ComponentObjects.TemplateOf(collider, Owner), exclude);

    /// <summary>The entities that <paramref name="collider"/> overlaps at <paramref name="position"/>, in spawn order.</summary>
    public KitEntity[] OverlapShape(KitCollider2D collider, Vector2 position, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false) =>
        Overlap(NewSearch(position, mask, sensors), ComponentObjects.TemplateOf(collider, Owner), exclude);

    /// <summary>The entities that cover <paramref name="point"/>, in spawn order.</summary>
    public KitEntity[] OverlapPoint(Vector2 point, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false) =>
        Overlap(NewSearch(point, mask, sensors), null, exclude);

    /// <summary>The entity whose collider or <see cref="KitMotion2D"/> is closest to <paramref name="point"/> and within <paramref name="radius"/>, or null.</summary>
    public KitEntity? Nearest(Vector2 point, float radius, uint mask = AllLayers, ReadOnlySpan<KitEntity> exclude = default, bool sensors = false)
    {
        Span<Handle> handles = HandlesOf(exclude, stackalloc Handle[8]);
        Table.Nearest(NewSearch(point, mask, sensors) with { Radius = radius }, in MemoryMarshal.GetReference(handles), handles.Length, out Handle entity)
            .OrThrow(Owner);
        return Entities.Find(entity);
    }

    private static KitHit2D? Cast(Search search, Resource? shape, ReadOnlySpan<KitEntity> exclude, [CallerMemberName] string member = "")
    {
        Span<Handle> handles = HandlesOf(exclude, stackalloc Handle[8]);
        search.Shape = shape?.GetInstanceId() ?? 0;
        Table.Cast(in search, in MemoryMarshal.GetReference(handles), handles.Length, out Hit hit).OrThrow(Owner, member);
        GC.KeepAlive(shape);
        return hit.Collider.IsInWorld ? new KitHit2D(hit) : null;
    }

    private static KitEntity[] Overlap(Search search, Resource? shape, ReadOnlySpan<KitEntity> exclude, [CallerMemberName] string member = "")
    {
        Span<Handle> handles = HandlesOf(exclude, stackalloc Handle[8]);
        search.Shape = shape?.GetInstanceId() ?? 0;
        Table.Overlap(in search, in MemoryMarshal.GetReference(handles), handles.Length, out Cell list).OrThrow(Owner, member);
        GC.KeepAlive(shape);
        ulong[] slotsAndSerials = list.TakeList<ulong>();
        KitEntity[] entities = slotsAndSerials.Length == 0 ? [] : new KitEntity[slotsAndSerials.Length / 2];
        for (int i = 0; i < entities.Length; i++)
        {
            entities[i] = Entities.Get(new Handle { World = search.World, Slot = (uint)slotsAndSerials[2 * i], Entity = slotsAndSerials[2 * i + 1] });
        }
        return entities;
    }

    private static Span<Handle> HandlesOf(ReadOnlySpan<KitEntity> entities, Span<Handle> room)
    {
        Span<Handle> handles = entities.Length <= room.Length ? room[..entities.Length] : new Handle[entities.Length];
        for (int i = 0; i < handles.Length; i++)
        {
            handles[i] = entities[i]?.Handle ?? default;
        }
        return handles;
    }

    private Search NewSearch(Vector2 from, uint mask, bool sensors, [CallerMemberName] string member = "") =>
        new() { World = Id(member), From = from, Mask = mask, Sensors = sensors ? 1u : 0u };
}
