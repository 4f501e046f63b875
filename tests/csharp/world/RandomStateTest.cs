using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class RandomStateTest : WorldCase
{
    /// <summary>FERROKIT_SEED picks other worlds.</summary>
    public void TestInterruptedWorldEndsAsItsTwinWhichWentOn()
    {
        int first = int.TryParse(OS.GetEnvironment("FERROKIT_SEED"), out int given) ? given * 1000 : 0;
        for (int seed = first; seed < first + 6; seed++)
        {
            string expected = PlayOn(RandomWorld(seed));
            KitWorld2D home = RandomWorld(seed);
            using KitSnapshot snapshot = home.Snapshot();
            CheckEq(home.SaveScene("user://foragers.yaml").Message + Saves.Save("foragers", home.ToData()).Message, "");
            PlayOn(home);
            var ways = new Dictionary<string, Func<KitWorld2D, string>>
            {
                ["memory"] = world => world.Restore(snapshot) ? "" : "refused",
                ["bytes"] = world => world.Restore(KitSnapshot.FromBytes(snapshot.ToBytes())) ? "" : "refused",
                ["a scene file"] = world => world.LoadScene("user://foragers.yaml").Message,
                ["a save"] = world => world.FromData(Saves.Load<Godot.Collections.Dictionary>("foragers").Data!).Message,
            };
            foreach (var (way, bringBack) in ways)
            {
                foreach (KitWorld2D world in new[] { home, NewWorld() })
                {
                    CheckEq(bringBack(world), "", $"seed {seed}, from {way}");
                    CheckEq(PlayOn(world), expected, $"seed {seed}, from {way}, at home: {world == home}");
                }
            }
        }
    }

    public void TestFieldThatIsNoStateIsLeftAlone()
    {
        Forager forager = World.Spawn([new KitMotion2D(), new Forager()]).GetComponent<Forager>()!;
        Vitals vitals = forager.Entity.AddComponent<Vitals>();
        using KitSnapshot snapshot = World.Snapshot();
        long checksum = World.Checksum();
        forager.Frames = 7;
        vitals.Map = new List<Node> { this };
        CheckEq(World.Checksum(), checksum);
        Check(World.Restore(snapshot) && forager.Frames == 7 && vitals.Map is List<Node>);
    }

    public void TestSaveLoadsWithoutWhatAFieldNoLongerTakes()
    {
        World.Spawn([new KitMotion2D(), new Forager { Strength = 4 }]).Name = "a";
        Godot.Collections.Dictionary data = World.ToData();
        var fields = data["entities"].AsGodotArray()[0].AsGodotDictionary()["components"].AsGodotArray()[2].AsGodotDictionary()["Forager"].AsGodotDictionary();
        fields["_hunger"] = Vector2.One;
        fields["_favourite"] = fields["_pouch"];
        fields["_notes"] = new Godot.Collections.Array { 1, new Godot.Collections.Dictionary { ["@type"] = "System.IO.FileInfo", ["@value"] = "a" } };
        KitSaveResult result = World.FromData(data);
        Check(result.Ok && new[] { "_hunger", "_favourite", "FileInfo" }.All(result.Message.Contains), result.Message);
        CheckEq(World.FindByName("a")!.GetComponent<Forager>()!.Strength, 4);
    }

    private static string PlayOn(KitWorld2D world)
    {
        var course = new List<string>();
        for (int step = 0; step < 30; step++)
        {
            course.Add(world.Checksum().ToString());
            world.Step(1.0 / 60);
        }
        var met = new List<Forager.Berry>();
        return string.Join('\n', world.Query<Forager>().Entities().Select(it => it.GetComponent<Forager>()!.Describe(met)).Append(string.Join(' ', course)));
    }

    private KitWorld2D RandomWorld(int seed)
    {
        KitWorld2D world = NewWorld();
        for (int i = 0; i < 2 + (seed % 3); i++)
        {
            KitEntity entity = world.Spawn([new KitMotion2D(), new Forager()]);
            entity.Name = $"forager {i}";
            entity.GetComponent<Forager>()!.Seed((seed * 10) + i);
        }
        for (int step = 0; step < seed % 6 * 15; step++)
        {
            world.Step(1.0 / 60);
        }
        return world;
    }
}
