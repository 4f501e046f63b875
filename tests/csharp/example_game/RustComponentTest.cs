using Godot;

namespace Ferrokit.Tests;

public partial class RustComponentTest : WorldCase
{
    public void TestGamesOwnRustComponentHasAGeneratedClass()
    {
        var fuel = World.Spawn([new Fuel { Litres = 3 }]).GetComponent<Fuel>()!;
        CheckEq((fuel.Draw(), fuel.Draw(5), fuel.Litres), (1f, 2f, 0f));
        CheckThrows<KitException>(() => fuel.Litres = -1, "Fuel.Litres");
        World.Query<Fuel>().Write(Fuel.Fields.Litres, [7]);
        CheckEq(fuel.Litres, 7);
    }

    public void TestEachKindOfValueCrossesTheTable()
    {
        var fanfare = new AudioStreamWav();
        var outpost = World.Spawn([]).AddComponent(new Outpost { Motto = "存档", Bounty = long.MinValue, Fanfare = fanfare });
        CheckEq((outpost.Team, outpost.Bounty, outpost.Fanfare), (Team.Neutral, long.MinValue, fanfare));
        CheckEq(outpost.Capture(), "存档");
        CheckEq((outpost.Team, outpost.Motto, outpost.Color), (Team.Friend, "Ours!", new Color(0, 0.5f, 1)));
        CheckEq(outpost.Capture(Team.Foe, "", Colors.Red), "Ours!");
        CheckEq((outpost.Team, outpost.Motto, outpost.Color), (Team.Foe, "", Colors.Red));

        KitQuery query = World.Query<Outpost>();
        query.Write(Outpost.Fields.Bounty, [long.MaxValue]);
        CheckEq((outpost.Bounty, query.Read(Outpost.Fields.Bounty)[0]), (long.MaxValue, long.MaxValue));
    }

    public void TestCSharpGDScriptAndRustChangeTheSameEntity()
    {
        var thruster = new Thruster { Flow = 60, Impulse = new Vector2(0, 100) };
        KitEntity rocket = World.Spawn([new KitRigidBody2D(), new Fuel(), thruster]);
        var body = rocket.GetComponent<KitRigidBody2D>()!;
        body.ApplyCentralImpulse(new Vector2(1, 0));
        Partner.Call("push", rocket, new Vector2(10, 0));
        Step();
        CheckNear(body.LinearVelocity, new Vector2(11, 100), 0.01);
        CheckNear(rocket.GetComponent<Fuel>()!.Litres, 9, 0.001);
        Check(rocket.GetComponent<KitNativeScript>() is Thruster { Enabled: true });
    }
}
