using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class StoreTest : SaveCase
{
    private static readonly Progress Sample = new(3, Vector2.One);

    private record Game(int Gold, Variant World);

    private record Mistaken(KitWorldCapture World);

    private sealed class Cloud : KitSaveStorage
    {
        public Dictionary<string, byte[]> Files { get; } = [];

        public bool IsOffline { get; set; }

        public bool Halves { get; set; }

        protected override byte[]? Read(string name) => Files[name][..(Files[name].Length / (Halves ? 2 : 1))];

        protected override bool Write(string name, byte[] bytes)
        {
            Files[name] = bytes;
            return true;
        }

        protected override bool Delete(string name) => Files.Remove(name);

        protected override IEnumerable<string>? List() => IsOffline ? null : Files.Keys;
    }

    public void TestStoreKeepsTypedValues()
    {
        KitSaveStore store = Subsystem.Open("settings");
        var changed = new List<string>();
        store.ValueChanged += changed.Add;
        store.SetValue("volume", 0.5f);
        store.SetValue("best", Sample);
        store.SetValue("gone", "text");
        store.SetValue<string?>("gone", null);
        CheckThrows<KitException>(() => store.SetValue("bad", new Random()), "SetValue");
        Check(store.Flush().Ok && Subsystem.Open("settings") == store);
        CheckEq(changed.ToArray(), ["volume", "best", "gone", "gone"]);
        store.ValueChanged -= changed.Add;

        KitSaveStore again = new KitSaveSubsystem { Directory = Subsystem.Directory }.Open("settings");
        CheckEq((again.GetValue("volume", 1f), again.GetValue<Progress>("best"), again.HasValue("gone")), (0.5f, Sample, false));
        CheckEq((again.GetValue("none", 7), again.GetValue("best", 7)), (7, 7));
    }

    public async Task TestSlotsAreCopiedRenamedAndListedInAStorage()
    {
        var cloud = new Cloud();
        Subsystem.Storage = cloud;
        Check(Subsystem.Storage == cloud && (await Subsystem.SaveWithPreviewAsync("a", Sample, Sample)).Ok);
        Check(Subsystem.Copy("a", "b").Ok && (await Subsystem.RenameAsync("b", "c")).Ok);
        CheckEq((await Subsystem.ListSlotsAsync()).Data, ["a", "c"]);
        CheckEq((await Subsystem.SlotInfoAsync("c")).SummaryAs<Progress>(), Sample);
        CheckEq((await Subsystem.SlotInfoAsync("b")).Error, Error.FileNotFound);
        CheckEq(Subsystem.FromBytes<Progress>(cloud.Files["c.save"]).Data, Sample);

        cloud.IsOffline = true;
        CheckEq((await Subsystem.ListSlotsAsync()).Error, Error.FileCantRead);
        (cloud.IsOffline, cloud.Halves) = (false, true);
        Check(!(await Subsystem.SaveAsync("a", 0)).Ok);
        cloud.Halves = false;
        CheckEq(Subsystem.Load<Progress>("a").Data, Sample);
    }

    public void TestBytesComeBackAsTheirType()
    {
        CheckEq(Subsystem.FromBytes<Progress>(Subsystem.ToBytes(Sample)).Data, Sample);
        CheckEq(Subsystem.FromBytes<Progress>(Subsystem.ToBytes("text")).Error, Error.InvalidData);
        CheckThrows<KitException>(() => Subsystem.ToBytes(new Random()), "ToBytes");
    }

    public async Task TestCapturedWorldLoadsOverSeveralFrames()
    {
        var world = KitWorld2D.Create(this);
        world.AutoStep = false;
        world.Spawn([new KitMotion2D { Velocity = Vector2.One }], new Vector2(3, 4));
        long checksum = world.Checksum();
        KitWorldCapture capture = world.CaptureData();
        world.Clear();
        Check((await Subsystem.SaveAsync("alone", capture)).Ok && (await Subsystem.SaveAsync("game", new Game(3, capture))).Ok);
        CheckEq(Subsystem.Save("mistaken", new Mistaken(capture)).Error, Error.InvalidData);

        Check((await world.FromDataAsync(Subsystem.Load<Game>("game").Data!.World.AsGodotDictionary())).Ok);
        CheckEq(world.Checksum(), checksum);
        world.Clear();
        Check(world.FromData(Subsystem.Load<Godot.Collections.Dictionary>("alone").Data!).Ok);
        CheckEq(world.Checksum(), checksum);
    }
}
