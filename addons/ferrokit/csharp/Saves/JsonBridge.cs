#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using System.Text.Json;
using Godot;

namespace Ferrokit;

/// <summary>
/// One conversion between JSON and Variants. The JSON never reaches a file, so a value that JSON has
/// no form for stays here, and the text only holds its number: <c>[Mark, 3]</c>, or as a key <c>Mark3</c>.
/// </summary>
internal sealed class JsonBridge : IDisposable
{
    /// <summary>New in each run, so that no saved text can be taken for it.</summary>
    private static readonly string Mark = Guid.NewGuid().ToString("N");

    [ThreadStatic]
    private static JsonBridge? _current;

    private readonly JsonBridge? _outer = _current;
    private readonly List<Variant> _held = [];
    private readonly Dictionary<string, Variant> _keys = [];
    private readonly ArrayBufferWriter<byte> _json = new();

    /// <summary>What JSON shows only roughly, such as a typed array, by where its first token ends.</summary>
    private readonly Dictionary<long, Variant> _originals = [];

    public JsonBridge() => _current = this;

    /// <summary>The conversion that is under way, for the converters.</summary>
    public static JsonBridge Current => _current ?? throw new InvalidOperationException("These options work only during a save or a load.");

    public void Dispose() => _current = _outer;

    public void WriteHeld(Utf8JsonWriter writer, Variant value)
    {
        writer.WriteStartArray();
        writer.WriteStringValue(Mark);
        writer.WriteNumberValue(Hold(value));
        writer.WriteEndArray();
    }

    public string HoldKey(Variant key) => Mark + Hold(key).ToString(CultureInfo.InvariantCulture);

    public Variant ReadKey(string name)
    {
        if (name.StartsWith(Mark, StringComparison.Ordinal))
        {
            return _held[int.Parse(name.AsSpan(Mark.Length), CultureInfo.InvariantCulture)];
        }
        // Most keys are property names, which repeat.
        return _keys.TryGetValue(name, out Variant known) ? known : _keys[name] = Text(name);
    }

    public Variant ToVariant(ReadOnlySpan<byte> json)
    {
        var reader = new Utf8JsonReader(json, new JsonReaderOptions { MaxDepth = SaveCodec.MaxDepth });
        reader.Read();
        return Read(ref reader);
    }

    public ReadOnlySpan<byte> ToJson(Variant data)
    {
        using (var writer = new Utf8JsonWriter(_json))
        {
            Write(writer, data);
        }
        return _json.WrittenSpan;
    }

    /// <summary>Reads one value, as a Variant that the caller owns.</summary>
    public Variant Read(ref Utf8JsonReader reader)
    {
        int quote = reader.TokenType == JsonTokenType.String ? 1 : 0;
        if (_json.WrittenSpan.Overlaps(reader.ValueSpan, out int start)
            && _originals.TryGetValue(start + reader.ValueSpan.Length + quote, out Variant original))
        {
            reader.Skip();
            return original.Copy();
        }
        return reader.TokenType switch
        {
            JsonTokenType.StartObject => ReadObject(ref reader),
            JsonTokenType.StartArray => ReadArray(ref reader),
            JsonTokenType.String => Text(reader.GetString()!),
            JsonTokenType.Number => ReadNumber(ref reader),
            JsonTokenType.True or JsonTokenType.False => reader.GetBoolean(),
            _ => default(Variant),
        };
    }

    private static Variant Text(string text) =>
        text.Contains('\0') ? throw new JsonException("A string holds a NUL character, which Godot would cut it off at.") : text;

    private static Variant ReadNumber(ref Utf8JsonReader reader)
    {
        if (reader.ValueSpan.IndexOfAny(".eE"u8) >= 0)
        {
            return reader.GetDouble();
        }
        // A float would lose digits of an integer past 64 bits.
        return reader.TryGetInt64(out long integer) ? integer : (Variant)Encoding.ASCII.GetString(reader.ValueSpan);
    }

    private Variant ReadObject(ref Utf8JsonReader reader)
    {
        using var entries = new Godot.Collections.Dictionary();
        while (reader.Read() && reader.TokenType != JsonTokenType.EndObject)
        {
            Variant key = ReadKey(reader.GetString()!);
            reader.Read();
            using Variant value = Read(ref reader);
            entries[key] = value;
        }
        return entries;
    }

    private Variant ReadArray(ref Utf8JsonReader reader)
    {
        reader.Read();
        if (reader.TokenType == JsonTokenType.String && reader.ValueTextEquals(Mark))
        {
            reader.Read();
            Variant held = _held[reader.GetInt32()];
            reader.Read();
            return held.Copy();
        }
        using var items = new Godot.Collections.Array();
        for (; reader.TokenType != JsonTokenType.EndArray; reader.Read())
        {
            using Variant item = Read(ref reader);
            items.Add(item);
        }
        return items;
    }

    private int Hold(Variant value)
    {
        _held.Add(value);
        return _held.Count - 1;
    }

    private void Write(Utf8JsonWriter writer, Variant value)
    {
        if (writer.CurrentDepth >= SaveCodec.MaxDepth)
        {
            throw new JsonException("The data contains itself, or nests too deeply.");
        }
        switch (value.VariantType)
        {
            case Variant.Type.Nil:
                writer.WriteNullValue();
                break;
            case Variant.Type.Bool:
                writer.WriteBooleanValue(value.AsBool());
                break;
            case Variant.Type.Int:
                writer.WriteNumberValue(value.AsInt64());
                break;
            case Variant.Type.String:
                writer.WriteStringValue(value.AsString());
                break;
            // A whole float is written without its point, so that it also loads into an int.
            case Variant.Type.Float when double.IsFinite(value.AsDouble()):
                writer.WriteNumberValue(value.AsDouble());
                Remember(writer, value);
                break;
            case Variant.Type.StringName or Variant.Type.NodePath when value.AsString() is { Length: > 0 } text:
                writer.WriteStringValue(text);
                Remember(writer, value);
                break;
            case Variant.Type.Dictionary:
                WriteObject(writer, value);
                break;
            case Variant.Type.Array or > Variant.Type.PackedByteArray:
                WriteArray(writer, value);
                break;
            default:
                WriteHeld(writer, value);
                break;
        }
    }

    private void WriteObject(Utf8JsonWriter writer, Variant dictionary)
    {
        writer.WriteStartObject();
        Remember(writer, dictionary);
        using var entries = dictionary.AsGodotDictionary();
        foreach (var (key, value) in entries)
        {
            bool isText = key.VariantType is Variant.Type.String or Variant.Type.StringName or Variant.Type.Int or Variant.Type.Bool;
            writer.WritePropertyName(isText ? key.Take<string>() : HoldKey(key));
            WriteItem(writer, value);
        }
        writer.WriteEndObject();
    }

    private void WriteArray(Utf8JsonWriter writer, Variant array)
    {
        writer.WriteStartArray();
        Remember(writer, array);
        using var items = array.AsGodotArray();
        foreach (Variant item in items)
        {
            WriteItem(writer, item);
        }
        writer.WriteEndArray();
    }

    private void WriteItem(Utf8JsonWriter writer, Variant item)
    {
        Write(writer, item);
        // Strings are most of what the finalizer would otherwise be left with.
        if (item.VariantType == Variant.Type.String)
        {
            item.Dispose();
        }
    }

    private void Remember(Utf8JsonWriter writer, Variant original) => _originals[writer.BytesCommitted + writer.BytesPending] = original;
}
