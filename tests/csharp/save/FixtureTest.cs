using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

/// <summary>
/// The files in <c>fixtures</c> are kept for good. Those of <c>csharp_1</c> are plain System.Text.Json
/// shapes in format 1, and those of <c>csharp_2</c> have Ferrokit's marks.
/// </summary>
public partial class FixtureTest : SaveCase
{
    private static readonly JsonSerializerOptions Preserving = new() { IncludeFields = true, ReferenceHandler = ReferenceHandler.Preserve };
    private static readonly JsonSerializerOptions Snake = new()
    {
        IncludeFields = true,
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DictionaryKeyPolicy = JsonNamingPolicy.SnakeCaseLower,
        NumberHandling = JsonNumberHandling.WriteAsString,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.KebabCaseLower) },
    };

    public void TestSavesWithoutMarksOpenWhole()
    {
        foreach (string slot in (string[])["json", "yaml", "binary"])
        {
            CheckOpens("csharp_1", slot, Journal.Played());
        }
        Subsystem.JsonOptions = Snake;
        CheckOpens("csharp_1", "snake_case", Journal.Played());
    }

    public void TestSavesOfReferenceHandlerPreserveOpenWithOrWithoutIt()
    {
        foreach (JsonSerializerOptions? options in (JsonSerializerOptions?[])[Preserving, null])
        {
            Subsystem.JsonOptions = options;
            CheckOpens("csharp_1", "preserve", Party.Played());
        }
    }

    public void TestSavesWithMarksOpenWhole()
    {
        CheckOpens("csharp_2", "json", Marked());
    }

    private static (Party, Journal, object[], IList<int>, Dictionary<string, object>, Dictionary<(int, int), Thing>) Marked() => (
        Party.Played(),
        Journal.Played(),
        [1, new[,] { { 1f }, { 2f } }, new List<DayOfWeek?> { null }, ImmutableDictionary.Create<string, string>(StringComparer.Ordinal, StringComparer.OrdinalIgnoreCase)],
        new[] { 1 },
        new(StringComparer.OrdinalIgnoreCase) { ["gold"] = 5 },
        new() { [(1, 2)] = Enumerable.Range(1, 50).Aggregate(new Thing(0), (target, id) => new Pointer(id, target)) });

    private void CheckOpens<T>(string folder, string slot, T expected)
    {
        DirAccess.MakeDirRecursiveAbsolute(Subsystem.Directory);
        DirAccess.CopyAbsolute($"res://csharp/save/fixtures/{folder}/{slot}.save", Subsystem.SlotPath(slot));
        KitSaveResult<T> loaded = Subsystem.Load<T>(slot);
        CheckEq(loaded.Ok ? Structure.Difference(expected, loaded.Data) : loaded.Message, null, slot);
    }

    private enum Weather { Clear, HeavyRain }

    [JsonDerivedType(typeof(Wolf), "wolf")]
    private class Beast
    {
        public string Name { get; set; } = "";
    }

    private sealed class Wolf : Beast
    {
        public Party? Party { get; set; }
    }

    private sealed class Purse(int coins)
    {
        public int Coins => coins;
    }

    private sealed class Tags : ICollection<string>
    {
        private readonly List<string> _tags = [];

        public int Count => _tags.Count;

        public bool IsReadOnly => false;

        public void Add(string item) => _tags.Add(item);

        public void Clear() => _tags.Clear();

        public bool Contains(string item) => _tags.Contains(item);

        public void CopyTo(string[] array, int arrayIndex) => _tags.CopyTo(array, arrayIndex);

        public bool Remove(string item) => _tags.Remove(item);

        public IEnumerator<string> GetEnumerator() => _tags.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    private sealed class Party
    {
        public List<Beast> Beasts = [];

        public Beast? Leader { get; set; }

        public List<Beast> SameBeasts { get; set; } = [];

        public Dictionary<string, Beast> ByRole { get; set; } = [];

        public Vector2 Place { get; set; }

        public static Party Played()
        {
            var party = new Party { Place = new(1, 2) };
            party.Beasts = party.SameBeasts = [new() { Name = "Cat" }, party.Leader = party.ByRole["guard"] = new Wolf { Name = "Fang", Party = party }];
            return party;
        }
    }

    private sealed class Journal
    {
        private readonly List<string> _notes = [];
        private float _volume;

        public (long, ulong, Int128, float, double, decimal, Half, char, bool, int?) Numbers;
        public (DateTime, DateTimeOffset, DateOnly, TimeOnly, TimeSpan, Guid, Uri?, Version?) Times;
        public (Vector2, Color, Transform2D, StringName?, NodePath?, byte[]?, Variant) Engine;
        public (Stack<int>, ConcurrentStack<int>, ImmutableStack<int>, Queue<int>, HashSet<int>, ImmutableArray<int>, ObservableCollection<int>, IList<int>, Memory<int>) Lists;
        public (Dictionary<int, int>, Dictionary<Weather, int>, Dictionary<bool, int>, Dictionary<Vector2I, int>, Dictionary<double, int>, SortedList<string, int>) Keys;
        public (Godot.Collections.Array<int>, Godot.Collections.Dictionary<string, Vector2>, Godot.Collections.Dictionary) Containers;

        public Weather Weather { get; init; }

        public Beast? Pet { get; private set; }

        public Purse? Purse { get; set; }

        public Tags Tags { get; } = [];

        public IReadOnlyList<string> Notes => _notes;

        public float Volume { get => _volume * 100; set => _volume = value / 100; }

        public Dictionary<string, object?> Anything { get; set; } = [];

        public static Journal Played()
        {
            var time = new DateTime(2024, 2, 29, 1, 2, 3, 400, DateTimeKind.Utc);
            var journal = new Journal
            {
                Numbers = (long.MinValue, ulong.MaxValue, Int128.MinValue, 0.1f, double.NaN, 1.50m, (Half)0.5, 'x', true, null),
                Times = (time, new DateTimeOffset(time).ToOffset(new(2, 0, 0)), new(2024, 2, 29), new(1, 2, 3, 4), new(-1, 2, 3, 4, 5), new("11111111-2222-3333-4444-555555555555"), new("a/b", UriKind.Relative), new(1, 2)),
                Engine = (new(1, 2), Colors.Red, Transform2D.FlipX, "name", "a/b:c", [0, 255], 2.0),
                Lists = (new([1, 2]), new([1, 2]), ImmutableStack.Create(1, 2), new([1, 2]), [2, 1], [1, 2], [1, 2], new List<int> { 1 }, new[] { 1 }),
                Keys = (new() { [-1] = 1 }, new() { [Weather.HeavyRain] = 1 }, new() { [true] = 1 }, new() { [Vector2I.One] = 1 }, new() { [0.5] = 1 }, new() { ["$id"] = 1 }),
                Containers = ([1], new() { ["a"] = Vector2.One }, new() { [1] = "a" }),
                Weather = Weather.HeavyRain,
                Pet = new Wolf { Name = "Fang" },
                Purse = new(7),
                Tags = { "a" },
                Volume = 50,
                Anything = { ["a"] = 2.0, ["b"] = "text", ["c"] = Vector2.One, ["d"] = null },
            };
            journal._notes.Add("note");
            return journal;
        }
    }
}
