#nullable enable
using System.Text.Json.Serialization;

namespace Ferrokit.Codec;

/// <summary>Calls System.Text.Json's four callbacks: those of the contract, or else the object's own.</summary>
internal static class Callbacks
{
    public static void BeforeSaving(Composite shape, object value) =>
        (shape.Contract?.OnSerializing ?? (static value => (value as IJsonOnSerializing)?.OnSerializing()))(value);

    public static void AfterSaving(Composite shape, object value) =>
        (shape.Contract?.OnSerialized ?? (static value => (value as IJsonOnSerialized)?.OnSerialized()))(value);

    public static void BeforeLoading(Composite shape, object value) =>
        (shape.Contract?.OnDeserializing ?? (static value => (value as IJsonOnDeserializing)?.OnDeserializing()))(value);

    public static void AfterLoading(Composite shape, object value) =>
        (shape.Contract?.OnDeserialized ?? (static value => (value as IJsonOnDeserialized)?.OnDeserialized()))(value);
}
