#nullable enable
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitQuery : IEnumerable<KitEntity>
{
    private const string Owner = nameof(KitQuery);

    private ulong _id;

    /// <summary>How many rows to make room for.</summary>
    private int _room = 256;

    /// <summary>What <see cref="Without{T}"/> has given, if the world gives this query to all who ask.</summary>
    private Dictionary<Type, KitQuery>? _narrowed;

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

    /// <summary>Despawns the entities that match now, in spawn order. Inside a <c>ForEach</c> they go once the loop has ended.</summary>
    public void DespawnAll() => Check(Table.QueryDespawnAll(Id));

    /// <summary>The entities that match now, one for each row. Spawning or despawning does not change the array.</summary>
    public KitEntity[] Entities()
    {
        Handle[] handles = RentRows(out int count);
        KitEntity[] entities = Array.ConvertAll(handles[..count], handle => Interop.Entities.Get(handle));
        ArrayPool<Handle>.Shared.Return(handles);
        return entities;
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

    /// <summary>Sets one field of every row to one value.</summary>
    /// <exception cref="KitException">The value is refused. Nothing is written then.</exception>
    public void Fill<T>(KitField<T> field, T value) where T : unmanaged
    {
        Span<byte> bytes = DataStruct.BytesOf(ref value);
        Check(Table.QueryFill(Id, field.Column, in bytes[0], bytes.Length));
    }

    /// <summary>Adds an amount to one field of every row.</summary>
    /// <exception cref="KitException">A sum does not fit the field. Nothing is written then.</exception>
    public void Add<T>(KitField<T> field, T amount) where T : unmanaged
    {
        Span<byte> bytes = DataStruct.BytesOf(ref amount);
        Check(Table.QueryAdd(Id, field.Column, in bytes[0], bytes.Length));
    }

    /// <summary>Adds another field of the same component, times <paramref name="scale"/>, to one field of every row. An integer loses the sum's fraction.</summary>
    /// <exception cref="KitException">A sum does not fit the field. Nothing is written then.</exception>
    public void AddField<T, TSource>(KitField<T> field, KitField<TSource> source, double scale = 1) where T : unmanaged where TSource : unmanaged =>
        Check(Table.QueryAddField(Id, field.Column, source.Column, scale));

    /// <summary>Like <see cref="Fill{T}"/>, for a field of any component by its name. A refusal is printed, and gives false.</summary>
    public bool Fill(KitComponentType type, string field, Variant value) =>
        Live().Invoke("fill", type.ToVariant(), type.FieldName(field), value.Copy()).AsBool();

    /// <summary>Like <see cref="Add{T}"/>, for a field of any component by its name. A refusal is printed, and gives false.</summary>
    public bool Add(KitComponentType type, string field, Variant amount) =>
        Live().Invoke("add", type.ToVariant(), type.FieldName(field), amount.Copy()).AsBool();

    /// <summary>Like <see cref="AddField{T, TSource}"/>, for the fields of any component by their names. A refusal is printed, and gives false.</summary>
    public bool AddField(KitComponentType type, string field, string sourceField, double scale = 1) =>
        Live().Invoke("add_field", type.ToVariant(), type.FieldName(field), type.FieldName(sourceField), scale).AsBool();

    /// <summary>Starts a loop that may spawn and despawn. It skips those despawned, and does not reach the new ones.</summary>
    public Enumerator GetEnumerator() => new(this);

    IEnumerator<KitEntity> IEnumerable<KitEntity>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    internal KitQuery Share()
    {
        _narrowed = [];
        return this;
    }

    /// <summary>Reading a signal tells the library that it has a listener.</summary>
    private protected override void Subscribed(bool once) => Native.Read("entered").Dispose();

    /// <summary>The rows, in an array of the shared pool. Counting them first would test a query's conditions twice.</summary>
    private Handle[] RentRows(out int count)
    {
        while (true)
        {
            Handle[] rows = ArrayPool<Handle>.Shared.Rent(_room);
            Check(Table.QueryEntities(Id, ref rows[0], rows.Length, out uint found), nameof(Entities));
            count = (int)found;
            if (count <= rows.Length)
            {
                return rows;
            }
            _room = count;
            ArrayPool<Handle>.Shared.Return(rows);
        }
    }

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

        internal Enumerator(KitQuery query) => _rows = query.RentRows(out _count);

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
