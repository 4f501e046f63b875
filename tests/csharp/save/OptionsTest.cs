using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit.Tests;

public partial class OptionsTest : SaveCase
{
    public void TestNoOptionLosesAValue()
    {
        JsonSerializerOptions[] choices =
        [
            new(),
            new(JsonSerializerDefaults.Web),
            new() { ReferenceHandler = ReferenceHandler.Preserve },
            new() { ReferenceHandler = ReferenceHandler.IgnoreCycles },
            new() { DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault },
            new() { DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull },
            new() { IgnoreReadOnlyFields = true, IgnoreReadOnlyProperties = true },
            new() { PropertyNamingPolicy = JsonNamingPolicy.KebabCaseUpper, DictionaryKeyPolicy = JsonNamingPolicy.CamelCase },
            new() { NumberHandling = JsonNumberHandling.WriteAsString | JsonNumberHandling.AllowNamedFloatingPointLiterals },
            new() { PreferredObjectCreationHandling = JsonObjectCreationHandling.Populate },
            new() { UnmappedMemberHandling = JsonUnmappedMemberHandling.Disallow, UnknownTypeHandling = JsonUnknownTypeHandling.JsonNode },
            new() { MaxDepth = 1, WriteIndented = true, Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) } },
            CampContext.Default.Options,
            NamedCampContext.Default.Options,
            WritingCampContext.Default.Options,
        ];
        foreach (JsonSerializerOptions options in choices)
        {
            Subsystem.JsonOptions = options;
            CheckComesBack(Camp.Played(), line: Array.IndexOf(choices, options));
        }
    }

    public void TestGeneratedContextGivesItsNamesAndConverters()
    {
        Subsystem.JsonOptions = NamedCampContext.Default.Options;
        string seen = SeenByGDScript(Camp.Played());
        Check(seen.Contains("'rest_day':'Friday'") && seen.Contains("'Motto':null") && seen.Contains("'flag':'#3'") && !seen.Contains("cache"), seen);
    }

    public void TestConvertersOfTypesMembersAndKeys()
    {
        var data = (new Code(1), (Code?)null, new Dictionary<Code, Code?> { [new(2)] = new(3) }, new Priced { Price = 0.1234567890123456789012345m, Place = (Vector2.One, 0.1f) });
        CheckComesBack(data);
        Check(SeenByGDScript(data).Contains("'Item1':'#1','Item2':null,'Item3':{'key 2':'#3'}"));
        Subsystem.RegisterClass<Code>();
        CheckComesBack(new object[] { new Code(4) });
        Check(LoadText<Code[]>("['#1', 'x']").Message.Contains("at $[1]: FormatException"));
    }

    public void TestJsonValuesAndExtensionData()
    {
        const string json = """{"a":[1,2.5,null,123456789012345678901234567890],"@id":true}""";
        CheckComesBack((JsonDocument.Parse(json).RootElement, JsonNode.Parse(json), new object[] { JsonNode.Parse(json)!, JsonDocument.Parse(json).RootElement }));
        const string extended = "{'Known': 1, 'place': Vector2(1, 2), 'list': [3]}";
        Check(Subsystem.Save("slot", LoadText<Extended<JsonElement>>(extended).Data).Ok);
        CheckEq(Subsystem.Load<Variant>("slot").Data.AsGodotDictionary()["place"].Obj, new Vector2(1, 2));
        CheckEq(LoadText<Extended<object>>(extended).Data?.Rest?["place"], new Vector2(1, 2));
        CheckComesBack(new Extended<object> { Rest = new() { ["a"] = 1 } });
        CheckRefused(new Extended<object> { Rest = new() { ["Known"] = 1 } }, "$.Known", "extension data");
    }

    public void TestAttributesThatCheckAFile()
    {
        Check(LoadText<Strict>("{}").Message.Contains("required member Level"));
        Check(LoadText<Strict>("{'Level': 1, 'Other': 2}").Message.Contains("at $.Other"));
        Subsystem.JsonOptions = new() { PropertyNameCaseInsensitive = true };
        CheckEq(LoadText<Strict>("{'level': '4'}").Data?.Level, 4);
    }

    public void TestResolverMayRemoveRenameAndAddMembers()
    {
        Subsystem.JsonOptions = new() { TypeInfoResolver = new DefaultJsonTypeInfoResolver { Modifiers = { Reshape } } };
        CheckEq(SeenByGDScript(new Progress(1, Vector2.One, 2)), "{'stage':1,'twice':2}");
        CheckEq(Subsystem.Load<Progress>("slot").Data, new(1, default));

        static void Reshape(JsonTypeInfo type)
        {
            if (type.Type == typeof(Progress))
            {
                type.Properties[0].Name = "stage";
                type.Properties[1].ShouldSerialize = (_, _) => false;
                type.Properties[2] = type.CreateJsonPropertyInfo(typeof(int), "twice");
                type.Properties[2].Get = progress => ((Progress)progress).Level * 2;
            }
        }
    }

    public void TestPopulateFillsTheConstructorsCollection()
    {
        Populated loaded = LoadText<Populated>("{'Scores': {'Ada': 1}}").Data!;
        CheckEq((loaded.Scores["ADA"], loaded.Scores.Count, ReferenceEquals(loaded.Scores, loaded.Initial)), (1, 1, true));
    }

    private sealed class Populated
    {
        public Populated() => Initial = Scores;

        [JsonObjectCreationHandling(JsonObjectCreationHandling.Populate)]
        public Dictionary<string, int> Scores { get; } = new(StringComparer.OrdinalIgnoreCase) { ["initial"] = 0 };

        [JsonIgnore]
        public object Initial { get; }
    }

    [JsonUnmappedMemberHandling(JsonUnmappedMemberHandling.Disallow)]
    private sealed class Strict
    {
        public required int Level { get; init; }
    }

    private sealed class Extended<T>
    {
        public int Known { get; set; }

        [JsonExtensionData]
        public Dictionary<string, T>? Rest { get; set; }
    }

    private sealed class Priced
    {
        [JsonConverter(typeof(AsNumber))]
        public decimal? Price { get; set; }

        [JsonConverter(typeof(HandedBack))]
        public (Vector2, float) Place { get; set; }
    }

    private sealed class AsNumber : JsonConverter<decimal>
    {
        public override decimal Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => reader.GetDecimal();

        public override void Write(Utf8JsonWriter writer, decimal value, JsonSerializerOptions options) => writer.WriteNumberValue(value);
    }

    private sealed class HandedBack : JsonConverter<(Vector2, float)>
    {
        public override (Vector2, float) Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
            JsonSerializer.Deserialize<(Vector2, float)>(ref reader, options);

        public override void Write(Utf8JsonWriter writer, (Vector2, float) value, JsonSerializerOptions options) => JsonSerializer.Serialize(writer, value, options);
    }
}

