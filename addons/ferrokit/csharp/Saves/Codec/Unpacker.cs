#nullable enable
using System;
using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Godot;

namespace Ferrokit.Codec;

/// <summary>An array or a dictionary that is still bytes of an <see cref="Unpacker"/>.</summary>
internal sealed record Slice(int Start, int End, bool IsMap);

/// <summary>Reads the bytes that the subsystem has written of a load, which are therefore well formed.</summary>
internal sealed class Unpacker : IDisposable
{
    private readonly byte[] _bytes;
    private readonly Godot.Collections.Array _array;
    private readonly Variant[] _held;

    private Unpacker(GodotObject packed)
    {
        _bytes = packed.Read("bytes").Take<byte[]>();
        _array = packed.Read("held").Take<Godot.Collections.Array>();
        _held = [.. _array];
    }

    /// <summary>Where the next value starts.</summary>
    public int At { get; set; }

    /// <summary>Null for data that is not packed.</summary>
    public static Unpacker? Of(Variant data) =>
        data.VariantType == Variant.Type.Object && data.AsGodotObject() is { } packed && packed.IsClass("_KitPacked") ? new(packed) : null;

    public void Dispose()
    {
        Array.ForEach(_held, variant => variant.Dispose());
        _array.Dispose();
    }

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant ToVariant(Slice slice) => Wire.Unpack(_bytes.AsSpan(slice.Start..slice.End), _array);

    /// <summary>The whole data, as <see cref="Next"/> would give it.</summary>
    public object? Root() => IsContainer(_bytes[0]) ? new Slice(0, _bytes.Length, IsMap(_bytes[0])) : Next();

    /// <summary>Goes to the first item or key of a container, and gives their count.</summary>
    public int Enter(Slice slice)
    {
        At = slice.Start;
        return Count();
    }

    /// <summary>Gives a <see cref="Plain"/> value or a <see cref="Slice"/>.</summary>
    public object? Next()
    {
        int start = At;
        if (IsContainer(_bytes[start]))
        {
            Skip();
            return new Slice(start, At, IsMap(_bytes[start]));
        }
        return TryRead(out long integer) ? integer
            : TryRead(out double number) ? number
            : TryRead(out bool flag) ? flag
            : TryRead(out string? text) ? text
            : (object)Extension();
    }

    public bool TryRead(out bool flag)
    {
        flag = _bytes[At] == Wire.True;
        return Accept(Wire.True) || Accept(Wire.False);
    }

    public bool TryRead(out double number)
    {
        bool isThere = Accept(Wire.Float);
        number = isThere ? BinaryPrimitives.ReadDoubleBigEndian(Take(8)) : 0;
        return isThere;
    }

    public bool TryRead(out long integer)
    {
        byte marker = _bytes[At];
        bool isThere = marker is < Wire.ShortMap or >= Wire.Negative or (>= Wire.UInt8 and <= Wire.Int64);
        At += isThere ? 1 : 0;
        integer = marker switch
        {
            Wire.UInt8 => Take(1)[0],
            Wire.UInt16 => BinaryPrimitives.ReadUInt16BigEndian(Take(2)),
            Wire.UInt32 => BinaryPrimitives.ReadUInt32BigEndian(Take(4)),
            Wire.Int8 => (sbyte)Take(1)[0],
            Wire.Int16 => BinaryPrimitives.ReadInt16BigEndian(Take(2)),
            Wire.Int32 => BinaryPrimitives.ReadInt32BigEndian(Take(4)),
            Wire.Int64 or Wire.UInt64 => BinaryPrimitives.ReadInt64BigEndian(Take(8)),
            _ => (sbyte)marker,
        };
        return isThere;
    }

    /// <summary>Reads a string or null.</summary>
    public bool TryRead(out string? text)
    {
        bool isText = IsText(_bytes[At]);
        text = isText ? Encoding.UTF8.GetString(Take(Count())) : null;
        return isText || Accept(Wire.Nil);
    }

