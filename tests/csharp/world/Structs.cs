using Godot;

namespace Ferrokit.Tests;

[KitData]
public struct Energy()
{
    public int Points = 3;
    public float RegenerationRate = 0.5f;
}

[KitData]
public record struct Venom(short Damage, KitEntityRef Source);

/// <summary>Has no field, and so only marks an entity.</summary>
[KitData]
public struct Elite;

/// <summary>Has a field of each type, in an order that leaves gaps between them.</summary>
[KitData]
public record struct Everything
{
    public bool Flag;
    public long Long;
    public sbyte Tiny;
    public double Double;
    public byte Byte;
    public short Short;
    public Vector3 Space;
    public ushort Word;
    public int Int;
    public uint Mask;
    public float Float;
    public Vector2 Plane;
    public Vector2I Tile;
    public Color Tint;
    public Rank Level;
    public KitEntityRef Friend;
    private int _secret;

    public enum Rank : byte
    {
        Low,
        High = 200,
    }

    public int Secret { readonly get => _secret; set => _secret = value; }

    /// <summary>With each number at an end of its range.</summary>
    public static Everything Extreme => new()
    {
        Flag = true,
        Long = long.MinValue,
        Tiny = sbyte.MinValue,
        Double = 1e300,
        Byte = byte.MaxValue,
        Short = short.MinValue,
        Space = new(1, 2, 3.5f),
        Word = ushort.MaxValue,
        Int = int.MaxValue,
        Mask = uint.MaxValue,
        Float = 0.1f,
        Plane = new(float.PositiveInfinity, -4),
        Tile = new(int.MinValue, 7),
        Tint = new(0.1f, 0.2f, 0.3f, 2),
        Level = Rank.High,
        Secret = -5,
    };
}
