#nullable enable
using System;
using System.Globalization;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization;
using Godot;
using Kind = Godot.Variant.Type;

namespace Ferrokit;

/// <summary>The converters that let a value reach a save as what it is, and not as JSON would have it.</summary>
internal static class SaveConverters
{
    private static readonly JsonConverter[] All =
    [
        new DoubleConverter(),
        new SingleConverter(),
        new DecimalConverter(),
        new ObjectConverter(),
        new GodotObjectConverter(),
        new Held<Variant>(),
        new Held<byte[]>(Kind.PackedByteArray, Kind.Array),
        new Held<Vector2>(Kind.Vector2, Kind.Vector2I),
        new Held<Vector2I>(Kind.Vector2I),
        new Held<Vector3>(Kind.Vector3, Kind.Vector3I),
        new Held<Vector3I>(Kind.Vector3I),
        new Held<Vector4>(Kind.Vector4, Kind.Vector4I),
        new Held<Vector4I>(Kind.Vector4I),
        new Held<Rect2>(Kind.Rect2, Kind.Rect2I),
        new Held<Rect2I>(Kind.Rect2I),
        new Held<Transform2D>(Kind.Transform2D),
        new Held<Transform3D>(Kind.Transform3D),
        new Held<Basis>(Kind.Basis),
        new Held<Quaternion>(Kind.Quaternion),
        new Held<Plane>(Kind.Plane),
        new Held<Aabb>(Kind.Aabb),
        new Held<Projection>(Kind.Projection),
        new Held<Color>(Kind.Color),
        new Held<StringName>(Kind.StringName, Kind.String),
        new Held<NodePath>(Kind.NodePath, Kind.String),
        new Held<Godot.Collections.Array>(Kind.Array),
        new Held<Godot.Collections.Dictionary>(Kind.Dictionary),
        // The subsystem refuses these, with the path to the value.
        new Held<Callable>(Kind.Callable),
        new Held<Signal>(Kind.Signal),
        new Held<Rid>(Kind.Rid),
    ];

    /// <summary>Adds them last, so that a game's own converter for one of these types wins.</summary>
    public static void AddTo(JsonSerializerOptions options) => Array.ForEach(All, options.Converters.Add);

    /// <summary>Gives the value back if it is of one of the kinds. No kinds means any.</summary>
    private static Variant Expect(Variant value, params Kind[] kinds) =>
        kinds.Length == 0 || kinds.Contains(value.VariantType) ? value : throw new JsonException();

    private static double ReadFloat(ref Utf8JsonReader reader) => reader.TokenType == JsonTokenType.Number
        ? reader.GetDouble()
        : Expect(JsonBridge.Current.Read(ref reader), Kind.Float).AsDouble();

    private static double ReadFloatKey(ref Utf8JsonReader reader) =>
        double.TryParse(reader.GetString(), CultureInfo.InvariantCulture, out double key)
            ? key
            : Expect(JsonBridge.Current.ReadKey(reader.GetString()!), Kind.Float).AsDouble();

    private sealed class Held<[MustBeVariant] T>(params Kind[] kinds) : JsonConverter<T>
    {
        public override T Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            Expect(JsonBridge.Current.Read(ref reader), kinds).As<T>();

        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            JsonBridge.Current.WriteHeld(writer, Variant.From(value));

        public override T ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            Expect(JsonBridge.Current.ReadKey(reader.GetString()!), kinds).As<T>();

        public override void WriteAsPropertyName(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            writer.WritePropertyName(JsonBridge.Current.HoldKey(Variant.From(value)));
    }

    /// <summary>JSON has no NaN, and writes 10.0 as an integer.</summary>
    private sealed class DoubleConverter : JsonConverter<double>
    {
        public override double Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => ReadFloat(ref reader);

        public override void Write(Utf8JsonWriter writer, double value, JsonSerializerOptions options) =>
            JsonBridge.Current.WriteHeld(writer, value);

        public override double ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => ReadFloatKey(ref reader);

        public override void WriteAsPropertyName(Utf8JsonWriter writer, double value, JsonSerializerOptions options) =>
            writer.WritePropertyName(JsonBridge.Current.HoldKey(value));
    }

    /// <summary>Saves 0.1f as 0.1, and not as 0.10000000149011612.</summary>
    private sealed class SingleConverter : JsonConverter<float>
    {
        public override float Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => (float)ReadFloat(ref reader);

        public override void Write(Utf8JsonWriter writer, float value, JsonSerializerOptions options) =>
            JsonBridge.Current.WriteHeld(writer, Widen(value));

        public override float ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => (float)ReadFloatKey(ref reader);

        public override void WriteAsPropertyName(Utf8JsonWriter writer, float value, JsonSerializerOptions options) =>
            writer.WritePropertyName(JsonBridge.Current.HoldKey(Widen(value)));

        private static double Widen(float value)
        {
            double shortest = double.Parse(value.ToString(CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
            // For a few floats, rounding twice gives a neighbour.
            return (float)shortest == value ? shortest : value;
        }
    }

    /// <summary>Saves a decimal as text, since a float has too few digits.</summary>
    private sealed class DecimalConverter : JsonConverter<decimal>
    {
        public override decimal Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            reader.TokenType == JsonTokenType.Number ? reader.GetDecimal()
            : decimal.TryParse(reader.GetString(), CultureInfo.InvariantCulture, out decimal value) ? value
            : throw new JsonException();

        public override void Write(Utf8JsonWriter writer, decimal value, JsonSerializerOptions options) =>
            writer.WriteStringValue(value.ToString(CultureInfo.InvariantCulture));
    }

    /// <summary>Leaves an engine object to the subsystem, which saves a resource's path or a registered class.</summary>
    private sealed class GodotObjectConverter : JsonConverter<GodotObject>
    {
        public override bool CanConvert(Type typeToConvert) => typeToConvert.IsAssignableTo(typeof(GodotObject));

        public override GodotObject Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            Expect(JsonBridge.Current.Read(ref reader), Kind.Object).Take<GodotObject>();

        public override void Write(Utf8JsonWriter writer, GodotObject value, JsonSerializerOptions options) =>
            JsonBridge.Current.WriteHeld(writer, GodotObject.IsInstanceValid(value) ? value : throw new JsonException($"A {value.GetType().Name} in the data was freed."));
    }

    /// <summary>Loads a member of type <c>object</c> as a plain value, where the default is a <see cref="JsonElement"/>.</summary>
    private sealed class ObjectConverter : JsonConverter<object>
    {
        public override object? Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            JsonBridge.Current.Read(ref reader).Obj;

        public override void Write(Utf8JsonWriter writer, object value, JsonSerializerOptions options)
        {
            if (value.GetType() == typeof(object))
            {
                throw new JsonException("A bare object holds nothing to save.");
            }
            JsonSerializer.Serialize(writer, value, options.GetTypeInfo(value.GetType()));
        }
    }
}
