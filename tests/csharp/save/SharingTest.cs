using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public partial class SharingTest : SaveCase
{
    public void TestObjectThatAppearsTwiceLoadsAsOne()
    {
        var room = new Room { Name = "hall" };
        var (list, tracked) = RoundTrip((new List<Room> { room }, room));
        Check(ReferenceEquals(list[0], tracked));
        CheckEq(SeenByGDScript(new[] { room, room }), "[{'@id':1,'Name':'hall','Doors':[]},{'@ref':1}]");
    }

    public void TestEngineObjectThatAppearsTwiceLoadsAsOne()
    {
        Subsystem.RegisterClass(GD.Load<Script>("res://csharp/save/Relic.cs"), "Relic");
        var relic = new Relic { Charges = 2 };
        var (first, thing, anything, list) = RoundTrip<(Relic, IThing, object, Godot.Collections.Array<Relic>)>((relic, relic, relic, [relic]));
        CheckEq<object[]>([first.Charges, thing, anything, list[0]], [2, first, first, first]);
    }

    public void TestLongMazeOfRoomsThatLeadToEachOther()
    {
        Room[] rooms = [.. Enumerable.Range(0, 2000).Select(at => new Room { Name = $"{at}" })];
        for (int at = 1; at < rooms.Length; at++)
        {
            rooms[at].Doors.Add(rooms[at - 1]);
            rooms[at - 1].Doors.Add(rooms[at]);
        }
        CheckComesBack(rooms);
        CheckComesBack(rooms[0]);
        CheckComesBack(new Dictionary<string, Room> { ["exit"] = rooms[^1] }.AsReadOnly());
        CheckComesBack(rooms[..1]);
    }

    public void TestCirclesThroughConstructorsSettersAndSets()
    {
        var guild = new Guild("north");
        guild.Join(new Recruit(guild, "Ada") { Mentor = new Recruit(guild, "Bo") });
        Guild loaded = CheckComesBack(guild);
        Check(loaded.Roll.All(recruit => loaded.Ranks.ContainsKey(recruit) && loaded.Founders.Contains(recruit) == (recruit.Name == "Ada")));
        CheckComesBack(guild.Founders);
        CheckComesBack(guild.Roll[1]);
    }

    public void TestCallbackSeesTheWholeCircle()
    {
        var (left, right) = (new Counting(), new Counting());
        (left.Others, right.Others) = ([right], [left, right]);
        Counting loaded = RoundTrip(left);
        CheckEq((loaded.Seen, loaded.Others[0].Seen), (2, 3));
    }

    public void TestPatchMayRemoveOrRetypeTheMemberThatHeldTheObject()
    {
        var (room, numbers) = (new Room { Name = "hall" }, new List<int> { 1 });
        Check(Subsystem.Save("slot", new { Gone = room, Kept = new[] { room, room }, List = numbers, Array = numbers }).Ok);
        Patched? loaded = Subsystem.Load<Patched>("slot").Data;
        CheckEq((loaded?.Kept[0].Name, ReferenceEquals(loaded?.Kept[0], loaded?.Kept[1]), loaded?.List[0], loaded?.Array[0]), ("hall", true, 1, 1L));
    }

    public void TestMigrationsKeepWhatIsShared()
    {
        var room = new Room();
        Check(Subsystem.Save("slot", new { Rooms = new[] { room, room } }).Ok);
        Subsystem.Version = 3;
        Subsystem.AddMigration(1, (Godot.Collections.Dictionary old) => new Godot.Collections.Dictionary { ["Kept"] = old["Rooms"] });
        Subsystem.AddMigration(2, (Patched old) => old.Kept);
        Check(Subsystem.Load<Room[]>("slot").Data is [{ } first, { } second] && first == second);
    }

    public void TestBrokenReferencesFailTheLoad()
    {
        Check(LoadText<Room[]>("[{'@ref': 4}]").Message.Contains("at $[0]: the save has no object"));
        Check(LoadText<Room[]>("[{'@id': 1, '@ref': 1}]").Data is [{ Name: "" }]);
        Check(LoadText<Knot>("{'@id': 1, 'Inner': [{'@ref': 1}]}").Message.Contains("contains itself"));
        Check(LoadText<int[,]>("{'@size': [2000000000, 2000000000], '@value': [1]}").Message.Contains("does not match"));
    }

    public void TestDeepAndEndlessDataIsRefused()
    {
        CheckComesBack(Chain(20_000));
        CheckRefused(Chain(200_000), "$.Next.Next", "limit of 100000 links");
        CheckRefused(Enumerable.Range(0, 100_000).Aggregate(new List<object>(), (inner, _) => [inner]), "$[0][0]", "nesting limit of 128 levels");
        CheckRefused(new[] { Endless() }, "$[0][9999998]", "limit of 10000000 values");
        CheckRefused(Enumerable.Repeat(new string('a', 1 << 20), 100_000).ToArray(), "$[256]", "size limit of 256 MiB");
        CheckRefused(new[] { System.Numerics.BigInteger.One << 4_000_000 }, "$[0]", "limit of 100000 digits");

        static IEnumerable<bool?> Endless()
        {
            while (true)
            {
                yield return null;
            }
        }
    }

    public void TestMigrationThatMakesDataContainItselfFailsTheLoad()
    {
        var circle = new Godot.Collections.Dictionary();
        circle["Next"] = circle;
        Check(Subsystem.Save("slot", 1).Ok);
        Subsystem.Version = 2;
        Subsystem.AddMigration(1, (int _) => circle);
        Check(!Subsystem.Load<Step>("slot").Ok);
        circle.Clear();
    }

    private static Step Chain(int length) => Enumerable.Range(1, length - 1).Aggregate(new Step(), (next, at) => at % 5 == 0 ? new Step { Next = next } : new LongStep { Next = next });

    private record struct Knot(ImmutableList<Knot> Inner);

    private sealed record Patched(Room[] Kept, List<int> List, long[] Array);

    private sealed class LongStep : Step;

    private class Step
    {
        public Step? Next { get; set; }
    }

    private sealed class Room
    {
        public string Name { get; set; } = "";

        public List<Room> Doors { get; } = [];
    }

    private sealed class Guild(string name)
    {
        public string Name { get; } = name;

        public List<Recruit> Roll { get; } = [];

        public Dictionary<Recruit, (Guild Guild, int Rank)> Ranks { get; } = [];

        public ImmutableHashSet<Recruit> Founders { get; private set; } = [];

        public void Join(Recruit founder) => Founders = Founders.Add(founder);
    }

    private sealed class Recruit
    {
        private Recruit? _mentor;

        public Recruit(Guild guild, string name)
        {
            (Guild, Name) = (guild, name);
            guild.Roll.Add(this);
            guild.Ranks[this] = (guild, guild.Roll.Count);
        }

        public Guild Guild { get; }

        public string Name { get; }

        public List<Recruit> Pupils { get; } = [];

        public Recruit? Mentor { get => _mentor; set => (_mentor = value)?.Pupils.Add(this); }

        public override bool Equals(object? other) => (other as Recruit)?.Name == Name;

        public override int GetHashCode() => Name.GetHashCode();
    }

    private sealed class Counting : IJsonOnDeserialized
    {
        public List<Counting> Others { get; set; } = [];

        [JsonIgnore]
        public int Seen { get; private set; }

        public void OnDeserialized() => Seen = Others.Sum(other => other.Others.Count);
    }
}
