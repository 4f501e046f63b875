#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Godot;

namespace Ferrokit.Interop;

/// <summary>
/// A value on its way across the table, whose type both sides know. Text, lists and objects are in the library's memory,
/// so pass such a cell, or take its value, exactly once.
/// </summary>
internal partial struct Cell
{
    public static Cell Of(bool value) => new() { Low = value ? 1u : 0u };

    public static Cell Of(long value) => new() { Low = (ulong)value };

    public static Cell Of(double value) => new() { Low = BitConverter.DoubleToUInt64Bits(value) };

    public static Cell Of(Vector2 value) => new() { Low = Unsafe.BitCast<Vector2, ulong>(value) };

    public static Cell Of(Vector2I value) => new() { Low = (ulong)value.X, High = (ulong)value.Y };

    public static Cell Of(Vector3 value) => Of(new Color(value.X, value.Y, value.Z));

    public static Cell Of(Color value) =>
        new() { Low = Of(new Vector2(value.R, value.G)).Low, High = Of(new Vector2(value.B, value.A)).Low };

    public static Cell Of(KitEntity? value) =>
        new() { Low = value?.Handle.Slot ?? 0, High = value?.Handle.Entity ?? 0 };

    public static Cell Of(string? value) => Pack(Encoding.UTF8.GetBytes(value ?? ""), 0);

    public static Cell Of(Vector2[]? value) => Pack(MemoryMarshal.AsBytes(value.AsSpan()), 0);

    public static Cell Of(Resource? value)
    {
        Cell cell = Pack([], value?.GetInstanceId() ?? 0);
        GC.KeepAlive(value);
        return cell;
    }

    public readonly bool AsBool() => Low != 0;

    public readonly long AsInt() => (long)Low;

    public readonly float AsFloat() => (float)AsDouble();

    public readonly double AsDouble() => BitConverter.UInt64BitsToDouble(Low);

    public readonly Vector2 AsVector() => Unsafe.BitCast<ulong, Vector2>(Low);

    public readonly Vector2I AsIntVector() => new((int)Low, (int)High);

    public readonly Vector3 AsVector3() => new(AsColor().R, AsColor().G, AsColor().B);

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

    private static Cell Pack(ReadOnlySpan<byte> bytes, ulong objectId)
    {
        Table.Pack(in MemoryMarshal.GetReference(bytes), bytes.Length, objectId, out Cell cell).OrThrow(nameof(Cell));
        return cell;
    }

    private readonly void Unpack(Span<byte> bytes) =>
        Table.Unpack(in this, ref MemoryMarshal.GetReference(bytes), bytes.Length).OrThrow(nameof(Cell));
}
