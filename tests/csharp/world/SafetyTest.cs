using System;
using System.Threading;
using Ferrokit.Interop;
using Godot;

namespace Ferrokit.Tests;

public partial class SafetyTest : WorldCase
{
    public void TestDeadEntityThrowsAndNeverReachesItsSuccessor()
    {
        KitEntity dead = Ball();
        var body = dead.GetComponent<KitRigidBody2D>()!;
        dead.Despawn();
        KitEntity successor = Ball();
        Check(!dead.IsAlive && successor.IsAlive && dead != successor);
        CheckThrows<KitException>(() => dead.GetComponent<KitRigidBody2D>(), "KitEntity.GetComponent: the entity is no longer alive. Check IsAlive");
        CheckThrows<KitException>(() => dead.AddComponent<KitSprite2D>(), "no longer alive");
        CheckThrows<KitException>(() => dead.Name = "x", "no longer alive");
        CheckThrows<KitException>(() => dead.Name = "gone", "no longer alive");
        CheckThrows<KitException>(() => dead.Transform.Position = Vector2.One, "no longer alive");
        CheckThrows<KitException>(() => body.ApplyCentralImpulse(Vector2.One), "KitRigidBody2D.ApplyCentralImpulse: the component was removed");
        CheckEq(successor.GetComponent<KitRigidBody2D>()!.LinearVelocity, Vector2.Zero);
    }

    public void TestFreedWorldThrows()
    {
        KitEntity ball = Ball();
        KitQuery query = World.Query();
        World.Node.Free();
        Check(!ball.IsAlive && !World.IsValid);
        CheckThrows<KitException>(() => _ = ball.Transform.Position, "the world was freed");
        CheckThrows<KitException>(() => _ = query.Count, "the world was freed");
        CheckThrows<KitException>(() => World.Spawn([]), "KitWorld2D.Spawn: its object was freed");
    }

    public void TestWrongThreadThrowsButCanMakeTemplates()
    {
        KitEntity ball = Ball();
        KitQuery query = World.Query();
        Action[] calls =
        [
            () => ball.Transform.Position = Vector2.One,
            () => _ = ball.IsAlive,
            () => ball.GetComponent<KitRigidBody2D>(),
            ball.Despawn,
            () => World.Spawn([]),
            () => World.Raycast(default, Vector2.One),
            () => World.Step(0.1),
            () => _ = query.Count,
        ];
        foreach (var call in calls)
        {
            CheckThrows<KitException>(() => OnAnotherThread(call), "called from another thread. Call it on the main thread, for example with CallDeferred");
        }
        KitCircleCollider2D circle = null!;
        OnAnotherThread(() => circle = new KitCircleCollider2D { Radius = 4 });
        CheckEq(World.Spawn([circle]).GetComponent<KitCircleCollider2D>()!.Radius, 4);
    }

    public void TestGetComponentInAConstructorPointsToOnCreate() =>
        CheckThrows<KitException>(() => _ = new Hasty(), "Hasty.GetComponent: this component is on no entity: it is a template, or still in its constructor. Do this in OnCreate");

    public void TestBadValuesThrowAndChangeNothing()
    {
        KitEntity ball = Ball(Vector2.One);
        CheckThrows<KitException>(() => ball.Transform.Position = new Vector2(float.NaN, 0), "KitTransform2D.Position: `Position` must be finite");
        CheckThrows<KitException>(() => new KitCircleCollider2D().Radius = 0, "KitCircleCollider2D.Radius");
        CheckThrows<KitException>(() => new KitRigidBody2D().BodyType = (BodyType)9, "must be one of");
        CheckThrows<KitException>(() => new KitPolygonCollider2D().Points = null!, "KitPolygonCollider2D.Points");
        CheckThrows<KitException>(() => new KitSprite2D().Material = new ParticleProcessMaterial(), "a CanvasItemMaterial, a ShaderMaterial or null");
        CheckThrows<KitException>(() => new KitRigidBody2D().ApplyTorque(1), "this is a template");
        CheckThrows<KitException>(() => World.Spawn([null!]), "KitWorld2D.Spawn: a component is null");
        CheckThrows<KitException>(() => World.Spawn([new Picky(1)]), "Picky has no constructor without parameters");
        CheckThrows<KitException>(() => World.Spawn([], Vector2.Inf), "must be finite");
        CheckThrows<KitException>(() => ball.AddComponent(new KitPinJoint2D { Other = NewWorld().Spawn([]) }), "same world");
        CheckThrows<KitException>(() => KitEntity.From(this), "the object is a Node");
        CheckEq((ball.Transform.Position, World.EntityCount), (Vector2.One, 1));
    }

    public void TestClassThatTheLibraryLacksOrDeclaresDifferentlyThrows()
    {
        CheckThrows<KitException>(() => _ = new Fuel(), "Fuel: the native library has no such component");
        var older = new DeclaredClass(typeof(KitMotion2D), version: 1, create: null);
        CheckThrows<KitException>(() => older.NewTemplate(), "does not match its declaration in the native library");
    }

    public void TestExportEntityOnAnotherTypeThrows() =>
        CheckThrows<KitException>(() => World.Spawn([new Muddled()]), "Muddled.Target: [ExportEntity] does not fit it");

    public void TestCollectorMayRunAtAnyMoment()
    {
        using var done = new CancellationTokenSource();
        var collector = new Thread(() =>
        {
            while (!done.Token.WaitHandle.WaitOne(2))
            {
                GC.Collect();
            }
        });
        collector.Start();
        int hits = 0;
        World.CollisionStarted += _ => hits++;
        try
        {
            for (int round = 0; round < 100; round++)
            {
                Block(default);
                World.Spawn([new KitMotion2D { HitRadius = 1 }, new KitSprite2D { Texture = new PlaceholderTexture2D() }, new Vitals { Points = round }, new Spy()]);
                KitSnapshot snapshot = World.Snapshot();
                World.Clear();
                World.Restore(snapshot);
                Step();
                CheckEq(World.Query<Vitals>().Entities()[0].GetComponent<Vitals>()!.Points, round);
                World.Clear();
            }
        }
        finally
        {
            done.Cancel();
            collector.Join();
        }
        CheckEq(hits, 100);
    }

    public void TestPanicBecomesAnExceptionAndTheWorldRunsOn()
    {
        KitEntity ball = Ball(velocity: new Vector2(60, 0));
        const uint NoSuchMethod = 99;
        CheckThrows<KitException>(
            () => Table.CallMethod(in ball.Handle, DeclaredClasses.KitTransform2D.Key, NoSuchMethod, default, 0, out _).OrThrow("Table"), "Rust code panicked");
        CheckError("index out of bounds");
        Step();
        CheckNear(ball.Transform.Position.X, 1, 0.001);
    }

    private partial class Hasty : KitBehaviour
    {
        public Hasty() => GetComponent<KitRigidBody2D>();
    }

    private partial class Muddled : KitComponent
    {
        [ExportEntity] public string Target = "";
    }

    private partial class Picky(int level) : KitComponent
    {
        public int Level = level;
    }
}
