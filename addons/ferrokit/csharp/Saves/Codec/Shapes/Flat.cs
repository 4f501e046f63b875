#nullable enable
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json.Serialization;
using Godot;

// Code is emitted only where the runtime can do that.
#pragma warning disable IL2072, IL3050

namespace Ferrokit.Codec;

/// <summary>
/// A type whose members are all fields of numbers, texts, vectors or engine objects, as most records are.
/// Those go straight between the fields and the bytes. Data that is not just as it would be written is left
/// to the <see cref="Reader"/>.
/// </summary>
internal sealed class Flat
{
    private readonly Composite _shape;
    private readonly Cell[] _cells;
    private readonly byte[][] _names;
    private readonly byte[][] _packedNames;

    /// <summary>Runs the constructor on the first object, with the fields of the second as its arguments.</summary>
    private readonly Action<object, object>? _construct;

    private Flat(Composite shape, Cell[] cells, Action<object, object>? construct)
    {
        (_shape, _cells, _construct) = (shape, cells, construct);
        _names = Array.ConvertAll(shape.Members, member => Encoding.UTF8.GetBytes(member.Name));
        _packedNames = Array.ConvertAll(shape.Members, member =>
        {
            using var packer = new Packer();
            packer.Write(member.Name);
            return packer.Written.ToArray();
        });
    }

    private delegate ref T Reach<T>(object owner);

    private delegate bool Reading<T>(Unpacker from, out T value);

    public int Count => _cells.Length;

    /// <summary>Null for a type that is not flat.</summary>
    public static Flat? Of(Composite shape, Catalog catalog)
    {
        if (!RuntimeFeature.IsDynamicCodeCompiled || shape is not { Items: null, AsItems: null, Refusal: null, Constructor: { } constructor } || HasCallbacks(shape))
        {
            return null;
        }
        Cell[] cells = [.. shape.Members.Select(member => CellOf(member, catalog)).OfType<Cell>()];
        if (cells.Length < shape.Members.Length)
        {
            return null;
        }
        return !constructor.NeedsArguments ? new(shape, cells, null)
            : constructor.ExactSources(shape.Members) is var (chosen, sources) ? new(shape, cells, Compile(chosen, sources))
            : null;
    }

    /// <summary>Writes the keys and values of the members.</summary>
    public void Write(Draft draft, Packer to)
    {
        int at = 0;
        try
        {
            for (; at < _cells.Length; at++)
            {
                to.Copy(_packedNames[at]);
                _cells[at].Write(draft.FlatValue!, to);
            }
        }
        catch (Exception exception)
        {
            throw new Place(draft, _shape.Members[at].Name).Unfit(exception);
        }
    }

    /// <summary>Makes what <see cref="Read"/> collects the values in, so that no constructor runs in vain.</summary>
    public object NewScratch()
    {
        object scratch = RuntimeHelpers.GetUninitializedObject(_shape.Type);
        GC.SuppressFinalize(scratch);
        return scratch;
    }

    /// <summary>Null if the dictionary has other keys or other types.</summary>
    public object? Read(Unpacker from, Slice entries, object scratch)
    {
        if (from.Enter(entries) != _cells.Length)
        {
            return null;
        }
        for (int at = 0; at < _cells.Length; at++)
        {
            if (!from.Accept(_names[at]) || !_cells[at].Read(scratch, from))
            {
                return null;
            }
        }
        object instance = _shape.Constructor!.Allocate();
        try
        {
            _construct?.Invoke(instance, scratch);
        }
        catch (Exception)
        {
            // As in Constructor.Run: an object can reach a state that its constructor refuses.
        }
        foreach (Cell cell in _cells)
        {
            cell.Copy(scratch, instance);
        }
        return instance;
    }

    private static bool HasCallbacks(Composite shape) =>
        shape.Contract is not (null or { OnSerializing: null, OnSerialized: null, OnDeserializing: null, OnDeserialized: null })
        || new[] { typeof(IJsonOnSerializing), typeof(IJsonOnSerialized), typeof(IJsonOnDeserializing), typeof(IJsonOnDeserialized) }.Any(shape.Type.IsAssignableTo);

