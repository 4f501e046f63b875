#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitQuery
{
    /// <summary>A new query that also leaves out the entities with any of <paramref name="types"/>.</summary>
    public KitQuery Without(params KitComponentType[] types)
    {
        Span<ulong> keys = Array.ConvertAll(types, type => type.Key);
        Check(Table.QueryWithout(Id, in MemoryMarshal.GetReference(keys), keys.Length, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>A query that also leaves out the entities with a <typeparamref name="T"/>.</summary>
    public KitQuery Without<T>()
    {
        MainThread.Require($"{Owner}.{nameof(Without)}");
        return _narrowed is null ? Without(typeof(T)) : _narrowed.GetValueOrDefault(typeof(T)) ?? (_narrowed[typeof(T)] = Without(typeof(T)).Share());
    }

    /// <summary>A new query of those of its entities that have at least one of <paramref name="types"/>.</summary>
    public KitQuery WithAny(params KitComponentType[] types)
    {
        Span<ulong> keys = Array.ConvertAll(types, type => type.Key);
        Check(Table.QueryWithAny(Id, in MemoryMarshal.GetReference(keys), keys.Length, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>A new query of those of its entities that have the component of <paramref name="field"/>, and in which that compares so with <paramref name="value"/>.</summary>
    /// <remarks>The field is tested on each use of the query. If it must be equal to an entity, an index finds the matches with no look at the others.</remarks>
    /// <exception cref="KitException">The comparison asks which is greater, and the field is no number.</exception>
    public KitQuery Where<T>(KitField<T> field, T value, QueryComparison comparison = QueryComparison.Equal) where T : unmanaged
    {
        Span<byte> bytes = DataStruct.BytesOf(ref value);
        Check(Table.QueryWhere(Id, field.Column, in bytes[0], bytes.Length, (uint)comparison, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>Like <see cref="Where{T}"/>, for a field of any component by its name. A refusal is printed, and gives a query with no rows.</summary>
    public KitQuery Where(KitComponentType type, string field, Variant value, QueryComparison comparison = QueryComparison.Equal) =>
        Made(Live().Invoke("where", type.ToVariant(), type.FieldName(field), value.Copy(), (long)comparison), Of);

    /// <summary>A new query of those of its entities whose position is at most <paramref name="radius"/> from <paramref name="point"/>. They need no collider.</summary>
    public KitQuery Within(Vector2 point, double radius)
    {
        Check(Table.QueryWithin(Id, in point, radius, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>Like <see cref="Within"/>, for the positions that <see cref="Rect2.HasPoint"/> finds in <paramref name="rect"/>. Its size may be negative.</summary>
    public KitQuery WithinRect(Rect2 rect)
    {
        Check(Table.QueryWithinRect(Id, rect.Position, rect.End, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>The oldest entity that matches, or null.</summary>
    public KitEntity? First()
    {
        Check(Table.QueryFirst(Id, out Handle entity));
        return Interop.Entities.Find(entity);
    }

    /// <summary>The entity with the greatest number in <paramref name="field"/>, or null. Of several such, it is the oldest. Entities without the component are passed over.</summary>
    /// <exception cref="KitException">The field is no number.</exception>
    public KitEntity? MaxBy<T>(KitField<T> field) where T : unmanaged
    {
        Check(Table.QueryMaxBy(Id, field.Column, out Handle entity));
        return Interop.Entities.Find(entity);
    }

    /// <summary>Like <see cref="MaxBy{T}"/>, for the least number.</summary>
    public KitEntity? MinBy<T>(KitField<T> field) where T : unmanaged
    {
        Check(Table.QueryMinBy(Id, field.Column, out Handle entity));
        return Interop.Entities.Find(entity);
    }

    /// <summary>Like <see cref="MaxBy{T}"/>, for a field of any component by its name. A refusal is printed, and gives null.</summary>
    public KitEntity? MaxBy(KitComponentType type, string field) =>
        Live().Invoke("max_by", type.ToVariant(), type.FieldName(field)).TakeOrNull(KitEntity.Of);

    /// <summary>Like <see cref="MinBy{T}"/>, for a field of any component by its name. A refusal is printed, and gives null.</summary>
    public KitEntity? MinBy(KitComponentType type, string field) =>
        Live().Invoke("min_by", type.ToVariant(), type.FieldName(field)).TakeOrNull(KitEntity.Of);
}
