using Godot;

namespace Ferrokit.Tests;

public partial class StateTest : WorldCase
{
    public void TestRestoreBringsBackBodiesAndExportedMembers()
    {
        KitEntity ball = Ball(velocity: new Vector2(60, 0)), friend = World.Spawn([]);
        Spy spy = ball.AddComponent<Spy>();
        Vitals vitals = ball.AddComponent(new Vitals { Attacker = friend, Friends = [friend] });
        using KitSnapshot snapshot = World.Snapshot();
        Step(5);
        long first = World.Checksum();
        vitals.Hurt(1);
        Check(World.Checksum() != first);
        vitals.Attacker = null;
        vitals.Friends.Clear();
        ball.Despawn();
        KitEntity later = Ball();

        Check(World.Restore(snapshot) && ball.IsAlive && !later.IsAlive && World.FindByUuid(ball.Uuid) == ball);
        Check(ball.GetComponent<Vitals>() == vitals && vitals.Attacker == friend);
        CheckEq((spy.Updates, vitals.Points, vitals.Friends.Count), (0, 10, 1));
        Step(5);
        CheckEq(World.Checksum(), first);
        CheckThrows<KitException>(() => later.Transform.Position = Vector2.One, "no longer alive");
    }

    public void TestSnapshotBytesCarryCSharpComponentsToAnotherWorld()
    {
        KitEntity friend = World.Spawn([]);
        KitEntity original = World.Spawn([new Vitals { Points = 4, Attacker = friend }, new Spy()]);
        var snapshot = KitSnapshot.FromBytes(World.Snapshot().ToBytes());
        KitWorld2D other = NewWorld();
        Check(snapshot.IsValid && snapshot.EntityCount == 2 && other.Restore(snapshot));
        KitEntity twin = other.FindByUuid(original.Uuid)!;
        Vitals vitals = twin.GetComponent<Vitals>()!;
        Check(twin != original && vitals.Entity == twin && vitals.Points == 4 && vitals.Attacker == other.FindByUuid(friend.Uuid));
        other.Step(0.1);
        CheckEq((twin.GetComponent<Spy>()!.Updates, original.GetComponent<Spy>()!.Updates), (1, 0));

        var broken = KitSnapshot.FromBytes([1, 2, 3]);
        Check(!broken.IsValid && broken.Message != "");
    }

    public void TestSceneFileHoldsCSharpComponents()
    {
        KitEntity friend = World.Spawn([]);
        var portrait = GD.Load<Texture2D>("res://addons/ferrokit/editor/icons/KitEntity.svg");
        var template = new Vitals { Points = 4, Mood = Vitals.Stance.OnGuard, Portrait = portrait, Keys = [7], Attacker = friend, Friends = [friend], Unexported = "x" };
        KitEntity original = World.Spawn([template, new Spy()]);
        CheckEq(World.SaveScene("user://level.yaml").Message, "");
        CheckEq(World.LoadScene("user://level.yaml").Message, "");

        KitEntity loaded = World.FindByUuid(original.Uuid)!;
        Vitals vitals = loaded.GetComponent<Vitals>()!;
        CheckEq((vitals.Points, vitals.Mood, vitals.Portrait, vitals.Unexported), (4, Vitals.Stance.OnGuard, portrait, "x"));
        CheckEq(vitals.Keys, [7]);
        CheckEq([vitals.Attacker, .. vitals.Friends], new[] { World.FindByUuid(friend.Uuid), World.FindByUuid(friend.Uuid) });
        Check(!original.IsAlive && vitals.Attacker!.IsAlive && loaded.GetComponent<Spy>()!.WasCreated);
    }

    public void TestHandWrittenFileNamesCSharpClassesAndIsChecked()
    {
        KitSaveResult Load(string component)
        {
            using (var file = FileAccess.Open("user://level.yaml", FileAccess.ModeFlags.Write))
            {
                file.StoreString($"ferrokit_scene: 1\nentities:\n  - name: a\n    components:\n      - {component}\n");
            }
            return World.LoadScene("user://level.yaml");
        }
        CheckEq(Load("Vitals: {Mood: ON_GUARD, Attacker: a}").Message, "");
        Vitals vitals = World.FindByName("a")!.GetComponent<Vitals>()!;
        Check(vitals.Mood == Vitals.Stance.OnGuard && vitals.Attacker == vitals.Entity);
        Check(Load("Vitals: {Portrait: \"res://save/support/palette.tres\"}").Message.Contains("expected a Texture2D"));
        Check(Load("Vitals: {Unheard: x}").Message.Contains("has no field"));
        Check(Load("Nameless").Message.Contains("there is no component"));
        Check(vitals.Entity.IsAlive);
    }

    public void TestClassWithoutAGlobalNameWorksInMemoryButNotInAFile()
    {
        World.Spawn([new Nameless { Level = 2 }]);
        Check(World.SaveScene("user://nameless.yaml").Message.Contains("needs [GlobalClass]"));
        Check(World.FromData(World.ToData()).Ok);
        CheckEq(World.Query<Nameless>().Entities()[0].GetComponent<Nameless>()!.Level, 2);
    }

    public void TestWorldGoesThroughASaveSlot()
    {
        World.Spawn([new Vitals { Points = 4 }], new Vector2(8, 2)).Name = "hero";
        CheckEq(Saves.Save("slot", World.ToData()).Message, "");
        World.Clear();
        CheckEq(World.FromData(Saves.Load<Godot.Collections.Dictionary>("slot").Data!).Message, "");
        KitEntity hero = World.FindByName("hero")!;
        CheckEq((hero.Transform.Position, hero.GetComponent<Vitals>()!.Points), (new Vector2(8, 2), 4));
    }

    private partial class Nameless : KitComponent
    {
        [Export] public int Level { get; set; }
    }
}
