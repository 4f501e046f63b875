#nullable enable
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Ferrokit;

using Interop;

public sealed partial class KitQuery : IEnumerable<KitEntity>
{
    private const string Owner = nameof(KitQuery);

    private ulong _id;

    /// <summary>By field.</summary>
    private Dictionary<object, Array>? _buffers;

    /// <summary>How many entities match.</summary>
    public int Count
    {
        get
        {
            Check(Table.QueryCount(Id, out uint rows));
            return (int)rows;
        }
    }

    private ulong Id => _id != 0 ? _id : _id = Native.GetInstanceId();

    /// <summary>A new query that also leaves out the entities with any of <paramref name="types"/>.</summary>
    public KitQuery Without(params KitComponentType[] types)
    {
        Span<ulong> keys = Array.ConvertAll(types, type => type.Key);
        Check(Table.QueryWithout(Id, in MemoryMarshal.GetReference(keys), keys.Length, out Cell query));
        return Of(query.TakeObject()!);
    }

    /// <summary>A new query that also leaves out the entities with a <typeparamref name="T"/>.</summary>
    public KitQuery Without<T>() where T : class => Without(typeof(T));

    /// <summary>The entities that match now, one for each row. Spawning or despawning does not change the array.</summary>
    public KitEntity[] Entities()
    {
        var handles = new Handle[Count];
        ReadRows(handles);
        return Array.ConvertAll(handles, handle => Interop.Entities.Get(handle));
    }

    /// <summary>One field of every row. The span is the query's own, and lasts until this field is read again.</summary>
    public Span<T> Read<T>(KitField<T> field) where T : unmanaged
    {
        int count = Count;
        _buffers ??= [];
        if (_buffers.GetValueOrDefault(field) is not T[] buffer || buffer.Length < count)
        {
            _buffers[field] = buffer = new T[count + count / 2];
        }
        return buffer.AsSpan(0, Read(field, buffer));
    }

    /// <summary>Copies one field of every row to the start of <paramref name="values"/>, and gives the count of rows.</summary>
    public int Read<T>(KitField<T> field, Span<T> values) where T : unmanaged
    {
        Span<byte> bytes = MemoryMarshal.AsBytes(values);
        Check(Table.QueryRead(Id, field.Column, ref MemoryMarshal.GetReference(bytes), bytes.Length, out uint rows));
        return (int)rows;
    }

    /// <summary>Sets one field of every row, from a value for each.</summary>
    /// <exception cref="KitException">A value is refused, or the rows have changed since they were last read. Nothing is written then.</exception>
    public void Write<T>(KitField<T> field, ReadOnlySpan<T> values) where T : unmanaged
    {
        ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(values);
        Check(Table.QueryWrite(Id, field.Column, in MemoryMarshal.GetReference(bytes), bytes.Length));
    }

    /// <summary>Starts a loop that may spawn and despawn. It skips those despawned, and does not reach the new ones.</summary>
    public Enumerator GetEnumerator() => new(this);

    IEnumerator<KitEntity> IEnumerable<KitEntity>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    private void ReadRows(Span<Handle> rows) => Check(Table.QueryEntities(Id, ref MemoryMarshal.GetReference(rows), rows.Length));

    private void Check(uint status, [System.Runtime.CompilerServices.CallerMemberName] string member = "")
    {
        GC.KeepAlive(this);
        status.OrThrow(Owner, member);
    }

    /// <summary>A loop over a query.</summary>
    public struct Enumerator : IEnumerator<KitEntity>
    {
        private Handle[] _rows;
        private int _count;
        private int _next;

        internal Enumerator(KitQuery query)
        {
            _count = query.Count;
            _rows = ArrayPool<Handle>.Shared.Rent(_count);
            query.ReadRows(_rows.AsSpan(0, _count));
        }

        /// <inheritdoc/>
        public KitEntity Current { get; private set; } = null!;

        readonly object IEnumerator.Current => Current;

        /// <inheritdoc/>
        public bool MoveNext()
        {
            while (_next < _count)
            {
                Current = Interop.Entities.Get(_rows[_next++]);
                if (Current.IsAlive)
                {
                    return true;
                }
            }
            return false;
        }

        /// <inheritdoc/>
        public void Reset() => _next = 0;

        /// <inheritdoc/>
        public void Dispose()
        {
            ArrayPool<Handle>.Shared.Return(_rows);
            (_rows, _count) = ([], 0);
        }
    }
}
