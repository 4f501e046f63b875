#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2026, IL2067, IL2070, IL2072, IL2077, IL2080, IL3050

namespace Ferrokit.Interop;

/// <summary>The layout of a <c>[KitData]</c> struct. The library keeps each of its values as a record of the same bytes.</summary>
internal sealed class DataStruct
{
    // Loader threads make templates too.
    private static readonly ConcurrentDictionary<Type, DataStruct> Known = new();

    private static readonly Lazy<ILookup<string, Type>> Listed = new(() => typeof(DataStruct).Assembly.GetTypes().Where(IsMarked).ToLookup(type => type.Name));

    private ulong _key;

    private DataStruct(Type type)
    {
        Type = type;
        FieldInfo[] fields = [.. type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).OrderBy(it => it.MetadataToken)];
        Check(fields);
        Defaults = BytesOf(Activator.CreateInstance(type)!);
        Fields = Array.ConvertAll(fields, field => new DataField(ColumnName(field), MemberName(field), field.FieldType, OffsetOf(field)));
    }

    /// <summary>The names of the game's structs.</summary>
    public static IEnumerable<string> Names => Listed.Value.Select(types => types.Key);

    public Type Type { get; }

    public DataField[] Fields { get; }

    /// <summary>The bytes of <c>new()</c>.</summary>
    public byte[] Defaults { get; }

    /// <summary>What the library knows it by. The first use declares it there.</summary>
    public ulong Key => _key != 0 ? _key : _key = Declare();

    public static DataStruct Of<T>() where T : unmanaged => Cache<T>.Value ??= Of(typeof(T));

    public static DataStruct Of(Type type) => Known.GetOrAdd(type, static type => new DataStruct(type));

    /// <summary>The struct that files and GDScript know by this name, if there is one.</summary>
    public static DataStruct? Named(string name) => Listed.Value[name].FirstOrDefault() is { } type ? Of(type) : null;

    public static Span<byte> BytesOf<T>(ref T value) where T : unmanaged => MemoryMarshal.AsBytes(new Span<T>(ref value));

    /// <summary>The index of a field, by its name in C# or in columns, or -1.</summary>
    public int IndexOf(string name) => Array.FindIndex(Fields, field => field.Name == name || field.MemberName == name);

    private static bool IsMarked(Type type) => type.IsValueType && type.IsDefined(typeof(KitDataAttribute), inherit: false);

    // The field of an automatic property is named "<Name>k__BackingField".
    private static string MemberName(FieldInfo field) => field.Name.TrimStart('<').Split('>')[0];

    private static string ColumnName(FieldInfo field) => MemberName(field).TrimStart('_').ToSnakeCase();

    private void Check(FieldInfo[] fields)
    {
        string name = Type.Name;
        if (!IsMarked(Type))
        {
            throw new KitException(name, "this struct is no component", "Put [KitData] before it");
        }
        if (Type.IsGenericType || Type.IsExplicitLayout || Type.IsDefined(typeof(InlineArrayAttribute)))
        {
            throw new KitException(name, "a [KitData] struct cannot be generic, an inline array or laid out by hand", "Make it a plain struct");
        }
        if (!Listed.Value[name].SequenceEqual([Type]))
        {
            throw new KitException(name, "files could not find this [KitData] struct by its name",
                "Declare it in the game's own project, with a name that no other [KitData] struct has");
        }
        if (fields.FirstOrDefault(field => DataFieldType.Of(field.FieldType) is null) is { } unfit)
        {
            throw new KitException($"{name}.{MemberName(unfit)}", $"no column holds a {unfit.FieldType.Name}", unfit.FieldType == typeof(KitEntity)
                ? "Use a KitEntityRef"
                : "Use bool, an integer other than ulong, float, double, an enum, Vector2, Vector2I, Vector3, Color or KitEntityRef, or else a KitComponent");
        }
        if (fields.GroupBy(ColumnName).FirstOrDefault(same => same.Count() > 1) is { } twins)
        {
            throw new KitException(name, $"two of its fields would be the column `{twins.Key}`", "Rename one of them");
        }
    }

    /// <summary>Looks where a value lands, since <see cref="Marshal.OffsetOf(Type, string)"/> tells the layout of a marshalled copy.</summary>
    private int OffsetOf(FieldInfo field)
    {
        object value = RuntimeHelpers.GetUninitializedObject(Type), marker = DataFieldType.Of(field.FieldType)!.Marker;
        field.SetValue(value, field.FieldType.IsEnum ? Enum.ToObject(field.FieldType, marker) : marker);
        return BytesOf(value).AsSpan().IndexOfAnyExcept((byte)0);
    }

    private byte[] BytesOf(object value)
    {
        var pair = Array.CreateInstance(Type, 2);
        pair.SetValue(value, 0);
        var pin = GCHandle.Alloc(pair, GCHandleType.Pinned);
        nint first = Marshal.UnsafeAddrOfPinnedArrayElement(pair, 0);
        var bytes = new byte[Marshal.UnsafeAddrOfPinnedArrayElement(pair, 1) - first];
        Marshal.Copy(first, bytes, 0, bytes.Length);
        pin.Free();
        return bytes;
    }

    private ulong Declare()
    {
        Handshake.Require(Type.Name);
        ulong key = TypeKeys.Reserve(Type);
        var fields = Fields.Select(field => new JsonObject { ["name"] = field.Name, ["type"] = field.FieldType.ValueType, ["offset"] = field.Offset });
        var declaration = new JsonObject { ["name"] = Type.Name, ["fields"] = new JsonArray([.. fields]) };
        byte[] text = Encoding.UTF8.GetBytes(declaration.ToJsonString());
        Table.DeclareStruct(key, in text[0], text.Length, in Defaults[0], Defaults.Length).OrThrow("[KitData]", Type.Name);
        return key;
    }

    private static class Cache<T>
    {
        public static DataStruct? Value;
    }
}
