using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Linq;
using System.Numerics;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public partial class MembersTest : SaveCase
{
    public void TestNumbersTextsAndTimes()
    {
        CheckComesBack((sbyte.MinValue, byte.MaxValue, short.MinValue, ushort.MaxValue, uint.MaxValue, Int128.MinValue, UInt128.MaxValue, BigInteger.Pow(-7, 99)));
        CheckComesBack(((Half)0.1, Half.NaN, -0f, 1.500m, decimal.MinValue, new Complex(1, -2), System.Numerics.Matrix3x2.Identity, new System.Drawing.Point(1, 2)));
        CheckComesBack((default(char), '\uD800', '\uFEFF', "\uFEFFa", "\uFFFEb", new System.Text.StringBuilder("c"), new Uri("a/b", UriKind.Relative), new Version(1, 2)));
        CheckComesBack((DateTime.MinValue, DateTime.MaxValue, DateTime.Now, DateTime.UtcNow, DateTimeOffset.UnixEpoch.ToOffset(new(5, 30, 0)), DateOnly.MaxValue, TimeOnly.MaxValue, TimeSpan.MinValue));
        CheckComesBack((Wide.All, (Wide)5, (DayOfWeek?)null, (Wide?)Wide.All));
        CheckRefused(new[] { "a", "b\uD800" }, "$[1]", "surrogate");
    }

    public void TestNumberThatDoesNotFitFailsTheLoad()
    {
        foreach (string text in (string[])["[300]", "[-1]", "[1.5]", "['x']", "[null]", "[true]"])
        {
            Check(LoadText<List<byte>>(text).Message.Contains("at $[0]: expected byte"), text);
        }
    }

    public void TestPrivateAndReadOnlyMembersAreKept()
    {
        var paladin = new Paladin("Ada");
        paladin.Train();
        CheckComesBack(paladin);
        CheckComesBack(new Money(5).Plus(2));
        CheckComesBack(new { Level = 1, Inner = new { Names = new[] { "a" } } });
    }

    public void TestAnyConstructorWillDo()
    {
        CheckComesBack(Hidden.Make(4));
        CheckComesBack(new FromConfig(new Progress(3, Godot.Vector2.One)));
        CheckComesBack(new Doubling(2) { Left = 0 });
        CheckEq(RoundTrip(new Locked("abc")).Announce(), 3);
    }

    public void TestMemberThatTheSaveLacksKeepsItsInitialValue()
    {
        CheckEq(LoadText<FromConfig>("{'Level': 2}").Data?.Tags, ["new"]);
        CheckEq(LoadText<Progress>("{'Level': 2}").Data, new(2, default));
    }

    public void TestSettersRunAndTheirOrderDoesNotMatter()
    {
        var stats = new Stats { Maximum = 200, Health = 150 };
        CheckEq(CheckComesBack(stats).Applied, 150);
        stats.Overheal(300);
        CheckComesBack(stats);
        CheckEq(LoadText<Stats>("{'Health': 150, 'Maximum': 200}").Data?.Health, 150);
    }

    public void TestEditedPropertyWinsOverItsFieldAndIsChecked()
    {
        CheckEq(LoadText<Stats>("{'Health': 999, 'Maximum': 200, '_health': 5, '_maximum': 200}").Data?.Health, 200);
        Check(LoadText<Stats>("{'Maximum': -1, '_maximum': 200}").Message.Contains("at $.Maximum: ArgumentOutOfRangeException"));
    }

    public void TestFileShowsEachListOnceAndComputedValuesToo()
    {
        var shelf = new Shelf();
        CheckEq(SeenByGDScript(shelf), "{'Items':[],'Count':0,'Lengths':[]}");
        shelf.Add("key");
        CheckEq(SeenByGDScript(shelf), "{'Items':['key'],'Count':1,'First':'key','Lengths':[3]}");
        CheckEq(RoundTrip(shelf).Items, ["key"]);
    }

    public void TestIgnoredMembersAndEventsAreLeftOut()
    {
        var wired = new Wired { Secret = "x", Kept = 1 };
        wired.Changed += () => Check(false);
        CheckEq(SeenByGDScript(wired), "{'Kept':1}");
    }

    public void TestConstructorGoesOnHearingItsOwnObjects()
    {
        Listener loaded = RoundTrip(new Listener { Items = { 1 } });
        loaded.Items.Add(2);
        CheckEq(loaded.Heard, 2);
    }

    public void TestWhatCannotBeSavedIsRefusedWithItsPath()
    {
        CheckRefused(new[] { new Holding<Action>(() => { }) }, "$[0]._held", "[JsonIgnore]");
        CheckRefused(new Holding<Random>(new()), "$._held", "RandomNumberGenerator");
        CheckRefused(new Holding<nint>(1), "$._held", "IntPtr");
        CheckRefused(new Holding<Type>(typeof(int)), "$._held", "cannot be saved");
        CheckRefused(new Holding<Lazy<int>>(new(1)), "$._held", "Lazy<int>");
        CheckRefused(new Holding<System.Threading.Tasks.Task>(System.Threading.Tasks.Task.CompletedTask), "$._held", "cannot be saved");
        CheckRefused(new Holding<Four>(new()), "$._held", "Four cannot be saved");
        CheckRefused(new Dictionary<string, Holding<KitSaveSubsystem>> { ["a b"] = new(Subsystem) }, "$[\"a b\"]._held", "cannot be saved");
        Check(Subsystem.Save("slot", new Holding<Node>(this)).Message.Contains("_held"));
        CheckComesBack(new Holding<Action?>(null));
    }

    [Flags]
    private enum Wide : ulong { All = ulong.MaxValue }

    [System.Runtime.CompilerServices.InlineArray(4)]
    private struct Four
    {
        public int First;
    }

    private readonly struct Money(long cents)
    {
        public Money Plus(long more) => new(cents + more);
    }

    private class Fighter
    {
        public readonly List<string> Moves = ["kick"];
        private int _rank;

        public virtual int Speed { get; set; }

        public int Power { get; protected set; }

        protected int Stamina { get; set; }

        internal int Luck { get; init; } = Random.Shared.Next();

        public virtual void Train()
        {
            (_rank, Power, Stamina) = (_rank + 1, 2, 3);
            Moves.Add("punch");
        }
    }

    private sealed class Paladin(string name) : Fighter
    {
        private readonly int _seed = Random.Shared.Next();
        private int _rank = 10;

        public override int Speed { get; set; }

        public new string Power { get; set; } = "";

        public override void Train()
        {
            base.Train();
            (_rank, Speed, Power) = (_rank + 1, 4, name + _seed);
        }
    }

    private sealed class Hidden
    {
        private Hidden(int seed, string unused) => Value = seed + unused.Length;

        public int Value { get; }

        public static Hidden Make(int seed) => new(seed, "ab");
    }

    private sealed class FromConfig(Progress config)
    {
        public List<string> Tags = ["new"];

        public int Level { get; } = config?.Level ?? 0;
    }

    private sealed class Locked(string text)
    {
        private readonly object _gate = new();
        private readonly int _length = text?.Length ?? 0;

        public event Action Announced = () => { };

        public int Announce()
        {
            lock (_gate)
            {
                Announced();
                return _length;
            }
        }
    }

    private sealed class Doubling
    {
        public Doubling(int size, int left = 1) => (Size, Left) = (size * 2, left > 0 ? left : throw new ArgumentOutOfRangeException(nameof(left)));

        public int Size { get; }

        public int Left { get; set; }
    }

    private sealed class Stats
    {
        private int _health, _maximum = 100;

        public int Health { get => _health; set => Applied = _health = Math.Min(value, _maximum); }

        public int Maximum { get => _maximum; set => _maximum = value > 0 ? value : throw new ArgumentOutOfRangeException(nameof(value)); }

        public int Applied { get; private set; }

        public void Overheal(int health) => _health = health;
    }

    private sealed class Shelf
    {
        private readonly List<string> _items = [];

        public IReadOnlyList<string> Items => _items;

        public int Count => _items.Count;

        public string First => _items[0];

        public IEnumerable<int> Lengths => _items.Select(item => item.Length);

        public Shelf Emptied => new();

        public void Add(string item) => _items.Add(item);
    }

    private sealed class Wired
    {
        private readonly object _gate = new();
        [JsonIgnore]
        private readonly Random _dice = new();
        [NonSerialized]
        private readonly Action _callback = () => { };
        private string _secret = "";

        public event Action? Changed;

        [JsonIgnore]
        public string Secret { get => _secret; set => _secret = value; }

        public int Kept { get; set; }

        public object Use() => (_gate, _dice, _callback, Changed);
    }

    private sealed class Listener
    {
        public Listener() => Items.CollectionChanged += (_, _) => Heard++;

        public ObservableCollection<int> Items { get; } = [];

        public int Heard { get; private set; }
    }

    private sealed class Holding<T>(T held)
    {
        private readonly T _held = held;

        public T Take() => _held;
    }
}