    private static Cell? CellOf(Member member, Catalog catalog)
    {
        if (member is not { Field: { } field, Converter: null, ShouldSave: null, IsExtensionData: false, Populates: false } || catalog.Of(member.Type) is not Leaf { IsOpaque: false })
        {
            return null;
        }
        Type type = field.FieldType;
        return Type.GetTypeCode(type) switch
        {
            TypeCode.Boolean => new Cell<bool>(field, (to, flag) => to.Write(flag), (Unpacker from, out bool flag) => from.TryRead(out flag)),
            TypeCode.Byte => Integer<byte>(field),
            TypeCode.Int16 => Integer<short>(field),
            TypeCode.Int32 => Integer<int>(field),
            TypeCode.UInt32 => Integer<uint>(field),
            TypeCode.Int64 => Integer<long>(field),
            TypeCode.Single => Real<float>(field),
            TypeCode.Double => Real<double>(field),
            TypeCode.String => new Cell<string?>(field, WriteText, (Unpacker from, out string? text) => from.TryRead(out text)),
            _ when type == typeof(Vector2) => Numbers<Vector2>(field, Variant.Type.Vector2),
            _ when type == typeof(Vector2I) => Numbers<Vector2I>(field, Variant.Type.Vector2I),
            _ when type == typeof(Vector3) => Numbers<Vector3>(field, Variant.Type.Vector3),
            _ when type == typeof(Vector3I) => Numbers<Vector3I>(field, Variant.Type.Vector3I),
            _ when type == typeof(Color) => Numbers<Color>(field, Variant.Type.Color),
            _ when type.IsAssignableTo(typeof(GodotObject)) =>
                new Cell<GodotObject?>(field, WriteObject, (Unpacker from, out GodotObject? value) => from.TryRead(out value) && (value is null || type.IsInstanceOfType(value))),
            _ => null,
        };
    }

    private static void WriteText(Packer to, string? text) => to.Write((object?)(text is null ? null : Plain.Checked(text)));

    private static void WriteObject(Packer to, GodotObject? value)
    {
        if (value is null)
        {
            to.Write((object?)null);
            return;
        }
        to.Write(value);
    }

    private static Cell<T> Integer<T>(FieldInfo field) where T : struct, System.Numerics.IBinaryInteger<T> =>
        new(field, (to, value) => to.Write(long.CreateTruncating(value)), (Unpacker from, out T value) =>
        {
            bool isThere = from.TryRead(out long integer);
            value = T.CreateTruncating(integer);
            return isThere && long.CreateTruncating(value) == integer;
        });

    private static Cell<T> Real<T>(FieldInfo field) where T : struct, System.Numerics.IBinaryFloatingPointIeee754<T> =>
        new(field, (to, value) => to.Write(Scalars.Widen(value)), (Unpacker from, out T value) =>
        {
            bool isThere = from.TryRead(out double number);
            value = T.CreateChecked(number);
            return isThere;
        });

    private static Cell<T> Numbers<T>(FieldInfo field, Variant.Type kind) where T : struct =>
        new(field, (to, value) => to.Write(kind, value), (Unpacker from, out T value) => from.TryRead(kind, out value));

    private static Action<object, object> Compile(ConstructorInfo constructor, FieldInfo[] sources)
    {
        var method = new DynamicMethod("Construct", null, [typeof(object), typeof(object)], typeof(Flat).Module, skipVisibility: true);
        ILGenerator code = method.GetILGenerator();
        LoadOwner(code, OpCodes.Ldarg_0, constructor.DeclaringType!);
        foreach (FieldInfo source in sources)
        {
            LoadOwner(code, OpCodes.Ldarg_1, source.DeclaringType!);
            code.Emit(OpCodes.Ldfld, source);
        }
        code.Emit(OpCodes.Call, constructor);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Action<object, object>>();
    }

    private static void LoadOwner(ILGenerator code, OpCode argument, Type type)
    {
        code.Emit(argument);
        code.Emit(type.IsValueType ? OpCodes.Unbox : OpCodes.Castclass, type);
    }

    /// <summary>One field.</summary>
    private abstract class Cell
    {
        public abstract void Write(object owner, Packer to);

        public abstract bool Read(object owner, Unpacker from);

        public abstract void Copy(object from, object to);
    }

    /// <summary>The field is a <typeparamref name="T"/>, an enum of those, or of a class that extends it.</summary>
    private sealed class Cell<T> : Cell
    {
        private readonly Reach<T> _reach;
        private readonly Action<Packer, T> _write;
        private readonly Reading<T> _read;

        public Cell(FieldInfo field, Action<Packer, T> write, Reading<T> read)
        {
            var method = new DynamicMethod(field.Name, typeof(T).MakeByRefType(), [typeof(object)], typeof(Flat).Module, skipVisibility: true);
            ILGenerator code = method.GetILGenerator();
            LoadOwner(code, OpCodes.Ldarg_0, field.DeclaringType!);
            code.Emit(OpCodes.Ldflda, field);
            code.Emit(OpCodes.Ret);
            (_reach, _write, _read) = (method.CreateDelegate<Reach<T>>(), write, read);
        }

        public override void Write(object owner, Packer to) => _write(to, _reach(owner));

        public override bool Read(object owner, Unpacker from)
        {
            bool fits = _read(from, out T value);
            if (fits)
            {
                _reach(owner) = value;
            }
            return fits;
        }

        public override void Copy(object from, object to) => _reach(to) = _reach(from);
    }
}
