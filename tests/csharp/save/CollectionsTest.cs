using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Frozen;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Collections.ObjectModel;
using System.Collections.Specialized;
using System.Globalization;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class CollectionsTest : SaveCase
{
    private static readonly int[] Numbers = [3, 1, 2];
    private static readonly Dictionary<string, int> Scores = new() { ["b"] = 1, ["A"] = 2 };
    private static readonly StringComparer AnyCase = StringComparer.OrdinalIgnoreCase;

    public void TestGenericCollectionsKeepTheirOrder()
    {
        CheckEverywhere(new List<int>(Numbers));
        CheckEverywhere(new LinkedList<int>(Numbers));
        CheckEverywhere(new Queue<int>(Numbers));
        CheckEverywhere(new Stack<int>(Numbers));
        CheckEverywhere(new HashSet<int>(Numbers));
        CheckEverywhere(new SortedSet<int>(Numbers));
        CheckEverywhere(new Dictionary<string, int>(Scores));
        CheckEverywhere(new SortedDictionary<string, int>(Scores));
        CheckEverywhere(new SortedList<string, int>(Scores));
        CheckEverywhere(new Collection<int>([.. Numbers]));
        CheckEverywhere(new ObservableCollection<int>(Numbers));
        CheckEverywhere(new System.ComponentModel.BindingList<int>([.. Numbers]));
        CheckEverywhere(new LinkedList<object?>([1, null, "a"]));
    }

    public void TestPriorityQueueKeepsTheTurnsOfEqualPriorities()
    {
        var queue = new PriorityQueue<string, int>(Enumerable.Range(0, 40).Select(at => ($"unit {at}", at * 7 % 3)));
        queue.Dequeue();
        PriorityQueue<string, int> loaded = CheckComesBack(queue);
        CheckEq(Enumerable.Range(0, 39).Select(_ => loaded.Dequeue()).ToArray(), Enumerable.Range(0, 39).Select(_ => queue.Dequeue()).ToArray());
    }

    public void TestConcurrentImmutableAndFrozenCollections()
    {
        CheckEverywhere(new ConcurrentQueue<int>(Numbers));
        CheckEverywhere(new ConcurrentStack<int>(Numbers));
        CheckEverywhere(new ConcurrentBag<int>(Numbers));
        CheckEverywhere(new ConcurrentDictionary<string, int>(Scores, AnyCase));
        CheckEverywhere(Numbers.ToImmutableArray());
        CheckEverywhere(Numbers.ToImmutableList());
        CheckEverywhere(ImmutableQueue.Create(Numbers));
        CheckEverywhere(ImmutableStack.Create(Numbers));
        CheckEverywhere(Scores.Keys.ToImmutableHashSet(AnyCase));
        CheckEverywhere(Scores.Keys.ToImmutableSortedSet(StringComparer.Ordinal));
        CheckEverywhere(Scores.ToImmutableDictionary(AnyCase));
        CheckEverywhere(ImmutableSortedDictionary.Create<string, string>(AnyCase, AnyCase).Add("a", "b"));
        CheckEverywhere(Numbers.ToFrozenSet());
        CheckEverywhere(Scores.ToFrozenDictionary(AnyCase));
        CheckComesBack((default(ImmutableArray<int>), ImmutableArray<int>.Empty, FrozenSet<int>.Empty, ImmutableStack<int>.Empty));
    }

    public void TestCollectionsWithoutTypeArguments()
    {
        CheckEverywhere(new ArrayList { 1, "a", 2.5f, null });
        CheckEverywhere(new Queue(Numbers));
        CheckEverywhere(new Stack(Numbers));
        CheckEverywhere(new Hashtable { [1] = "a", ["1"] = 2, [Vector2I.One] = 3L });
        CheckEverywhere(new SortedList { [2] = 'b', [1] = 'a' });
        CheckEverywhere(new StringCollection { "b", "a" });
        CheckComesBack(new BitArray([true, false, true]));
        CheckEq(CheckComesBack(new Hashtable(AnyCase) { ["a"] = 1 })["A"], 1);
        CheckEq(CheckComesBack(new SortedList(AnyCase) { ["a"] = 1 })["A"], 1);
        CheckEq(CheckComesBack(new OrderedDictionary(AnyCase) { ["b"] = 1, ["a"] = 2 })["A"], 2);
        CheckEq(CheckComesBack(new ListDictionary(AnyCase) { ["b"] = 1, ["a"] = 2 })["A"], 2);
    }

    public void TestArraysTuplesAndSlices()
    {
        CheckEverywhere(new[,] { { 1, 2, 3 }, { 4, 5, 6 } });
        CheckEverywhere(new string?[,,] { { { "a" }, { null } } });
        CheckEverywhere(new int[0, 5]);
        CheckEverywhere(new int[]?[] { [1], null, [] });
        CheckEverywhere((1, "a", 2f, 3m, 'b', (4u, true), 5L, 6.0, Tuple.Create(7, "c")));
        CheckEverywhere(KeyValuePair.Create("a", new ArraySegment<int>(Numbers, 1, 2)));
        CheckComesBack((Numbers.AsMemory(1), new ReadOnlyMemory<byte>([1, 2]), new DictionaryEntry(1, 2), ^2, 1..^1));
        CheckRefused(new[] { Array.CreateInstance(typeof(int), [1, 1], [1, 1]) }, "$[0]", "do not start at 0");
    }

    public void TestReadOnlyViewGoesOnShowingItsCollection()
    {
        CheckEverywhere(Numbers.AsReadOnly());
        CheckEverywhere(new ReadOnlyDictionary<string, int>(new SortedList<string, int>(Scores, AnyCase)));
        CheckEverywhere(new ReadOnlyObservableCollection<int>(new(Numbers)));
        List<int> numbers = [1];
        var (view, list) = CheckComesBack((numbers.AsReadOnly(), numbers));
        list.Add(2);
        CheckEq<IEnumerable<int>>(view, [1, 2]);
    }

    public void TestInterfacesKeepTheirCollections()
    {
        CheckComesBack<(IList<int>, IEnumerable<int>, IReadOnlyCollection<int>, ISet<int>, IReadOnlyDictionary<string, int>, IImmutableList<int>, IList)>(
            (Numbers, new Stack<int>(Numbers), Numbers.ToImmutableArray(), new SortedSet<int>(Numbers), Scores.ToFrozenDictionary(), [1], new ArrayList { 1 }));
        var (query, literal, keys) = RoundTrip<(IEnumerable<int>, IReadOnlyList<int>, ICollection<string>)>((Numbers.Where(number => number > 1), [4, 5], Scores.Keys));
        CheckEq<object[]>([query, literal, keys], [new[] { 3, 2 }, new[] { 4, 5 }, new[] { "b", "A" }]);
    }

    public void TestComparersAreKept()
    {
        CheckEq(CheckComesBack(new Dictionary<string, int>(Scores, AnyCase))["B"], 1);
        CheckEverywhere(new SortedSet<string>(Scores.Keys, StringComparer.Create(CultureInfo.InvariantCulture, CompareOptions.IgnoreSymbols)));
        CheckEverywhere(new HashSet<string>(StringComparer.InvariantCultureIgnoreCase));
        CheckEverywhere(new SortedSet<int>(Numbers, new Nearest(2)));
        CheckEverywhere(new PriorityQueue<string, int>([("a", 1), ("b", 5)], new Nearest(4)));
        CheckComesBack(new Dictionary<string, int>(ReferenceEqualityComparer.Instance) { [new('a', 1)] = 1, [new('a', 1)] = 2 });
        CheckRefused(new[] { new SortedSet<int>(Comparer<int>.Create((a, b) => b - a)) }, "$[0].@comparer", "comparer class of your own");
    }

    public void TestKeysOfAnyType()
    {
        CheckEverywhere(new Dictionary<(int, string), int> { [(1, "a")] = 2 });
        CheckComesBack(new Dictionary<Progress, int> { [new(1, Vector2.One)] = 2 });
        CheckComesBack(new Dictionary<object, int> { [1] = 1, [1L] = 2, ["1"] = 3, [DayOfWeek.Monday] = 4, [true] = 5 });
        CheckComesBack((Keyed(true), Keyed('\0'), Keyed(-1), Keyed(ulong.MaxValue), Keyed(0.1f), Keyed(double.NaN), Keyed(1.50m), Keyed(Guid.NewGuid())));
        CheckComesBack((Keyed(DayOfWeek.Friday), Keyed((DayOfWeek)99), Keyed(DateTime.UtcNow), Keyed(new StringName("a")), Keyed((Variant)1), Keyed("")));
        foreach (string key in (string[])["@id", "@ref", "@type", "@types", "@value", "@comparer", "$id", "$ref", "$type", "$values"])
        {
            CheckEverywhere(new Dictionary<string, long> { [key] = 1 });
            CheckEverywhere(new Godot.Collections.Dictionary { [key] = 1 });
        }

        static Dictionary<T, int> Keyed<T>(T key) where T : notnull => new() { [key] = 1 };
    }

    public void TestGodotsTypedCollections()
    {
        CheckEverywhere(new Godot.Collections.Array<Vector2> { Vector2.One });
        CheckEverywhere(new Godot.Collections.Dictionary<int, Godot.Collections.Array<string>> { [1] = ["a"] });
    }

    public void TestGamesOwnCollectionsKeepTheirMembers()
    {
        CheckComesBack(new Bag { "key", "map" }.Having(5));
        CheckEq(CheckComesBack(new Names { ["Ada"] = 1 })["ADA"], 1);
        CheckEq(CheckComesBack(new Ledger(AnyCase, 3) { ["Ada"] = 1 })["ADA"], 1);
        CheckEq(CheckComesBack(new Levels { new(2, Vector2.One) })[2].Position, Vector2.One);
        CheckComesBack(new Ring(2) { 1, 2, 3 });
        CheckEq(SeenByGDScript(new Names { ["Ada"] = 1 }), "{'Ada':1}");
    }

    public void TestOtherCollectionsAreRefusedWithTheirPath()
    {
        CheckRefused((1, new BlockingCollection<int>()), "$.Item2", "BlockingCollection<int> cannot be saved");
        CheckRefused(new[] { new NameValueCollection() }, "$[0]", "NameValueCollection cannot be saved");
        CheckRefused(new[] { Numbers.ToLookup(number => number) }, "$[0]", "Lookup<int,int>");
        CheckRefused(new[] { Numbers.Order() }, "$[0]", "IOrderedEnumerable<int>");
        CheckRefused(new[] { new LinkedList<int>(Numbers).First }, "$[0]", "LinkedListNode<int>");
    }

    /// <summary>As the root, as an item, and where only <c>object</c> is declared.</summary>
    private void CheckEverywhere<T>(T collection, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
    {
        CheckComesBack(collection, line);
        CheckComesBack((new[] { collection, collection }, new object?[] { collection }, (object?)collection), line);
        CheckComesBack(((object?)collection, 0), line);
    }

    private sealed class Nearest(int target) : IComparer<int>
    {
        public int Compare(int left, int right) => (Math.Abs(left - target), left).CompareTo((Math.Abs(right - target), right));
    }

    private sealed class Bag : Collection<string>
    {
        private int _gold;

        public int Weight { get; private set; }

        public Bag Having(int gold)
        {
            _gold += gold;
            return this;
        }

        protected override void InsertItem(int index, string item)
        {
            Weight += item.Length;
            base.InsertItem(index, item);
        }
    }

    private sealed class Names() : Dictionary<string, int>(AnyCase);

    private sealed class Ledger(IEqualityComparer<string> comparer, int year) : Dictionary<string, int>(comparer)
    {
        public int Year => year;
    }

    private sealed class Levels : KeyedCollection<int, Progress>
    {
        protected override int GetKeyForItem(Progress item) => item.Level;
    }

    private sealed class Ring(int size) : IEnumerable<int>
    {
        private readonly int[] _items = new int[size];
        private int _added;

        public void Add(int item) => _items[_added++ % _items.Length] = item;

        public IEnumerator<int> GetEnumerator() => _items.AsEnumerable().GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
