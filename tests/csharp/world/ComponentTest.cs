using System;
using System.Linq;
using Ferrokit.Interop;
using Godot;

namespace Ferrokit.Tests;

public partial class ComponentTest : WorldCase
{
    public void TestTemplateIsCopiedAndProxyIsLive()
    {
        var circle = new KitCircleCollider2D { Radius = 8 };
        KitEntity ball = World.Spawn([new KitRigidBody2D { Mass = 2 }, circle], new Vector2(0, -100));
        circle.Radius = 9;
        CheckEq(ball.GetComponent<KitCircleCollider2D>()!.Radius, 8);

        var body = ball.GetRequiredComponent<KitRigidBody2D>();
        body.ApplyCentralImpulse(new Vector2(120, 0));
        CheckEq(body.LinearVelocity, new Vector2(60, 0));
        Step(60);
        CheckNear(ball.Transform.Position, new Vector2(60, -100), 0.01);
        Check(circle.IsTemplate && !body.IsTemplate && body.Entity == ball);
    }

    public void TestCollectionsThatHoldEachOtherAreRefused()
    {
        var hall = new System.Collections.Generic.Dictionary<string, object>();
        hall["exits"] = new object[] { hall, hall, hall, hall };
        var room = new Godot.Collections.Dictionary();
        room["exits"] = new Godot.Collections.Array { room, room };
        foreach (var map in new System.Collections.IEnumerable[] { hall, room })
        {
            CheckThrows<KitException>(() => World.Spawn([new Vitals { Map = map }]), "could not be copied");
            CheckError("`Map` contains itself");
        }
        room.Clear();
        CheckEq(World.EntityCount, 0);
    }

    public void TestEveryPropertyOfEveryBuiltInClassIsTheEnginesOwn()
    {
        var classes = DeclaredClasses.All.Select(declared => declared.Type).Where(type => type.Name.StartsWith("Kit") && !type.IsAbstract).ToArray();
        string[] engines = [.. ClassDB.GetInheritersFromClass("KitComponent").Where(name => ClassDB.CanInstantiate(name) && name is not ("KitBehaviour" or "KitData"))];
        CheckEq(classes.Select(type => type.Name).Order(), engines.Order());
        KitEntity other = World.Spawn([]);
        foreach (Type type in classes)
        {
            var template = (KitNativeComponent)Activator.CreateInstance(type)!;
            var proxy = (KitNativeComponent)World.Spawn([template]).GetComponent(type)!;
            foreach (var property in type.GetProperties().Where(property => property.CanWrite))
            {
                foreach (KitNativeComponent component in new[] { template, proxy })
                {
                    var (value, expected) = property.GetValue(component) is Vector2[] && component is KitTileChunkCollider2D
                        ? Both(new Vector2[] { new(0, 0), new(9, 0), new(0, 7), new(0, 0) })
                        : Changed(property.GetValue(component), property.PropertyType, other);
                    property.SetValue(component, value);
                    CheckEq(property.GetValue(component), value, $"{type.Name}.{property.Name}");
                    CheckEq(component.Native.Get(property.Name.ToSnakeCase()).ToString(), expected.ToString(), $"{type.Name}.{property.Name} in the engine");
                }
            }
        }
    }

    public void TestComponentsAreFoundByClassOrBaseAndAbsentOnesAreNull()
    {
        KitEntity entity = World.Spawn([new KitBoxCollider2D(), new KitCircleCollider2D()]);
        Check(entity.GetComponent<KitRigidBody2D>() is null && !entity.HasComponent<KitRigidBody2D>());
        Check(entity.GetComponent<KitCollider2D>() is KitBoxCollider2D && entity.HasComponent<KitCollider2D>());
        CheckEq(entity.GetComponents<IKitComponent>().Select(it => it.GetType().Name), ["KitTransform2D", "KitBoxCollider2D", "KitCircleCollider2D"]);
        Check(entity.GetComponent<KitTransform2D>() == entity.Transform);
        CheckThrows<KitException>(() => entity.GetRequiredComponent<KitSprite2D>(), "the entity has no KitSprite2D");
        CheckThrows<KitException>(() => entity.GetComponent<Node>(), "no type of component");
    }

    public void TestComponentsAreAddedAndRemoved()
    {
        KitEntity entity = World.Spawn([]);
        var first = entity.AddComponent<KitCircleCollider2D>();
        var second = entity.AddComponent(new KitCircleCollider2D { Radius = 3 });
        CheckEq(entity.GetComponents<KitCircleCollider2D>(), [first, second]);
        entity.RemoveComponent(first);
        CheckEq(entity.GetComponent<KitCircleCollider2D>()!.Radius, 3);
        CheckThrows<KitException>(() => World.Spawn([]).RemoveComponent(second), "not this entity's");
        Check(entity.RemoveComponent<KitCollider2D>() && !entity.RemoveComponent<KitCollider2D>());
        CheckThrows<KitException>(() => _ = second.Radius, "KitCircleCollider2D.Radius: the component was removed");
        CheckThrows<KitException>(() => entity.RemoveComponent<KitTransform2D>(), "cannot lose its transform");
        entity.AddComponent<KitMotion2D>();
        CheckThrows<KitException>(() => entity.AddComponent<KitMotion2D>(), "only one KitMotion2D");
    }

