using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

public partial class CrowdTest : WorldCase
{
    public void TestMoverBouncesAndFacesWhereItGoes()
    {
        Block(new Vector2(62, 0));
        var bullet = World.Spawn([new KitMotion2D
        {
            Velocity = new Vector2(100, 0),
            HitRadius = 2,
            SolidMask = 1,
            OnSolid = SolidResponse.Bounce,
            FaceVelocity = Facing.Flip,
            MaxHits = 3,
        }]);
        Step(60);
        CheckNear(bullet.Transform.Position.X, 0, 0.1);
        CheckEq(bullet.Transform.Scale, new Vector2(-1, 1));
        CheckEq((int)bullet.GetComponent<KitMotion2D>()!.MaxHits, 2);
    }

    public void TestFollowerFindsTheWayRoundAWall()
    {
        World.Spawn([new KitBoxCollider2D { Size = new Vector2(10, 100) }], new Vector2(50, 0));
        var goal = World.Spawn([new KitFlowField2D { Radius = 300 }], new Vector2(100, 0));
        var follower = World.Spawn([
            new KitMotion2D { HitRadius = 4, SolidMask = 1 },
            new KitSteering2D { Mode = SteeringMode.FollowField, Target = goal, OnTargetLost = TargetLost.Despawn },
        ]);
        Step(150);
        Check(follower.GetComponent<KitSteering2D>()!.IsTargetReached());
        goal.Despawn();
        Step();
        Check(!follower.IsAlive);
    }

    public void TestPathFinishedNamesTheEntity()
    {
        using var curve = new Curve2D();
        curve.AddPoint(Vector2.Zero);
        curve.AddPoint(new Vector2(0, 50));
        var finished = new List<KitEntity>();
        World.PathFinished += finished.Add;
        var creep = World.Spawn([new KitPathFollow2D { Curve = curve, Loop = false }]);
        Step(40);
        Check(finished.Count == 1 && finished[0] == creep);
        CheckNear(creep.Transform.Position.Y, 50, 0.01);
    }
}
