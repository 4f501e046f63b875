using Godot;

namespace Ferrokit.Tests;

public partial class FuelTest : WorldCase
{
    public void TestGamesOwnRustComponentHasAGeneratedClass()
    {
        var fuel = World.Spawn([new Fuel { Litres = 3 }]).GetComponent<Fuel>()!;
        CheckEq((fuel.Draw(), fuel.Draw(5), fuel.Litres), (1f, 2f, 0f));
        CheckThrows<KitException>(() => fuel.Litres = -1, "Fuel.Litres");
        World.Query<Fuel>().Write(Fuel.Fields.Litres, [7]);
        CheckEq(fuel.Litres, 7);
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
