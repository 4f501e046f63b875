using Godot;

namespace Ferrokit.Tests;

public partial class AllocationTest : WorldCase
{
    public void TestProxiesAllocateNothing()
    {
        KitEntity ball = Ball();
        ball.AddComponent<Vitals>();
        CheckEq(AllocatedBy(() =>
        {
            ball.Transform.Position += Vector2.One;
            ball.GetComponent<KitRigidBody2D>()!.ApplyCentralImpulse(Vector2.Right);
            ball.GetComponent<Vitals>()!.Hurt(ball.IsAlive && ball.HasComponent<KitCollider2D>() ? 1 : 0);
        }), 0);
        CheckEq((ball.Transform.Position, ball.GetComponent<Vitals>()!.Points), (new Vector2(2, 2), 8));
    }

    public void TestBulkAccessToAHundredThousandPositionsAllocatesNothing()
    {
        KitQuery query = World.SpawnBatch([], new Vector2[100_000]);
        CheckEq(AllocatedBy(() =>
        {
            var positions = query.Read(KitTransform2D.Fields.Position);
            positions[^1] += Vector2.One;
            query.Write(KitTransform2D.Fields.Position, positions);
        }), 0);
        CheckEq(query.Read(KitTransform2D.Fields.Position)[99_999], new Vector2(2, 2));
    }

    public void TestLoopsAndRaysAllocateNothing()
    {
        KitEntity ball = Ball(), block = Block(new Vector2(50, 0));
        KitQuery query = World.Query();
        int seen = 0;
        CheckEq(AllocatedBy(() =>
        {
            foreach (KitEntity entity in query)
            {
                seen += World.Raycast(new Vector2(-50, 0), new Vector2(99, 0), exclude: [ball])?.Entity == entity ? 1 : 0;
            }
        }), 0);
        Check(seen == 2 && block.IsAlive);
    }

    public void TestUpdatesOfBehavioursAllocateNothing()
    {
        long idle = AllocatedBy(() => Step());
        KitQuery query = World.SpawnBatch([new Walker()], new Vector2[100]);
        CheckEq(AllocatedBy(() => Step()), idle);
        CheckEq(query.Entities()[99].Transform.Position, new Vector2(2, 0));
    }

    private partial class Walker : KitBehaviour
    {
        public override void OnUpdate(double delta) => Transform.Position += Vector2.Right;
    }
}
