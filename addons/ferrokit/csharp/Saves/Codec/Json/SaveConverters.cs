#nullable enable
using System;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit.Codec;

/// <summary>
/// For a game's converter that hands a part of its value back to System.Text.Json: the converters that let
/// that part reach a save as what it is, and not as JSON would have it.
/// </summary>
internal static class SaveConverters
{
    private static readonly JsonConverter[] All =
    [
        new Bridged<double>(Scalars.All[typeof(double)]),
        new Bridged<float>(Scalars.All[typeof(float)]),
        new Bridged<decimal>(Scalars.All[typeof(decimal)]),
        new ObjectConverter(),
        new GodotObjectConverter(),
        Of<Variant>(),
        Of<byte[]>(),
        Of<Vector2>(),
        Of<Vector2I>(),
        Of<Vector3>(),
        Of<Vector3I>(),
        Of<Vector4>(),
        Of<Vector4I>(),
        Of<Rect2>(),
        Of<Rect2I>(),
        Of<Transform2D>(),
        Of<Transform3D>(),
        Of<Basis>(),
        Of<Quaternion>(),
        Of<Plane>(),
        Of<Aabb>(),
        Of<Projection>(),
        Of<Color>(),
        Of<StringName>(),
        Of<NodePath>(),
        Of<Godot.Collections.Array>(),
        Of<Godot.Collections.Dictionary>(),
        Of<Callable>(),
        Of<Signal>(),
        Of<Rid>(),
    ];

    /// <summary>Adds them last, so that a game's own converter for one of these types wins.</summary>
    public static void AddTo(JsonSerializerOptions options) => Array.ForEach(All, options.Converters.Add);

    /// <summary>By default a member without a public setter is written, and then lost without a word on reading.</summary>
    public static void LoadWhatIsSaved(JsonTypeInfo type)
    {
        foreach (JsonPropertyInfo member in type.Properties)
        {
            if (member is { Get: not null, Set: null, IsExtensionData: false })
            {
                member.Set = SetterOf(member.AttributeProvider);
            }
        }
    }

    private static Action<object, object?>? SetterOf(ICustomAttributeProvider? member) => member switch
    {
        FieldInfo field => field.SetValue,
        PropertyInfo { SetMethod: not null } property => property.SetValue,
#pragma warning disable IL2075
        PropertyInfo property => SetterOf(property.DeclaringType?.GetField($"<{property.Name}>k__BackingField", BindingFlags.Instance | BindingFlags.NonPublic)),
#pragma warning restore IL2075
        _ => null,
    };

    private static Bridged<T> Of<T>() => new(GodotValues.All[typeof(T)]);

    private class Bridged<T>(Leaf leaf) : JsonConverter<T>
    {
        public override T Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => Take(JsonBridge.Current.Read(ref reader));

        public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            JsonBridge.Current.WriteHeld(writer, Plain.ToVariant(leaf.Write(value!)));

        public override T ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            Take(JsonBridge.Current.ReadKey(reader.GetString()!));

        public override void WriteAsPropertyName(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
            writer.WritePropertyName(JsonBridge.Current.HoldKey(Plain.ToVariant(leaf.Write(value!))));

        private T Take(Variant value)
        {
            using (value)
            {
                return (T)leaf.Read(Plain.Of(value))!;
            }
        }
    }

    private sealed class GodotObjectConverter() : Bridged<GodotObject>(GodotValues.Object(typeof(GodotObject)))
    {
        public override bool CanConvert(Type typeToConvert) => typeToConvert.IsAssignableTo(typeof(GodotObject));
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
                throw new JsonException("a bare object holds nothing to save");
            }
            JsonSerializer.Serialize(writer, value, options.GetTypeInfo(value.GetType()));
        }
    }
}
