using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class BehaviourTest : WorldCase
{
    private readonly List<string> _log = [];

    public void TestCallbacksComeInOrderWithTheContactFromItsOwnSide()
    {
        KitEntity ball = Ball(velocity: new Vector2(600, 0));
        KitEntity block = Block(new Vector2(25, 0));
        Spy spy = ball.AddComponent(Logger());
        Step(2);
        ball.Despawn();
        CheckEq(_log.Distinct(), ["create", "update 60", "started", "ended", "destroy"]);
        Check(spy.Contact.Entity == ball && spy.Contact.Other == block && spy.Contact.OtherCollider is KitBoxCollider2D && spy.Contact.Collider is null);
        CheckNear(spy.Contact.Normal, Vector2.Left, 0.001);
    }

    public void TestEachEntityGetsItsOwnCopy()
    {
        var template = new Vitals { Points = 3, Unexported = "kept", Portrait = new PlaceholderTexture2D(), Keys = [1] };
        template.Wounds.Add([1]);
        Vitals[] copies = [.. World.SpawnBatch([template], new Vector2[2]).Select(entity => entity.GetComponent<Vitals>()!)];
        copies[0].Wounds[0].Add(2);
        copies[0].Keys.Add(2);
        copies[0].Hurt(1);
        CheckEq((copies[1].Points, copies[1].Unexported, copies[1].Wounds[0].Count, copies[1].Keys.Count), (3, "kept", 1, 1));
        Check(copies[1].Portrait == template.Portrait && copies[1].Own != template.Own);
        CheckThrows<KitException>(() => _ = template.Entity, "it is a template");
    }

    public void TestCopyKeepsItsConstructorsDelegatesAndGetsTheTemplatesExports()
    {
        var template = new Machine { Icon = new PlaceholderTexture2D() };
        Machine machine = World.Spawn([]).AddComponent(template);
        machine.States["walk"]();
        CheckEq(machine.Transform.Position, Vector2.One);
        Check(machine.Icon == template.Icon);
    }

    public void TestComponentIsFoundByBaseAndInterfaceAndOutlivesACollection()
    {
        KitEntity entity = World.Spawn([new Vitals { Unexported = "kept" }, new Spy()]);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        entity.GetComponent<IHurtable>()!.Hurt(4);
        CheckEq((entity.GetComponent<Vitals>()!.Points, entity.GetComponent<Vitals>()!.Unexported), (6, "kept"));
        Check(entity.GetComponent<KitBehaviour>() is Spy && entity.GetComponents<KitComponent>().Length == 2);
        CheckEq(World.Query<IHurtable, Spy>().Entities(), [entity]);
    }

    public void TestOnDestroyRunsOnceAndCanReadComponents()
    {
        var spy = new Spy { Heard = (it, what) => _log.Add($"{what} {it.Transform.Position.X}") };
        World.Spawn([spy], new Vector2(1, 0)).RemoveComponent<Spy>();
        World.Spawn([spy], new Vector2(2, 0));
        World.Node.Free();
        CheckEq(_log, ["create 1", "destroy 1", "create 2", "destroy 2"]);
    }

    public void TestExceptionIsPrintedAndTheOthersStillRun()
    {
        KitEntity broken = World.Spawn([new Spy()]);
        broken.GetComponent<Spy>()!.Heard = (_, _) => throw new InvalidOperationException("oops");
        World.Spawn([Logger()]);
        Step();
        CheckError("Spy.OnUpdate threw System.InvalidOperationException: oops");
        CheckEq(_log, ["create", "update 60"]);
        broken.Despawn();
        CheckError("Spy.OnDestroy threw");
        Check(!broken.IsAlive);
    }

    public void TestBehaviourMaySpawnAndDespawnInItsUpdate()
    {
        Spy spy = World.Spawn([]).AddComponent<Spy>();
        spy.Heard = (it, what) =>
        {
            if (what != "destroy")
            {
                it.World.Spawn([Logger()]);
                it.Entity.Despawn();
            }
        };
        Step(2);
        CheckEq(_log, ["create", "update 60"]);
        CheckEq(World.EntityCount, 1);
    }

    public void TestGDScriptSpawnsQueriesAndRemovesACSharpComponent()
    {
        var script = GD.Load<CSharpScript>("res://csharp/world/Vitals.cs");
        var entity = KitEntity.From(Partner.Call("spawn", World, script.New()).AsGodotObject());
        Partner.Call("double_points", World, script);
        CheckEq(entity.GetComponent<Vitals>()!.Points, 20);
        Check(Partner.Call("remove", entity, "Vitals").AsBool() && !entity.HasComponent<Vitals>());
    }

    public void TestPrefabFileHoldsBuiltInAndCSharpComponents()
    {
        var prefab = new KitPrefab(new KitMotion2D { Lifetime = 5 }, new Vitals { Points = 4 }, new Spy());
        CheckEq(ResourceSaver.Save(prefab.Native, "user://goblin.tres"), Error.Ok);
        var loaded = KitPrefab.From(ResourceLoader.Load("user://goblin.tres", cacheMode: ResourceLoader.CacheMode.Ignore));
        ((KitMotion2D)loaded.Components[0]).Lifetime += 1;

        KitEntity goblin = World.Spawn([loaded]);
        CheckEq((goblin.GetComponent<KitMotion2D>()!.Lifetime, goblin.GetComponent<Vitals>()!.Points), (6f, 4));
        Check(goblin.GetComponent<Spy>()!.WasCreated);
        CheckEq(World.Spawn([loaded, new Vitals { Points = 9 }]).GetComponents<Vitals>().Select(it => it.Points), [9]);
    }

    public void TestInspectorTakesCSharpComponentsAndNoOtherScripts()
    {
        var components = GD.Load<GDScript>("res://addons/ferrokit/editor/components.gd");
        var spy = GD.Load<Script>("res://csharp/world/Spy.cs");
        Check(components.Call("is_component_script", spy).AsBool());
        Check(!components.Call("is_component_script", GetScript()).AsBool());
        Check(components.Call("create", spy).AsGodotObject() is Spy);
    }

    public async Task TestSystemsRunInTreeOrderUnlessDisabled()
    {
        KitEntity mover = World.Spawn([new KitMotion2D { Velocity = Vector2.One }]);
        Steering[] systems = [new() { Steer = it => it + Vector2.One }, new() { Steer = it => it * 10 }, new() { Steer = it => -it }];
        Array.ForEach(systems, system => World.Node.AddChild(system));
        systems[2].ProcessMode = ProcessModeEnum.Disabled;
        Step();
        CheckEq(mover.GetComponent<KitMotion2D>()!.Velocity, new Vector2(20, 20));
        World.AutoStep = true;
        await PhysicsFrames(2);
        Check(mover.GetComponent<KitMotion2D>()!.Velocity.X > 20);
    }

    private Spy Logger() => new() { Heard = (_, what) => _log.Add(what) };

    private partial class Machine : KitBehaviour
    {
        public readonly Dictionary<string, Action> States = [];

        private Texture2D _icon = new GradientTexture1D();

        public Machine() => States["walk"] = () => Transform.Position += Vector2.One;

        [Export] public Texture2D Icon { get => _icon; set => _icon = value; }
    }

    private partial class Steering : KitSystem
    {
        public Func<Vector2, Vector2> Steer = null!;

        public override void _Ready() => Query = World.Query<KitMotion2D>();

        public override void OnUpdate(double delta)
        {
            Span<Vector2> velocities = Query.Read(KitMotion2D.Fields.Velocity);
            velocities[0] = Steer(velocities[0]);
            Query.Write(KitMotion2D.Fields.Velocity, velocities);
        }
    }
}
