using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Text.Json;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public partial class RandomGraphTest : SaveCase
{
    private static readonly int FirstSeed = int.TryParse(OS.GetEnvironment("FERROKIT_SEED"), out int seed) ? seed * 1000 : 0;

    public void TestRandomGraphsComeBackWithTheSameStructure()
    {
        KitSaveSerializer[] serializers = [new KitJsonSerializer(), new KitYamlSerializer(), new KitBinarySerializer()];
        JsonSerializerOptions?[] options = [null, new() { ReferenceHandler = ReferenceHandler.Preserve }, new(JsonSerializerDefaults.Web), ThingContext.Default.Options];
        Subsystem.RegisterClass<IThing>();
        for (int seed = FirstSeed; seed < FirstSeed + 240; seed++)
        {
            (Subsystem.Serializer, Subsystem.JsonOptions) = (serializers[seed % 3], options[seed % 4]);
            CheckComesBack(new Maker(seed).Graph(), line: seed);
        }
    }

    public void TestComparerSeesEachKindOfDifference()
    {
        var thing = new Thing(1);
        (object, object)[] different =
        [
            (1, 1L),
            (0.0, -0.0),
            (1.0m, 1.00m),
            (new Thing(1), new Thing(2)),
            (new Thing(1), new Crate(1)),
            (new[] { thing, thing }, new[] { new Thing(1), new Thing(1) }),
            (new[] { new Thing(1), new Thing(1) }, new[] { thing, thing }),
            (new Stack<int>([1, 2]), new Stack<int>([2, 1])),
            (new int[1, 2], new int[2, 1]),
            (new HashSet<string>(), new HashSet<string>(StringComparer.OrdinalIgnoreCase)),
        ];
        Check(different.All(pair => Structure.Difference(pair.Item1, pair.Item2) is not null));
        CheckEq(Structure.Difference(new Maker(1).Graph(), new Maker(1).Graph()), null);
    }

    public void TestDamagedGraphsLoadOrFailInGoodOrder()
    {
        Subsystem.RegisterClass<IThing>();
        string[] marks = ["@id", "@ref", "@type", "@types", "@value", "@size", "@comparer", "@members", "$id", "$ref", "$values"];
        for (int seed = FirstSeed; seed < FirstSeed + 120; seed++)
        {
            var random = new Random(seed);
            Check(Subsystem.Save("slot", new Maker(seed).Graph()).Ok);
            Variant data = Subsystem.Load<Variant>("slot").Data;
            Godot.Collections.Dictionary[] tables = [.. TablesIn(data)];
            Variant[] odd = [default, 1, 2, -1, "1", "Thing", "Crate", "int[,]", 0.5, new Godot.Collections.Array { 1 }, new Godot.Collections.Dictionary()];
            for (int edit = 0; edit < 3; edit++)
            {
                var table = tables[random.Next(tables.Length)];
                table[random.Next(2) == 0 || table.Count == 0 ? marks[random.Next(marks.Length)] : table.Keys.ElementAt(random.Next(table.Count))] = odd[random.Next(odd.Length)];
            }
            Check(Subsystem.Save("slot", data).Ok);
            KitSaveResult loaded = Subsystem.Load<Thing>("slot");
            Check(loaded.Ok || (loaded.Error == Error.InvalidData && loaded.Message.Contains("at $")), $"seed {seed}: {loaded}");
        }
    }

    private static IEnumerable<Godot.Collections.Dictionary> TablesIn(Variant data) => data.VariantType switch
    {
        Variant.Type.Dictionary => data.AsGodotDictionary().Values.SelectMany(TablesIn).Prepend(data.AsGodotDictionary()),
        Variant.Type.Array => data.AsGodotArray().SelectMany(TablesIn),
        _ => [],
    };

    private sealed class Maker(int seed)
    {
        private readonly Random _random = new(seed);
        private readonly List<Thing> _things = [];
        private readonly List<object> _collections = [];

        public Thing Graph()
        {
            for (int id = _random.Next(1, 12); id > 0; id--)
            {
                _things.Add(_random.Next(3) switch { 0 => new Thing(id), 1 => new Crate(id), _ => new Pointer(id, _things.LastOrDefault()) });
            }
            foreach (Thing thing in _things)
            {
                thing.Fill(Value(3), Many(() => _random.Next(4) == 0 ? new Tag(Text(), Pick(_things)) : (IThing)Pick(_things)), _random.Next(3) == 0 ? null : Pick(_things));
                (thing as Crate)?.Pack(Many(() => Pick(_things)), Collection(() => Pick(_things)) as IEnumerable<Thing>);
            }
            return _things[0];
        }

        private T Pick<T>(IReadOnlyList<T> choices) => choices[_random.Next(choices.Count)];

        private List<T> Many<T>(Func<T> make) => [.. Enumerable.Range(0, _random.Next(4)).Select(_ => make())];

        private string Text() => Pick(["", "a", "A", "@id", "@type", "$ref", "$class", "#1", "&b", "1", "true", "null", "存档 😀", "x\ny: z", "\uFEFF"]);

        private object? Value(int depth) => _random.Next(depth == 0 ? 16 : 26) switch
        {
            0 => null,
            1 => _random.Next() - _random.Next(),
            2 => (ulong)_random.NextInt64() * 2,
            3 => BitConverter.Int32BitsToSingle((int)_random.NextInt64()),
            4 => BitConverter.Int64BitsToDouble(_random.NextInt64()),
            5 => new decimal(_random.Next(), _random.Next(), _random.Next(), _random.Next(2) == 0, (byte)_random.Next(29)),
            6 => (char)_random.Next(0x10000),
            7 => Text(),
            8 => new DateTime(_random.NextInt64(DateTime.MaxValue.Ticks), (DateTimeKind)_random.Next(2)),
            9 => TimeSpan.FromTicks(_random.NextInt64() - _random.NextInt64()),
            10 => (DayOfWeek)_random.Next(9),
            11 => new Vector2(_random.NextSingle(), -1),
            12 => new Tag(Text(), Pick(_things)),
            13 when _collections.Count > 0 => Pick(_collections),
            < 16 => Pick(_things),
            16 => (Value(depth - 1), _random.Next()),
            17 => new[,] { { Value(depth - 1) }, { Value(depth - 1) } },
            18 => new ArrayList(Many(() => Value(depth - 1))),
            19 => Keyed(Text, depth),
            20 => Keyed(() => Pick(_things), depth),
            21 => Keyed(() => (_random.Next(3), Text()), depth),
            22 => Collection(() => _random.Next(9)),
            23 => Collection(() => Pick(_things)),
            _ => Sequence(Many(() => Value(depth - 1))),
        };

        private object Collection<T>(Func<T> make) => _random.Next(8) switch
        {
            0 => Kept(Many(make).ToHashSet()),
            1 => Kept(new SortedSet<T>(Many(make))),
            2 => Kept(Many(make).ToImmutableHashSet()),
            3 => Kept(Many(make).ToImmutableSortedSet()),
            4 => Kept(Many(make).ToFrozenSet()),
            _ => Sequence(Many(make)),
        };

        private object Sequence<T>(List<T> items) => Kept(_random.Next(11) switch
        {
            0 => items.ToArray(),
            1 => new Stack<T>(items),
            2 => new Queue<T>(items),
            3 => new LinkedList<T>(items),
            4 => new ConcurrentStack<T>(items),
            5 => items.ToImmutableList(),
            6 => items.ToImmutableArray(),
            7 => ImmutableStack.CreateRange(items),
            8 => ((List<T>)Kept(items)).AsReadOnly(),
            _ => items,
        });

        private object Keyed<T>(Func<T> key, int depth) where T : notnull
        {
            var entries = new Dictionary<T, object?>(_random.Next(2) == 0 ? StringComparer.OrdinalIgnoreCase as IEqualityComparer<T> : null);
            Many(key).ForEach(each => entries[each] = Value(depth - 1));
            return Kept(_random.Next(6) switch
            {
                0 => new SortedDictionary<T, object?>(entries, StringComparer.Ordinal as IComparer<T> ?? (IComparer<T>?)(new ByText() as IComparer<T>)),
                1 => new ConcurrentDictionary<T, object?>(entries, entries.Comparer),
                2 => entries.ToImmutableDictionary(entries.Comparer),
                3 => entries.AsReadOnly(),
                _ => entries,
            });
        }

        private object Kept(object collection)
        {
            _collections.Add(collection);
            return collection;
        }
    }

    private sealed class ByText : IComparer<(int, string)>
    {
        public int Compare((int, string) left, (int, string) right) => string.CompareOrdinal($"{left}", $"{right}");
    }
}

