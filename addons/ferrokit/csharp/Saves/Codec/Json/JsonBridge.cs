#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Text.Json;
using Godot;

namespace Ferrokit.Codec;

/// <summary>
/// One conversion between a converter's JSON and Variants. The JSON never reaches a file, so a value that
/// JSON has no form for is held as <c>[Mark, "text"]</c>, or as the key <c>Marktext</c>. The text is the
/// value's bytes, so that it lasts in a <see cref="JsonElement"/>, or the number of an object that stays here.
/// </summary>
internal sealed class JsonBridge : IDisposable
{
    /// <summary>Past the subsystem's own limit, so that it is the one to refuse deep data.</summary>
    public const int MaxDepth = Budget.MaxDepth + 12;

    /// <summary>The key under which a number is saved as text, when a float would lose some of its digits.</summary>
    private const string LongNumber = "@number";

    /// <summary>New in each run, so that no saved text can be taken for it.</summary>
    private static readonly string Mark = Guid.NewGuid().ToString("N");

    [ThreadStatic]
    private static JsonBridge? _current;

    private static long _lastHeld;

    private readonly JsonBridge? _outer = _current;
    private readonly Dictionary<string, Variant> _held = [];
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
        writer.WriteStringValue(Hold(value));
        writer.WriteEndArray();
    }

    public string HoldKey(Variant key) => Mark + Hold(key);

    /// <summary>The property name that stands for a key.</summary>
    public string NameOf(Variant key) =>
        key.VariantType is Variant.Type.String or Variant.Type.StringName or Variant.Type.Int or Variant.Type.Bool ? key.AsString() : HoldKey(key);

    /// <summary>Gives a Variant that the caller owns.</summary>
    public Variant ReadKey(string name) => name.StartsWith(Mark, StringComparison.Ordinal) ? Held(name[Mark.Length..]) : Text(name);

    /// <summary>A reader on the first token after those that are skipped.</summary>
    public static Utf8JsonReader Open(ReadOnlySpan<byte> json, int skipped)
    {
        var reader = new Utf8JsonReader(json, isFinalBlock: true, new(new JsonReaderOptions { MaxDepth = MaxDepth }));
        for (int token = 0; token <= skipped; token++)
        {
            reader.Read();
        }
        return reader;
    }

    /// <summary>The data as JSON, or with a name as the one property of an object.</summary>
    public ReadOnlySpan<byte> ToJson(Variant data, string? name)
    {
        using (var writer = new Utf8JsonWriter(_json))
        {
            if (name is not null)
            {
                writer.WriteStartObject();
                writer.WritePropertyName(name);
            }
            Write(writer, data);
            if (name is not null)
            {
                writer.WriteEndObject();
            }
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

    private static Variant Text(string text) => Plain.ToVariant(Plain.Checked(text));

    private static Variant ReadNumber(ref Utf8JsonReader reader)
    {
        bool isWhole = reader.ValueSpan.IndexOfAny(".eE"u8) < 0;
        if (isWhole && reader.TryGetInt64(out long integer))
        {
            return integer;
        }
        string digits = Encoding.ASCII.GetString(reader.ValueSpan);
        if (!isWhole && reader.TryGetDouble(out double number) && Significant(number.ToString(CultureInfo.InvariantCulture)) == Significant(digits))
        {
            return number;
        }
        using var exact = new Godot.Collections.Dictionary { [LongNumber] = digits };
        return exact;
    }

    private static string Significant(string number) => number.Split('e', 'E')[0].Replace(".", "").Trim('-', '0');

    private Variant ReadObject(ref Utf8JsonReader reader)
    {
        using var entries = new Godot.Collections.Dictionary();
        while (reader.Read() && reader.TokenType != JsonTokenType.EndObject)
        {
            using Variant key = ReadKey(reader.GetString()!);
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
            Variant held = Held(reader.GetString()!);
            reader.Read();
            return held;
        }
        using var items = new Godot.Collections.Array();
        for (; reader.TokenType != JsonTokenType.EndArray; reader.Read())
        {
            using Variant item = Read(ref reader);
            items.Add(item);
        }
        return items;
    }

    private string Hold(Variant value)
    {
        if (value.VariantType is < Variant.Type.Rid or > Variant.Type.Array)
        {
            return Convert.ToBase64String(GD.VarToBytes(value));
        }
        string number = $"#{System.Threading.Interlocked.Increment(ref _lastHeld)}";
        _held[number] = value;
        return number;
    }

    private Variant Held(string text) =>
        !text.StartsWith('#') ? GD.BytesToVar(Convert.FromBase64String(text))
        : _held.TryGetValue(text, out Variant held) ? held.Copy()
        : throw new JsonException("JSON that was loaded stands for an engine object, which it cannot keep. Load it into a Variant");

    private void Write(Utf8JsonWriter writer, Variant value)
    {
        if (writer.CurrentDepth >= MaxDepth)
        {
            throw new JsonException("the data contains itself, or nests too deeply");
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
        using var entries = dictionary.AsGodotDictionary();
        if (entries.Count == 1 && entries.TryGetValue(LongNumber, out Variant digits))
        {
            writer.WriteRawValue(digits.Take<string>());
            return;
        }
        writer.WriteStartObject();
        Remember(writer, dictionary);
        foreach (var (key, value) in entries.Keys.Zip(entries.Values))
        {
            writer.WritePropertyName(NameOf(key));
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
