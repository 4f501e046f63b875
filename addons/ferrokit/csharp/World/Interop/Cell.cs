#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Godot;

namespace Ferrokit.Interop;

/// <summary>
/// A value of any type on its way across the table. Text, lists and objects are in the library's memory,
/// so pass such a cell, or take its value, exactly once.
/// </summary>
internal partial struct Cell
{
    // cell.rs has the same numbers.
    private const uint BoolKind = 1, IntKind = 2, FloatKind = 3, VectorKind = 4, ColorKind = 5, EntityKind = 6;
    private const uint TextKind = 7, ListKind = 8, ObjectKind = 9;

    public static Cell Of(bool value) => new() { Kind = BoolKind, Low = value ? 1u : 0u };

    public static Cell Of(long value) => new() { Kind = IntKind, Low = (ulong)value };

    public static Cell Of(float value) => new() { Kind = FloatKind, Low = BitConverter.DoubleToUInt64Bits(value) };

    public static Cell Of(Vector2 value) => new() { Kind = VectorKind, Low = Unsafe.BitCast<Vector2, ulong>(value) };

    public static Cell Of(Color value) =>
        new() { Kind = ColorKind, Low = Of(new Vector2(value.R, value.G)).Low, High = Of(new Vector2(value.B, value.A)).Low };

    public static Cell Of(KitEntity? value) =>
        new() { Kind = EntityKind, Low = value?.Handle.Slot ?? 0, High = value?.Handle.Entity ?? 0 };

    public static Cell Of(string? value) => Pack(TextKind, Encoding.UTF8.GetBytes(value ?? ""), 0);

    public static Cell Of(Vector2[]? value) => Pack(ListKind, MemoryMarshal.AsBytes(value.AsSpan()), 0);

    public static Cell Of(Resource? value)
    {
        Cell cell = Pack(ObjectKind, [], value?.GetInstanceId() ?? 0);
        GC.KeepAlive(value);
        return cell;
    }

    public readonly bool AsBool() => Low != 0;

    public readonly long AsInt() => (long)Low;

    public readonly float AsFloat() => (float)BitConverter.UInt64BitsToDouble(Low);

    public readonly Vector2 AsVector() => Unsafe.BitCast<ulong, Vector2>(Low);

    public readonly Color AsColor()
    {
        Vector2 first = AsVector(), second = Unsafe.BitCast<ulong, Vector2>(High);
        return new Color(first.X, first.Y, second.X, second.Y);
    }

    public readonly KitEntity? AsEntity() => Entities.Find(new Handle { World = World, Slot = (uint)Low, Entity = High });

    public readonly string TakeText() => Encoding.UTF8.GetString(TakeList<byte>());

    public readonly T[] TakeList<T>() where T : unmanaged
    {
        T[] list = High == 0 ? [] : new T[(int)High / Unsafe.SizeOf<T>()];
        Unpack(MemoryMarshal.AsBytes(list.AsSpan()));
        return list;
    }

    public readonly GodotObject? TakeObject()
    {
        GodotObject? value = High == 0 ? null : GodotObject.InstanceFromId(High);
        Unpack([]);
        return value;
    }

    private static Cell Pack(uint kind, ReadOnlySpan<byte> bytes, ulong objectId)
    {
        Table.Pack(kind, in MemoryMarshal.GetReference(bytes), bytes.Length, objectId, out Cell cell).OrThrow(nameof(Cell));
        return cell;
    }

    private readonly void Unpack(Span<byte> bytes) =>
        Table.Unpack(in this, ref MemoryMarshal.GetReference(bytes), bytes.Length).OrThrow(nameof(Cell));
}