    /// <summary>Reads a vector, a colour or the index of a held Variant.</summary>
    public bool TryRead<T>(Variant.Type kind, out T numbers) where T : struct
    {
        int head = _bytes[At] switch { Wire.Extension8 => 3, >= Wire.ExtensionOf4 and <= Wire.ExtensionOf16 => 2, _ => 0 };
        bool isThere = head > 0 && _bytes[At + head - 1] == (byte)kind;
        numbers = isThere ? MemoryMarshal.Read<T>(Take(head + Unsafe.SizeOf<T>())[head..]) : default;
        return isThere;
    }

    /// <summary>Reads an engine object or null.</summary>
    public bool TryRead(out GodotObject? value)
    {
        value = null;
        return Accept(Wire.Nil) || (TryRead((Variant.Type)Wire.Held, out int index)
            && _held[index].VariantType == Variant.Type.Object && (value = _held[index].AsGodotObject()) is not null);
    }

    /// <summary>Takes the next value if it is this text, in UTF-8.</summary>
    public bool Accept(ReadOnlySpan<byte> text) => IsText(_bytes[At]) && Take(Count()).SequenceEqual(text);

    private static bool IsText(byte marker) => marker is (>= Wire.ShortText and < Wire.Nil) or (>= Wire.Text8 and <= Wire.Text32);

    private static bool IsMap(byte marker) => marker is (>= Wire.ShortMap and < Wire.ShortList) or Wire.Map16 or Wire.Map32;

    private static bool IsContainer(byte marker) => marker is (>= Wire.ShortMap and < Wire.ShortText) or (>= Wire.List16 and <= Wire.Map32);

    private Variant Extension() =>
        TryRead((Variant.Type)Wire.Held, out int index) ? _held[index]
        : TryRead(Variant.Type.Vector2, out Vector2 vector2) ? vector2
        : TryRead(Variant.Type.Vector2I, out Vector2I vector2I) ? vector2I
        : TryRead(Variant.Type.Vector3, out Vector3 vector3) ? vector3
        : TryRead(Variant.Type.Vector3I, out Vector3I vector3I) ? vector3I
        : TryRead(Variant.Type.Color, out Color color) ? (Variant)color
        : throw new InvalidOperationException("The C# classes are not those of this version of Ferrokit's library.");

    private void Skip()
    {
        for (long left = 1; left > 0; left--)
        {
            byte marker = _bytes[At];
            if (IsContainer(marker))
            {
                left += Count() * (IsMap(marker) ? 2L : 1L);
                continue;
            }
            int length = marker switch
            {
                _ when IsText(marker) => Count(),
                Wire.Extension8 => 3 + _bytes[At + 1],
                >= Wire.ExtensionOf4 and <= Wire.ExtensionOf16 => 2 + (4 << (marker - Wire.ExtensionOf4)),
                >= Wire.UInt8 and <= Wire.Int64 => 1 + (1 << (marker & 3)),
                Wire.Float => 9,
                _ => 1,
            };
            At += length;
        }
    }

    /// <summary>Takes the head of a string or a container.</summary>
    private int Count() => _bytes[At++] switch
    {
        Wire.Text8 => Take(1)[0],
        Wire.Text16 or Wire.List16 or Wire.Map16 => BinaryPrimitives.ReadUInt16BigEndian(Take(2)),
        Wire.Text32 or Wire.List32 or Wire.Map32 => BinaryPrimitives.ReadInt32BigEndian(Take(4)),
        var marker => marker & (marker >= Wire.ShortText ? 31 : 15),
    };

    private bool Accept(byte marker)
    {
        bool isThere = _bytes[At] == marker;
        At += isThere ? 1 : 0;
        return isThere;
    }

    private ReadOnlySpan<byte> Take(int count)
    {
        At += count;
        return _bytes.AsSpan(At - count, count);
    }
}
