#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ferrokit.Interop;

/// <summary>A running <c>ForEach</c>. The library keeps all that its addresses lead to in place until <see cref="Dispose"/>.</summary>
internal readonly ref struct DataLoop(Loop loop)
{
    private readonly ReadOnlySpan<KitEntityRef> _entities = At<KitEntityRef>(loop.Entities, loop.Rows);
    private readonly ReadOnlySpan<LentColumn> _columns = At<LentColumn>(loop.Columns, loop.ColumnCount);
    private readonly uint _world = loop.World;

    public int Count => _entities.Length;

    public KitEntity EntityAt(int row) => Entities.Get(_entities[row].HandleIn(_world));

    /// <summary>The structs of the type whose key had this index.</summary>
    public Cursor<T> Rows<T>(int column) where T : unmanaged =>
        new(At<T>(_columns[column].Records, _columns[column].RecordCount), At<Run>(_columns[column].Runs, _columns[column].RunCount));

    public void Dispose() => Table.EndLoop().OrThrow(nameof(KitQuery), nameof(KitQuery.ForEach));

    /// <summary>Needs no <c>unsafe</c>, which a game's project would have to allow.</summary>
    private static Span<T> At<T>(ulong address, uint count) where T : unmanaged =>
        MemoryMarshal.CreateSpan(ref Unsafe.AddByteOffset(ref Unsafe.NullRef<T>(), (nuint)address), (int)count);

    /// <summary>Rows of a column that follow each other, as the library's <c>Run</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal readonly record struct Run(int Start, int Length);

    /// <summary>Goes through a query's rows of one column, either by runs or one by one.</summary>
    internal ref struct Cursor<T>(Span<T> records, ReadOnlySpan<Run> runs)
    {
        private readonly Span<T> _records = records;
        private readonly ReadOnlySpan<Run> _runs = runs;
        private int _nextRun;
        private int _next;
        private int _end;

        public readonly bool HasMore => _nextRun < _runs.Length;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Span<T> TakeRun()
        {
            Run run = _runs[_nextRun++];
            return _records.Slice(run.Start, run.Length);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ref T Take()
        {
            if (_next == _end)
            {
                Run run = _runs[_nextRun++];
                (_next, _end) = (run.Start, run.Start + run.Length);
            }
            return ref _records[_next++];
        }
    }
}
