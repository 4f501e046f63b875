using Godot;

namespace Ferrokit.Tests;

/// <summary>Gives each test a world without gravity that it steps itself.</summary>
public abstract partial class WorldCase : TestCase
{
    protected KitWorld2D World { get; private set; } = null!;

    /// <summary>A GDScript component with a `health`, and functions that act on what C# hands over.</summary>
    protected static GDScript Partner => GD.Load<GDScript>("res://csharp/world/partner.gd");

    protected override void BeforeEach() => World = NewWorld();

    protected KitWorld2D NewWorld()
    {
        var world = KitWorld2D.Create(this);
        (world.AutoStep, world.Gravity) = (false, Vector2.Zero);
        return world;
    }

    protected void Step(int count = 1)
    {
        for (int i = 0; i < count; i++)
        {
            World.Step(1.0 / 60);
        }
    }

    /// <summary>A ball of radius 10.</summary>
    protected KitEntity Ball(Vector2 position = default, Vector2 velocity = default) =>
        World.Spawn([new KitRigidBody2D { LinearVelocity = velocity }, new KitCircleCollider2D()], position);

    /// <summary>A static square of 20 by 20.</summary>
    protected KitEntity Block(Vector2 position) => World.Spawn([new KitBoxCollider2D()], position);
}
