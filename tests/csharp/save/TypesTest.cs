using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public partial class TypesTest : SaveCase
{
    public interface IUsable;

    public void TestSubclassesComeBackWithNoSetting()
    {
        CheckComesBack(new List<Gear?> { new Gear(), new Sword { Edge = 2 }, null, new Charm<int> { Power = 3 }, new Left.Twin(), new Right.Twin() });
        CheckComesBack<(Gear, IUsable, IUsable, Gear[], IEnumerable<Gear>)>((new Sword(), new Sword(), new Potion(2), new[] { new Sword() }, new List<Sword> { new() }));
        CheckComesBack<Gear>(new Sword { Edge = 1 });
        CheckComesBack(new Dictionary<Gear, IUsable> { [new Sword()] = new Potion(1) });
        CheckEq(SeenByGDScript(new Gear[] { new Sword() }), "[{'@type':'Sword','Edge':0,'Weight':0}]");
    }

    public void TestObjectMembersKeepTheirTypesAndStayPlainForGDScript()
    {
        object?[] values = [1, 2L, 3f, 4.0, 5m, (byte)6, 'c', "d", true, null, DayOfWeek.Monday, Key.A, Mood.Calm, Guid.NewGuid(), DateTime.UtcNow, Colors.Red, (Variant)7];
        CheckComesBack(values);
        CheckComesBack(values.Select((value, at) => (value, at)).ToDictionary(pair => $"{pair.at}", pair => pair.value));
        CheckComesBack(new object[] { new List<int?> { 1, null }, new Dictionary<string, object> { ["a"] = new[] { Mood.Calm } } });
        CheckEq(SeenByGDScript(new Dictionary<string, object> { ["gold"] = 5, ["name"] = "Ada" }), "{'gold':5,'name':'Ada','@types':{'gold':'int'}}");
    }

    public void TestClassInAnObjectMemberMustBeRegistered()
    {
        object[] data = [new Sword { Edge = 1 }, new List<Gear> { new Sword() }];
        CheckRefused(data, "$[0]", "RegisterClass");
        Subsystem.RegisterClass<Gear>();
        CheckComesBack(data);
        CheckRefused(new object[] { new { Level = 1 } }, "$[0]", "has a name");
        CheckThrows<KitException>(() => Subsystem.RegisterClass<Potion>("Gear"), "another class is called Gear");
        CheckThrows<KitException>(() => Subsystem.RegisterClass<Potion>("a<b"), "cannot name a class");
        CheckThrows<KitException>(() => Subsystem.RegisterClass<Godot.Curve>(), "has no script");
    }

    public void TestRootThatIsPassedAsAnObjectLoadsAsItsOwnType()
    {
        Check(Subsystem.Save<object>("slot", new Progress(2, Vector2.One)).Ok);
        CheckEq(Subsystem.Load<Progress>("slot").Data, new(2, Vector2.One));
        Check(Subsystem.Load<object>("slot").Message.Contains("RegisterClass"));
    }

    public void TestRenamedClassLoadsUnderItsOldName()
    {
        const string old = "[{'@type': 'Blade', 'Edge': 4}]";
        Check(LoadText<Gear[]>(old).Message.Contains("at $[0]: the save names the type \"Blade\""));
        Subsystem.RegisterClass<Sword>("Blade");
        Subsystem.RegisterClass<Sword>();
        CheckEq((LoadText<Gear[]>(old).Data?[0] as Sword)?.Edge, 4);
        Check(SeenByGDScript(new Gear[] { new Sword() }).Contains("'Sword'"));
    }

    public void TestFileCannotBringInAClassByNamingIt()
    {
        string[] names = ["Trap", "Ferrokit.Tests.TypesTest+Trap", typeof(Trap).AssemblyQualifiedName!, "Charm<Trap>", "System.IO.FileInfo", "Godot.Node", "List<", new string('[', 9999)];
        foreach (string name in names)
        {
            string data = $"[{{'@type': '{name}', 'Power': {{}}}}]";
            CheckEq([LoadText<Gear[]>(data).Error, LoadText<object[]>(data).Error, LoadText<IDisposable[]>(data).Error], Enumerable.Repeat(Error.InvalidData, 3), name);
        }
        CheckEq(LoadText<object[]>("[{'@type': 'List<Trap>', '@value': [{}]}]").Error, Error.InvalidData);
        CheckEq(Trap.Built, 0);
    }

    public void TestListedSubclassesKeepTheirDiscriminatorsAndAllowNoOthers()
    {
        Spell[] spells = [new Fire(), new Ice(), new Wind(), new Spell()];
        CheckComesBack(spells);
        CheckEq(SeenByGDScript(spells), "[{'kind':'fire'},{'kind':2},{'@type':'Wind'},{}]");
        CheckRefused(new Spell[] { new Earth(1) }, "$[0]", "name of the type discriminator");
        CheckRefused(new Spell[] { new Unlisted() }, "$[0]", "[JsonDerivedType]");
        CheckEq(LoadText<Spell[]>("[{'@type': 'Unlisted'}]").Error, Error.InvalidData);
        CheckEq(LoadText<Spell[]>("[{'kind': 'acid'}]").Error, Error.InvalidData);
    }

    private enum Mood { Calm = 3 }

    private record struct Potion(int Sips) : IUsable;

    private class Gear
    {
        public int Weight { get; set; }
    }

    private sealed class Sword : Gear, IUsable
    {
        public int Edge { get; set; }
    }

    private sealed class Charm<T> : Gear
    {
        public T? Power { get; set; }
    }

    private static class Left
    {
        public sealed class Twin : Gear;
    }

    private static class Right
    {
        public sealed class Twin : Gear;
    }

    private sealed class Trap : IDisposable
    {
        public Trap() => Built++;

        public static int Built { get; private set; }

        public void Dispose() { }
    }

    [JsonPolymorphic(TypeDiscriminatorPropertyName = "kind")]
    [JsonDerivedType(typeof(Fire), "fire")]
    [JsonDerivedType(typeof(Ice), 2)]
    [JsonDerivedType(typeof(Wind))]
    [JsonDerivedType(typeof(Earth), "earth")]
    private class Spell;

    private sealed class Fire : Spell
    {
        [JsonPropertyName("kind")]
        public string Kind => "Fire!";
    }

    private sealed class Earth(int kind) : Spell
    {
        public int Hardness => kind;
    }

    private sealed class Ice : Spell;

    private sealed class Wind : Spell;

    private sealed class Unlisted : Spell;
}
