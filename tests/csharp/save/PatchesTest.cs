using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class PatchesTest : SaveCase
{
    private const string Cut = "res://items/cut.tres";

    public void TestInventoryOfResourcesAndRecordsComesBackWhole()
    {
        RegisterResources(Subsystem);
        var gem = new Relic { Charges = 2 };
        var blade = new Blade { Wear = 3, Gems = [gem], Affixes = { new("keen", 0.1f) }, Charms = { gem }, Wielder = this };
        blade.Broke += () => { };
        blade.Kill();
        Bag loaded = RoundTrip(new Bag { Stacks = { new(blade, 1), new(gem, 5), new(GD.Load("res://save/support/curve.tres"), 2) }, Held = blade });

        var (again, stone) = ((Blade)loaded.Held!, (Relic)loaded.Stacks[1].Item!);
        CheckEq((again.Wear, again.Kills, again.Affixes[0], again.Wielder, stone.Charges), (3, 1, new Affix("keen", 0.1f), null, 2));
        Check(again != blade && again == loaded.Stacks[0].Item && again.Gems[0] == stone && again.Charms[0] == stone);
        CheckEq(loaded.Stacks[2].Item!.ResourcePath, "res://save/support/curve.tres");
    }

    public void TestMemberOfAResourceThatCannotBeSavedIsNamed()
    {
        RegisterResources(Subsystem);
        KitSaveResult saved = Subsystem.Save("slot", new[] { new Blade { Anything = new Random() } });
        Check(saved.Message.Contains("in a Blade, at $.Anything"), saved.Message);
    }

    public void TestCapturedResourceIsCopiedWithAllItsMembers()
    {
        RegisterResources(Subsystem);
        var (holder, blade) = (Add(new Node()), new Blade { Affixes = { new("keen", 1) } });
        var persist = (Node)ClassDB.Instantiate("KitPersist");
        persist.Set("properties", new[] { "metadata/blade" });
        holder.AddChild(persist);
        holder.SetMeta("blade", blade);
        var captured = Saves.Capture(holder);
        blade.Affixes.Clear();
        CheckEq(Saves.Restore(holder, captured).Data, []);
        CheckEq(holder.GetMeta("blade").As<Blade>().Affixes.Count, 1);
    }

    public void TestCutResourceIsRemovedOrReplacedBeforeATypedMigration()
    {
        var cut = new Relic();
        cut.TakeOverPath(Cut);
        RegisterResources(Subsystem);
        Check(Subsystem.Save("slot", new Shelf([cut, new() { Charges = 1 }], new() { Gems = [cut], Pommel = cut, Charms = { cut } })).Ok);
        cut.ResourcePath = "";
        Subsystem.Version = 2;
        Subsystem.AddMigration(1, (Shelf old) => old with { Relics = [.. old.Relics, new() { Charges = 7 }] });
        CheckEq(Subsystem.Load<Shelf>("slot").Error, Error.FileMissingDependencies);

        Subsystem.OnMissing(missing => missing.Remove());
        Shelf shelf = Subsystem.Load<Shelf>("slot").Data!;
        CheckEq(shelf.Relics.Select(relic => relic.Charges).ToArray(), [1, 7]);
        CheckEq((shelf.Blade.Gems.Count, shelf.Blade.Pommel, shelf.Blade.Charms.Count), (0, null, 0));

        var stone = new Relic();
        Subsystem.Version = 1;
        Subsystem.OnMissing(missing => missing.ReplaceWith(missing.Path == Cut ? stone : null));
        shelf = Subsystem.Load<Shelf>("slot").Data!;
        Check(new[] { shelf.Relics[0], shelf.Blade.Gems[0], shelf.Blade.Pommel, shelf.Blade.Charms[0] }.All(relic => relic == stone));
    }

    public void TestObjectOfACutClassIsRemovedOrReplaced()
    {
        const string Text = "{'First': {'@type': 'Curse', '@ref': 1}, 'All': [{'@type': 'Curse', '@id': 1, 'Power': 4}, {'@type': 'Heal', 'Amount': 2}]}";
        Check(LoadText<Book>(Text).Message.Contains("\"Curse\""));
        Subsystem.OnMissing(missing => missing.Remove());
        Book book = LoadText<Book>(Text).Data!;
        CheckEq((book.First, book.All.Single()), (null, new Heal(2)));

        Subsystem.OnMissing(missing => missing.ReplaceWith(new Heal(missing.SavedClass == "Curse" ? (int)missing.Fields["Power"] : 0)));
        book = LoadText<Book>(Text).Data!;
        Check(book.First == new Heal(4) && ReferenceEquals(book.First, book.All[0]));
        Subsystem.OnMissing(missing => missing.ReplaceWith("text"));
        Check(LoadText<Book>(Text).Message.Contains("is no Spell"));
    }

    public void TestRenamedMembersLoad()
    {
        RegisterResources(Subsystem);
        Subsystem.RenameField<Heal>("Hp", "Points");
        Subsystem.RenameField<Spell>("Points", nameof(Heal.Amount));
        CheckEq(LoadText<Heal>("{'Hp': 3}").Data, new Heal(3));
        CheckEq(LoadText<Heal>("{'Amount': 1, 'Hp': 3}").Data, new Heal(1));

        Subsystem.Save("slot", new Blade { Wear = 4, Affixes = { new("keen", 1) } });
        string path = ProjectSettings.GlobalizePath(Subsystem.SlotPath("slot"));
        System.IO.File.WriteAllText(path, System.IO.File.ReadAllText(path).Replace("Wear", "Damage").Replace("Affixes", "Traits"));
        Subsystem.RenameField<Blade>("Damage", nameof(Blade.Wear));
        Subsystem.RenameField<Blade>("Traits", nameof(Blade.Affixes));
        Blade blade = Subsystem.Load<Blade>("slot").Data!;
        CheckEq((blade.Wear, blade.Affixes.Count), (4, 1));
        Subsystem.SkipFields<Blade>(nameof(Blade.Wear));
        CheckEq(RoundTrip(blade).Wear, 0);
    }

    public void TestKeyBindingsImagesAndRegisteredTypesLoad()
    {
        Subsystem.RegisterType((RectangleShape2D shape) => new Affix("box", shape.Size.X), data => new RectangleShape2D { Size = Vector2.One * data.Power });
        var keys = new Dictionary<string, InputEvent[]> { ["jump"] = [new InputEventKey { PhysicalKeycode = Key.Space }] };
        var (bindings, image, box) = RoundTrip((keys, Image.CreateEmpty(2, 3, false, Image.Format.L8), new RectangleShape2D { Size = new(4, 4) }));
        CheckEq((bindings["jump"][0].IsMatch(keys["jump"][0]), image.GetHeight(), box.Size.Y), (true, 3, 4f));
    }

    public void TestOldFilesAreImportedAndMigrated()
    {
        DirAccess.MakeDirRecursiveAbsolute(Subsystem.Directory);
        using var config = new ConfigFile();
        config.SetValue("player", "hp", 5);
        config.SaveEncryptedPass(Subsystem.SlotPath("config"), "old");
        System.IO.File.WriteAllText(ProjectSettings.GlobalizePath(Subsystem.SlotPath("own")), "hp 6");
        Subsystem.AddImporter(KitImport.StoreVar);
        Subsystem.AddImporter(bytes => KitImport.ConfigFile(bytes, "old"));
        Subsystem.AddImporter(bytes => bytes is [(byte)'h', .., var digit] ? new Dictionary<string, Dictionary<string, int>> { ["player"] = new() { ["hp"] = digit - '0' } } : null);
        Subsystem.AddMigration(0, (Dictionary<string, Dictionary<string, int>> old) => new Heal(old["player"]["hp"]));
        CheckEq((Subsystem.Load<Heal>("config").Data, Subsystem.Load<Heal>("own").Data), (new Heal(5), new Heal(6)));
    }

    /// <summary>A game's own resolver turns the quick way for flat records off, so each way is held to the other.</summary>
    public void TestFlatRecordsAreWrittenAndReadAsAnyOther()
    {
        var random = new Random(5);
        float Number() => random.Next(3) == 0 ? BitConverter.Int32BitsToSingle(random.Next(int.MaxValue - (1 << 23))) : random.Next(-9999, 9999) / 100f;
        Row[] rows = [.. Enumerable.Range(0, 500).Select(at => new Row(random.NextInt64() >> (at % 64), (short)-at, at % 7 == 0 ? null : new string('é', at), Number(), at % 2 == 0, (DayOfWeek)(at % 7), new(Number(), Number()), new(at, -at, 1), new(Number(), 0, 1)))];
        var slow = new KitSaveSubsystem { Directory = Subsystem.Directory, JsonOptions = new() { TypeInfoResolver = new System.Text.Json.Serialization.Metadata.DefaultJsonTypeInfoResolver { Modifiers = { _ => { } } } } };
        Check(Subsystem.Save("quick", rows).Ok && slow.Save("slow", rows).Ok);
        CheckEq(GD.VarToBytes(Subsystem.Load<Variant>("quick").Data), GD.VarToBytes(Subsystem.Load<Variant>("slow").Data));
        CheckEq(Subsystem.Load<Row[]>("slow").Data, rows);
        CheckEq(slow.Load<Row[]>("quick").Data, rows);
        Check(Subsystem.Load<Variant>("quick").Data.AsGodotArray().Zip(rows).All(pair => (double)pair.First.AsGodotDictionary()["Single"] == double.Parse($"{pair.Second.Single}")));
    }

    private static void RegisterResources(KitSaveSubsystem saves)
    {
        saves.RegisterClass<Relic>();
        saves.RegisterClass<Blade>();
    }

    private record Pile(Resource? Item, int Count);

    private class Bag
    {
        public List<Pile> Stacks { get; } = [];

        public Resource? Held;
    }

    private record Shelf(List<Relic> Relics, Blade Blade);

    private abstract record Spell;

    private record Heal(int Amount) : Spell;

    private record Book(Spell? First, List<Spell> All);

    private record Row(long Wide, short Narrow, string? Text, float Single, bool Flag, DayOfWeek Day, Vector2 At, Vector3I Cell, Color Tint);
}
