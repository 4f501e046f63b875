#nullable enable
using Ferrokit;
using Godot;

namespace Examples;

/// <summary>Moves its entity with impulses. The camera is a child of the entity's node, and so follows it.</summary>
public partial class Player : KitBehaviour
{
    private KitRigidBody2D _body = null!;

    [Export] public float Acceleration { get; set; } = 1400;

    [Export] public float JumpSpeed { get; set; } = 620;

    public override void OnCreate() => _body = GetRequiredComponent<KitRigidBody2D>();

    public override void OnUpdate(double delta)
    {
        var change = new Vector2(Input.GetAxis("ui_left", "ui_right") * Acceleration * (float)delta, 0);
        if (Input.IsActionJustPressed("ui_accept") && IsOnFloor())
        {
            change.Y = -JumpSpeed;
        }
        _body.ApplyCentralImpulse(change * _body.Mass);
    }

    private bool IsOnFloor() => World.Raycast(Transform.Position, Transform.Position + Vector2.Down * 28, exclude: [Entity]) is not null;
}
