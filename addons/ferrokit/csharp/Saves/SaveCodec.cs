#nullable enable
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

/// <summary>
/// Turns C# objects into the Variants that a subsystem saves, and back. System.Text.Json decides what
/// an object consists of; the subsystem's serializer still decides the file's format.
/// </summary>
internal sealed class SaveCodec
{
    /// <summary>Past the subsystem's own limit, so that it is the one to refuse deep data.</summary>
    public const int MaxDepth = 140;

    private static readonly ConditionalWeakTable<JsonSerializerOptions, JsonSerializerOptions> Extended = new();
    private static readonly Lazy<JsonSerializerOptions> Defaults = new(() => new() { IncludeFields = true });

    public JsonSerializerOptions? Options { get; set; }

    /// <summary>Whether an exception says that the data and the type do not fit together.</summary>
    public static bool IsAboutTheData(Exception exception) => exception is JsonException or NotSupportedException or InvalidCastException;

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant Encode<T>(T data, JsonTypeInfo<T>? typeInfo)
    {
        if (data is Variant variant)
        {
            return variant.Copy();
        }
        using var bridge = new JsonBridge();
        return bridge.ToVariant(JsonSerializer.SerializeToUtf8Bytes(data, Resolve(typeInfo)));
    }

    public T? Decode<T>(Variant data, JsonTypeInfo<T>? typeInfo)
    {
        if (data is T variant && typeof(T) == typeof(Variant))
        {
            return variant;
        }
        using var bridge = new JsonBridge();
        return JsonSerializer.Deserialize(bridge.ToJson(data), Resolve(typeInfo));
    }

    private JsonTypeInfo<T> Resolve<T>(JsonTypeInfo<T>? given) =>
        (JsonTypeInfo<T>)Extended.GetValue(given?.Options ?? Options ?? Defaults.Value, Extend).GetTypeInfo(typeof(T));

    private static JsonSerializerOptions Extend(JsonSerializerOptions given)
    {
        var options = new JsonSerializerOptions(given) { MaxDepth = MaxDepth };
        options.NumberHandling |= JsonNumberHandling.AllowReadingFromString;
        // Reflection is used only where no source-generated context was given.
#pragma warning disable IL2026, IL3050
        options.TypeInfoResolver ??= new DefaultJsonTypeInfoResolver { Modifiers = { LoadWhatIsSaved } };
#pragma warning restore IL2026, IL3050
        SaveConverters.AddTo(options);
        return options;
    }

    /// <summary>By default a member without a public setter is saved, and then lost without a word on loading.</summary>
    private static void LoadWhatIsSaved(JsonTypeInfo type)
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
}