[JsonConverter(typeof(CodeConverter))]
public readonly record struct Code(int Number);

public sealed class CodeConverter : JsonConverter<Code>
{
    public override Code Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => new(int.Parse(reader.GetString()!.TrimStart('#')));

    public override void Write(Utf8JsonWriter writer, Code value, JsonSerializerOptions options) => writer.WriteStringValue($"#{value.Number}");

    public override Code ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => new(int.Parse(reader.GetString()![4..]));

    public override void WriteAsPropertyName(Utf8JsonWriter writer, Code value, JsonSerializerOptions options) => writer.WritePropertyName($"key {value.Number}");
}

public class Tent
{
    public Camp? Camp { get; init; }
}

public sealed class BigTent : Tent
{
    public int Beds { get; set; }
}

/// <summary>Has one of each thing that some option of System.Text.Json would drop.</summary>
public sealed class Camp
{
    public readonly Stack<int> Undo = new();
    public int Lives = 3;
    private readonly List<DateTime> _nights = [];

    [JsonPropertyName("Motto")]
    [JsonIgnore(Condition = JsonIgnoreCondition.WhenWritingNull)]
    public string? Motto { get; set; } = "onward";

    public List<Tent> Tents { get; } = [new()];

    public Dictionary<string, float> Stores { get; private set; } = [];

    public Dictionary<DayOfWeek, Vector2> Plan { get; init; } = [];

    public DayOfWeek RestDay { get; set; }

    public Code Flag { get; set; }

    [JsonConverter(typeof(JsonStringEnumConverter<DayOfWeek>))]
    public DayOfWeek PayDay { get; set; }

    [JsonIgnore]
    public int Cache { get; set; }

    [JsonInclude]
    public int Wood { get; private set; }

    public int Nights => _nights.Count;

    public static Camp Played()
    {
        var camp = new Camp { Lives = 0, Wood = 4, Motto = null, RestDay = DayOfWeek.Friday, PayDay = DayOfWeek.Monday, Flag = new(3), Plan = new() { [DayOfWeek.Monday] = Vector2.Up } };
        camp.Stores = new() { ["Dry Wood"] = 0.1f };
        camp.Tents.AddRange([new BigTent { Camp = camp, Beds = 2 }, camp.Tents[0]]);
        camp.Undo.Push(1);
        camp.Undo.Push(2);
        camp._nights.Add(DateTime.UnixEpoch);
        return camp;
    }
}

[JsonSerializable(typeof(Camp))]
public partial class CampContext : JsonSerializerContext;

[JsonSerializable(typeof(Camp))]
[JsonSerializable(typeof(BigTent))]
[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.SnakeCaseLower, UseStringEnumConverter = true, IncludeFields = true, IgnoreReadOnlyProperties = true)]
public partial class NamedCampContext : JsonSerializerContext;

[JsonSerializable(typeof(Camp))]
[JsonSourceGenerationOptions(GenerationMode = JsonSourceGenerationMode.Serialization)]
public partial class WritingCampContext : JsonSerializerContext;