public interface IThing;

public readonly record struct Tag(string Text, Thing Owner) : IThing;

/// <summary>Equal by its id, which is private, so that a set of them is right only if that is loaded first.</summary>
public class Thing(int id) : IThing, IComparable<Thing>
{
    private Thing? _friend;

    public object? Anything { get; private set; }

    public List<IThing> Parts { get; } = [];

    public Thing? Friend { get => _friend; set => _friend = value; }

    public void Fill(object? anything, List<IThing> parts, Thing? friend)
    {
        (Anything, _friend) = (anything, friend);
        Parts.AddRange(parts);
    }

    public int CompareTo(Thing? other) => GetHashCode().CompareTo(other?.GetHashCode());

    public override bool Equals(object? other) => other is Thing && other.GetHashCode() == id;

    public override int GetHashCode() => id;

    public override string ToString() => $"{id}";
}

public sealed class Crate(int id) : Thing(id)
{
    private readonly Dictionary<Thing, int> _counts = [];

    public IEnumerable<Thing>? Contents { get; set; }

    public void Pack(List<Thing> things, IEnumerable<Thing>? contents)
    {
        things.ForEach(thing => _counts[thing] = _counts.GetValueOrDefault(thing) + 1);
        Contents = contents;
    }
}

public sealed class Pointer(int id, Thing? target) : Thing(id)
{
    public Thing? Target { get; } = target;
}

[JsonSerializable(typeof(Thing))]
public partial class ThingContext : JsonSerializerContext;
