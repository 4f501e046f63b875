#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Godot;

namespace Ferrokit.Codec;

/// <summary>The MessagePack markers and extension types in which data goes to the subsystem and comes from it.</summary>
internal static class Wire
{
    public const byte Nil = 0xc0, False = 0xc2, True = 0xc3, Extension8 = 0xc7, Float = 0xcb;
    public const byte UInt8 = 0xcc, UInt16 = 0xcd, UInt32 = 0xce, UInt64 = 0xcf, Int8 = 0xd0, Int16 = 0xd1, Int32 = 0xd2, Int64 = 0xd3;
    public const byte ExtensionOf4 = 0xd6, ExtensionOf8 = 0xd7, ExtensionOf16 = 0xd8, Text8 = 0xd9, Text16 = 0xda, Text32 = 0xdb;
    public const byte List16 = 0xdc, List32 = 0xdd, Map16 = 0xde, Map32 = 0xdf, ShortMap = 0x80, ShortList = 0x90, ShortText = 0xa0, Negative = 0xe0;

    /// <summary>The extension type of an index into the Variants that go along with the bytes.</summary>
    public const byte Held = 65;

    /// <summary>Gives the data as a Variant that the caller owns.</summary>
    public static Variant Unpack(ReadOnlySpan<byte> bytes, Godot.Collections.Array held)
    {
        using Variant answer = Call("_unpack", bytes, held);
        if (answer.VariantType == Variant.Type.String)
        {
            throw default(Place).Unfit(answer.AsString());
        }
        using Godot.Collections.Array one = answer.AsGodotArray();
        return one[0];
    }

    public static Variant Call(string method, ReadOnlySpan<byte> bytes, Godot.Collections.Array held)
    {
        // The engine only copies the bytes.
        using Variant first = MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(bytes), bytes.Length), second = held;
        return ClassDB.ClassCallStatic(EngineCalls.Name(nameof(KitSaveSubsystem)), EngineCalls.Name(method), first, second);
    }
}

/// <summary>Writes plain values as bytes, since a call into the engine for each would cost more than the whole save.</summary>
internal sealed class Packer : IDisposable
{
    private readonly Godot.Collections.Array _held = [];
    private readonly Dictionary<GodotObject, int> _objects = new(ReferenceEqualityComparer.Instance);
    private byte[] _bytes = new byte[256];
    private int _length;
    private int _heldCount;

    public ReadOnlySpan<byte> Written => _bytes.AsSpan(0, _length);

    public void Dispose() => _held.Dispose();

    /// <summary>Gives what only the subsystem's methods that save can take. The caller owns it.</summary>
    public Variant ToPacked() => Wire.Call("_pack", Written, _held);

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant ToVariant() => Wire.Unpack(Written, _held);

    /// <summary>Writes a <see cref="Plain"/> value, and disposes of it if it is a Variant.</summary>
    public void Write(object? plain)
    {
        switch (plain)
        {
            case bool flag: Write(flag); break;
            case long integer: Write(integer); break;
            case double number: Write(number); break;
            case string text: Write(text); break;
            case Variant owned: Take(owned); break;
            default: Add(1)[0] = Wire.Nil; break;
        }
    }

    public void Write(bool flag) => Add(1)[0] = flag ? Wire.True : Wire.False;

    public void Write(long integer)
    {
        if (integer is >= -32 and < 128)
        {
            Add(1)[0] = (byte)integer;
        }
        else if (integer == (int)integer)
        {
            BinaryPrimitives.WriteInt32BigEndian(Add(Wire.Int32, 4), (int)integer);
        }
        else
        {
            BinaryPrimitives.WriteInt64BigEndian(Add(Wire.Int64, 8), integer);
        }
    }

    public void Write(double number) => BinaryPrimitives.WriteDoubleBigEndian(Add(Wire.Float, 8), number);

    public void Write(string text)
    {
        int length = Encoding.UTF8.GetByteCount(text);
        if (length < 32)
        {
            Add(1)[0] = (byte)(Wire.ShortText + length);
        }
        else
        {
            BinaryPrimitives.WriteInt32BigEndian(Add(Wire.Text32, 4), length);
        }
        Encoding.UTF8.GetBytes(text, Add(length));
    }

    /// <summary>Writes a vector or a colour, whose numbers lie in the order of a file.</summary>
    public void Write<T>(Variant.Type kind, T numbers) where T : struct
    {
        ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(new ReadOnlySpan<T>(in numbers));
        Span<byte> room = Add(Wire.Extension8, 2 + bytes.Length);
        (room[0], room[1]) = ((byte)bytes.Length, (byte)kind);
        bytes.CopyTo(room[2..]);
    }

    /// <summary>Hands each engine object over once, however many records hold it.</summary>
    public void Write(GodotObject value)
    {
        if (!_objects.TryGetValue(value, out int index))
        {
            index = _objects[value] = Hold(Variant.From(GodotValues.Live(value)));
        }
        Write((Variant.Type)Wire.Held, index);
    }

    public void Copy(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Add(bytes.Length));

    public void BeginList(int count) => BinaryPrimitives.WriteInt32BigEndian(Add(Wire.List32, 4), count);

    /// <summary>Gives the place of the count, for <see cref="EndMap"/>.</summary>
    public int BeginMap()
    {
        Add(Wire.Map32, 4);
        return _length - 4;
    }

    public void EndMap(int place, int count) => BinaryPrimitives.WriteInt32BigEndian(_bytes.AsSpan(place), count);

    private void Take(Variant value)
    {
        switch (value.VariantType)
        {
            case Variant.Type.Nil or Variant.Type.Bool or Variant.Type.Int or Variant.Type.Float: Write(Plain.Of(value)); break;
            case Variant.Type.Vector2: Write(Variant.Type.Vector2, value.AsVector2()); break;
            case Variant.Type.Vector2I: Write(Variant.Type.Vector2I, value.AsVector2I()); break;
            case Variant.Type.Vector3: Write(Variant.Type.Vector3, value.AsVector3()); break;
            case Variant.Type.Vector3I: Write(Variant.Type.Vector3I, value.AsVector3I()); break;
            case Variant.Type.Color: Write(Variant.Type.Color, value.AsColor()); break;
            default: Write((Variant.Type)Wire.Held, Hold(value)); break;
        }
    }

    private int Hold(Variant owned)
    {
        _held.Add(owned);
        owned.Dispose();
        return _heldCount++;
    }

    private Span<byte> Add(byte marker, int count)
    {
        Span<byte> room = Add(1 + count);
        room[0] = marker;
        return room[1..];
    }

    private Span<byte> Add(int count)
    {
        if (count > _bytes.Length - _length)
        {
            Budget.CheckSize((long)_length + count);
            byte[] larger = GC.AllocateUninitializedArray<byte>(Math.Max(_length + count, _length * 2));
            Written.CopyTo(larger);
            _bytes = larger;
        }
        _length += count;
        return _bytes.AsSpan(_length - count, count);
    }
}
