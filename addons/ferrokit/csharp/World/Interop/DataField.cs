#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit.Interop;

/// <summary>One field of a <c>[KitData]</c> struct.</summary>
/// <param name="Name">Its name in columns and files.</param>
/// <param name="MemberName">Its name in C#.</param>
/// <param name="Type">Its type in C#.</param>
/// <param name="Offset">Where it lies in the struct.</param>
internal sealed record DataField(string Name, string MemberName, Type Type, int Offset)
{
    public DataFieldType FieldType { get; } = DataFieldType.Of(Type)!;

    /// <summary>How the inspector shows it, and whether a resource stores it.</summary>
    public Godot.Collections.Dictionary Describe()
    {
        var (hint, text) = FieldType.Range switch
        {
            _ when Type.IsEnum => (Type.IsDefined(typeof(FlagsAttribute), false) ? PropertyHint.Flags : PropertyHint.Enum, Constants()),
            (long least, long most) when most < long.MaxValue => (PropertyHint.Range, FormattableString.Invariant($"{least},{most},1,hide_slider")),
            _ => (PropertyHint.None, ""),
        };
        // An entity exists only while the game runs.
        var usage = Type == typeof(KitEntityRef) ? PropertyUsageFlags.None : PropertyUsageFlags.Default;
        return new() { ["name"] = Name, ["type"] = (long)FieldType.VariantType, ["hint"] = (long)hint, ["hint_string"] = text, ["usage"] = (long)usage };
    }

    public Variant Read(ReadOnlySpan<byte> record) => FieldType.Read(record[Offset..]);

    /// <summary>Tells whether the value fits. If not, nothing is written.</summary>
    public bool TryWrite(Span<byte> record, Variant value) => FieldType.TryWrite(record[Offset..], value);

    private string Constants()
    {
        bool isFlags = Type.IsDefined(typeof(FlagsAttribute), false);
        var constants = Enum.GetNames(Type).Select(name => (Name: name, Value: Convert.ToInt64(Enum.Parse(Type, name))));
        return string.Join(",", constants.Where(it => !isFlags || it.Value != 0).Select(it => FormattableString.Invariant($"{it.Name}:{it.Value}")));
    }
}

/// <summary>A type that a field of a <c>[KitData]</c> struct can have.</summary>
/// <param name="ValueType">The library's <c>ValueType</c>, as Rust spells it.</param>
/// <param name="VariantType">What the engine sees.</param>
/// <param name="Marker">A value whose first byte is not 0, to find a field by.</param>
/// <param name="Read">Converts the bytes that a span starts with.</param>
/// <param name="TryWrite">The reverse, for a value that fits.</param>
internal sealed record DataFieldType(string ValueType, Variant.Type VariantType, object Marker, DataFieldType.Reader Read, DataFieldType.Writer TryWrite)
{
    private static readonly Dictionary<Type, DataFieldType> All = new()
    {
        [typeof(bool)] = Plain<bool>("Bool", Variant.Type.Bool),
        [typeof(sbyte)] = Integer<sbyte>("I8"),
        [typeof(byte)] = Integer<byte>("U8"),
        [typeof(short)] = Integer<short>("I16"),
        [typeof(ushort)] = Integer<ushort>("U16"),
        [typeof(int)] = Integer<int>("I32"),
        [typeof(uint)] = Integer<uint>("U32"),
        [typeof(long)] = Integer<long>("I64"),
        [typeof(float)] = Real<float>("Float"),
        [typeof(double)] = Real<double>("Double"),
        [typeof(Vector2)] = Plain<Vector2>("Vector", Variant.Type.Vector2),
        [typeof(Vector2I)] = Plain<Vector2I>("IntVector", Variant.Type.Vector2I),
        [typeof(Vector3)] = Plain<Vector3>("Vector3", Variant.Type.Vector3),
        [typeof(Color)] = Plain<Color>("Color", Variant.Type.Color),
        [typeof(KitEntityRef)] = new("Entity", Variant.Type.Object, Ones<KitEntityRef>(), bytes => MemoryMarshal.Read<KitEntityRef>(bytes).Entity, (bytes, value) =>
            (value.VariantType == Variant.Type.Nil || value.Obj is GodotObject it && it.IsClass(nameof(KitEntity)))
            && Store<KitEntityRef>(bytes, value.Obj is GodotObject entity ? KitEntity.Of(entity) : null)),
    };

    public delegate Variant Reader(ReadOnlySpan<byte> bytes);

    public delegate bool Writer(Span<byte> bytes, Variant value);

    /// <summary>Only an integer has one.</summary>
    public (long Least, long Most)? Range { get; private init; }

    /// <summary>Null for a type that no column holds.</summary>
    public static DataFieldType? Of(Type type) => All.GetValueOrDefault(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    private static DataFieldType Plain<[MustBeVariant] T>(string name, Variant.Type type) where T : unmanaged =>
        new(name, type, Ones<T>(), bytes => Variant.From(MemoryMarshal.Read<T>(bytes)), (bytes, value) => value.VariantType == type && Store(bytes, value.As<T>()));

    private static DataFieldType Integer<T>(string width) where T : unmanaged, System.Numerics.IBinaryInteger<T>, System.Numerics.IMinMaxValue<T>
    {
        var (least, most) = (long.CreateChecked(T.MinValue), long.CreateChecked(T.MaxValue));
        return new($"Int({width})", Variant.Type.Int, T.One, bytes => long.CreateChecked(MemoryMarshal.Read<T>(bytes)), (bytes, value) =>
            value.VariantType == Variant.Type.Int && (long)value >= least && (long)value <= most && Store(bytes, T.CreateChecked((long)value)))
        { Range = (least, most) };
    }

    private static DataFieldType Real<T>(string name) where T : unmanaged, System.Numerics.IFloatingPointIeee754<T> =>
        new(name, Variant.Type.Float, Ones<T>(), bytes => double.CreateChecked(MemoryMarshal.Read<T>(bytes)), (bytes, value) =>
            value.VariantType is Variant.Type.Float or Variant.Type.Int
            && T.CreateChecked((double)value) is var narrow && T.IsFinite(narrow) == double.IsFinite((double)value) && Store(bytes, narrow));

    private static bool Store<T>(Span<byte> bytes, T value) where T : unmanaged => MemoryMarshal.TryWrite(bytes, in value);

    private static T Ones<T>() where T : unmanaged => MemoryMarshal.Read<T>(Enumerable.Repeat((byte)1, Unsafe.SizeOf<T>()).ToArray());
}