    public void TestEntitiesAreFoundByUuidAndName()
    {
        KitEntity entity = World.Spawn([]);
        entity.Name = "存档 1";
        CheckEq(entity.Name, "存档 1");
        CheckEq(entity.Uuid.ToString(), entity.Native.Get("uuid").AsString());
        Check(World.FindByUuid(entity.Uuid) == entity && World.FindByUuid(entity.Uuid.ToString()) == entity);
        Check(World.FindByName("存档 1") == entity && entity.World == World && KitWorld2D.From(World.Node) == World);
        Check(World.FindByUuid(Guid.NewGuid()) is null && World.FindByUuid("x") is null && World.FindByName("x") is null);
        CheckEq(World.EntityCount, 1);
        World.Clear();
        Check(World.FindByUuid(entity.Uuid) is null && entity.Uuid != Guid.Empty);
    }

    public void TestSettingsReachTheWorld()
    {
        (World.Gravity, World.PixelsPerMeter, World.SolverIterations, World.Threads, World.DebugDraw) = (new Vector2(60, 0), 32, 8, 1, true);
        CheckEq((World.Gravity, World.PixelsPerMeter, World.SolverIterations, World.Threads, World.DebugDraw), (new Vector2(60, 0), 32f, 8, 1, true));
        KitEntity ball = Ball();
        Step(60);
        CheckNear(ball.GetComponent<KitRigidBody2D>()!.LinearVelocity, new Vector2(60, 0), 0.01);
        Check(World.AwakeCount == 1 && World.StepTime > 0);
    }

    public void TestCharacterWalksOnAFloorAndJointHoldsABody()
    {
        KitEntity floor = World.Spawn([new KitBoxCollider2D { Size = new Vector2(400, 20) }], new Vector2(0, 25));
        var character = World.Spawn([new KitCharacter2D { Velocity = new Vector2(0, 600) }, new KitCircleCollider2D()]).GetComponent<KitCharacter2D>()!;
        Check(character.GetFloorEntity() is null && character.MoveAndSlide() && character.IsOnFloor());
        Check(character.GetFloorEntity() == floor);
        CheckNear(character.GetFloorNormal(), Vector2.Up, 0.001);

        KitEntity ball = Ball(new Vector2(0, -200), new Vector2(100, 0));
        ball.AddComponent(new KitFixedJoint2D { Other = floor });
        Step(30);
        CheckNear(ball.Transform.Position, new Vector2(0, -200), 1);
    }

    public void TestGDScriptAndCSharpShareEntitiesAndComponents()
    {
        KitEntity ball = Ball();
        Partner.Call("push", ball, new Vector2(5, 0));
        var body = ball.GetComponent<KitRigidBody2D>()!;
        CheckEq(body.LinearVelocity, new Vector2(5, 0));
        Check(KitRigidBody2D.From(body.Native) == body && KitEntity.From(ball.Native) == ball);

        var template = KitForeignComponent.Create(Partner);
        template["health"] = 7;
        Check(!ball.HasComponent(Partner) && ball.AddComponent(template).Entity == ball);
        CheckEq(ball.GetComponent(Partner)!["health"].AsInt32(), 7);
        CheckEq(World.Query(Partner).Entities(), [ball]);
        ball.RemoveComponent(ball.GetComponent(Partner)!);
        CheckEq(World.Query(Partner).Count, 0);
    }

    private static (object? Value, Variant InEngine) Changed(object? old, Type type, KitEntity other) => old switch
    {
        bool value => Both(!value),
        int value => Both(value + 1),
        uint => Both(0x8000_0001),
        float value => Both(value > 1 ? value + 0.25f : 0.25f),
        string => Both("other"),
        StringName => Both(new StringName("other")),
        Vector2 => Both(new Vector2(3, 4)),
        Color => Both(new Color(0.25f, 0.5f, 0.75f, 0.125f)),
        long value => Both(value + 1),
        Vector2[] => Both(new Vector2[] { new(0, 0), new(9, 0), new(0, 7) }),
        Enum => (Enum.ToObject(type, 1), 1),
        _ when type == typeof(KitEntity) => (other, other),
        _ when type == typeof(Material) => Both(new CanvasItemMaterial()),
        _ when type == typeof(PhysicsMaterial) => Both(new PhysicsMaterial()),
        _ when type == typeof(Curve2D) => Both(new Curve2D()),
        _ when type == typeof(Font) => Both(new FontVariation()),
        _ when type == typeof(SpriteFrames) => Both(Animations()),
        _ => Both(new PlaceholderTexture2D()),
    };

    private static SpriteFrames Animations()
    {
        var frames = new SpriteFrames();
        frames.AddAnimation("other");
        return frames;
    }

    private static (object?, Variant) Both<[MustBeVariant] T>(T value) => (value, Variant.From(value));
}
