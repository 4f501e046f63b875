#nullable enable
using System;
using System.Buffers;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

#pragma warning disable IL2026, IL2060, IL2072, IL2075, IL3050

namespace Ferrokit.Codec;

/// <summary>Makes a <see cref="Leaf"/> of a value that a <see cref="JsonConverter"/> writes and reads.</summary>
internal static class Converters
{
    /// <summary>Whether it is the game's own, and not one with which System.Text.Json walks or refuses a type.</summary>
    public static bool IsCustom(JsonConverter? converter) => converter is not null && converter.GetType().Assembly != typeof(JsonConverter).Assembly;

    public static bool WritesNumbers(Type enumType, JsonSerializerOptions options) =>
        !IsCustom(options.GetTypeInfo(enumType).Converter)
        && (Enum.GetValuesAsUnderlyingType(enumType) is not { Length: > 0 } values
            || JsonSerializer.SerializeToElement(Enum.ToObject(enumType, values.GetValue(0)!), options.GetTypeInfo(enumType)).ValueKind == JsonValueKind.Number);

    /// <summary>The converter that an attribute names, where no contract has looked for it.</summary>
    public static JsonConverter? FromAttribute(MemberInfo source, Type type) => source.GetCustomAttribute<JsonConverterAttribute>(inherit: false) switch
    {
        null => null,
        { ConverterType: { } converter } => (JsonConverter?)Activator.CreateInstance(converter),
        var attribute => attribute.CreateConverter(type),
    };

    public static Leaf ForType(Type type, JsonSerializerOptions options)
    {
        JsonTypeInfo contract = options.GetTypeInfo(type);
        // A converter with no key methods of its own writes a key as it writes any value.
        bool hasKeyMethods = type.IsEnum || contract.Converter.GetType().GetMethod(nameof(JsonConverter<int>.WriteAsPropertyName))?.DeclaringType?.IsLibrary() == false;
        var keys = new Lazy<Keys>(() => (Keys)Activator.CreateInstance(typeof(Keys<>).MakeGenericType(type), contract.Converter, options)!);
        Leaf? names = type.IsEnum && !IsCustom(contract.Converter) ? Scalars.Enum(type, options) : null;
        return new(type, value => Write(value, contract, isBoxed: false), plain => Read(plain, contract, isBoxed: false))
        {
            IsOpaque = true,
            TakesNull = true,
            WriteKey = names?.WriteKey ?? (hasKeyMethods ? key => keys.Value.Write(key) : null),
            ReadKey = names is not null ? key => ReadName(key, names, contract) : hasKeyMethods ? key => keys.Value.Read(key) : null,
        };
    }

    public static Leaf ForMember(Type type, JsonConverter converter, JsonSerializerOptions options)
    {
        bool isLifted = !converter.CanConvert(type) && Nullable.GetUnderlyingType(type) is not null;
        JsonTypeInfo<Box> contract = JsonMetadataServices.CreateObjectInfo<Box>(options, new() { ObjectCreator = () => default, PropertyMetadataInitializer = _ => [] });
        JsonPropertyInfo member = contract.CreateJsonPropertyInfo(isLifted ? Nullable.GetUnderlyingType(type)! : type, Box.Name);
        member.CustomConverter = converter;
        member.Get = box => ((Box)box).Value;
        member.Set = (box, value) => System.Runtime.CompilerServices.Unsafe.Unbox<Box>(box).Value = value;
        member.ShouldSerialize = (_, _) => true;
        contract.Properties.Add(member);
        return new(type, value => Write(new Box { Value = value }, contract, isBoxed: true), plain => ((Box)Read(plain, contract, isBoxed: true)!).Value)
        {
            IsOpaque = true,
            TakesNull = !isLifted,
        };
    }

    /// <summary>A key of an enum is its name in the source, or what the converter makes of that.</summary>
    private static object? ReadName(object? key, Leaf names, JsonTypeInfo contract)
    {
        try
        {
            return names.Read(key);
        }
        catch (ArgumentException)
        {
            return Read(key, contract, isBoxed: false);
        }
    }

    private static object? Write(object? value, JsonTypeInfo contract, bool isBoxed)
    {
        using var bridge = new JsonBridge();
        var reader = JsonBridge.Open(JsonSerializer.SerializeToUtf8Bytes(value, contract), skipped: isBoxed ? 2 : 0);
        return bridge.Read(ref reader);
    }

    private static object? Read(object? plain, JsonTypeInfo contract, bool isBoxed)
    {
        using var bridge = new JsonBridge();
        using Variant value = Plain.ToVariant(plain);
        return JsonSerializer.Deserialize(bridge.ToJson(value, isBoxed ? Box.Name : null), contract);
    }

    /// <summary>An object of one member, since that is the only place where a member's converter can be called.</summary>
    private struct Box
    {
        public const string Name = "value";

        public object? Value;
    }

    private abstract class Keys
    {
        public abstract object Write(object key);

        public abstract object? Read(object? plain);
    }

    private sealed class Keys<T>(JsonConverter converter, JsonSerializerOptions options) : Keys where T : notnull
    {
        public override object Write(object key)
        {
            using var bridge = new JsonBridge();
            var json = new ArrayBufferWriter<byte>();
            using (var writer = new Utf8JsonWriter(json))
            {
                writer.WriteStartObject();
                ((JsonConverter<T>)converter).WriteAsPropertyName(writer, (T)key, options);
                writer.WriteNullValue();
            }
            return bridge.ReadKey(JsonBridge.Open(json.WrittenSpan, skipped: 1).GetString()!);
        }

        public override object? Read(object? plain)
        {
            using var bridge = new JsonBridge();
            using Variant key = Plain.ToVariant(plain);
            var reader = JsonBridge.Open(bridge.ToJson(default, bridge.NameOf(key)), skipped: 1);
            return ((JsonConverter<T>)converter).ReadAsPropertyName(ref reader, typeof(T), options);
        }
    }
}
