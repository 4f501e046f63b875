using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class CollisionTest : WorldCase
{
    public void TestEntityListsWhatItTouches()
    {
        KitEntity ball = Ball(), block = Block(new Vector2(19, 0)), zone = World.Spawn([new KitCircleCollider2D { Sensor = true }], new Vector2(-15, 0));
        Step();
        Check(System.Array.Exists(ball.GetContacts(), contact => contact.Entity == ball && contact.Other == block));
        CheckEq(zone.GetOverlappingEntities(), [ball]);
        ball.Despawn();
        CheckThrows<KitException>(() => ball.GetContacts(), "KitEntity.GetContacts: the entity is no longer alive");
    }

    public void TestHandWrittenStructsHaveEveryPropertyOfTheEngines()
    {
        foreach (System.Type type in new[] { typeof(KitContact2D), typeof(KitHit2D) })
        {
            foreach (var property in ClassDB.ClassGetPropertyList(type.Name, noInheritance: true))
            {
                string name = property["name"].AsString().ToPascalCase();
                Check(type.GetProperty(name) is not null, $"{type.Name} has {name}");
            }
        }
    }

    public void TestWorldsEventsGiveTheContactUntilUnsubscribed()
    {
        var (started, ended) = (new List<KitContact2D>(), new List<KitContact2D>());
        World.CollisionStarted += started.Add;
        World.CollisionEnded += ended.Add;
        KitEntity block = Block(new Vector2(25, 0)), ball = Ball(velocity: new Vector2(600, 0));
        Step(2);
        Check(started is [var contact] && contact.Entity == ball && contact.Other == block && contact.Collider == ball.GetComponent<KitCollider2D>());
        CheckNear(started[0].Point, new Vector2(15, 0), 5.5);
        ball.Despawn();
        Check(ended is [var parting] && parting.Entity == ball);

        World.CollisionStarted -= started.Add;
        Ball(new Vector2(25, 0));
        Step(2);
        CheckEq(started.Count, 1);
    }

    public void TestEntityListsWhatItTouchesAndSingleLayersAreSet()
    {
        var zone = new KitBoxCollider2D { Sensor = true };
        zone.SetCollisionMaskValue(1, false);
        zone.SetCollisionMaskValue(32, true);
        Check(zone.CollisionMask == 1u << 31 && zone.GetCollisionMaskValue(32) && !zone.GetCollisionLayerValue(2));
        CheckThrows<KitException>(() => zone.SetCollisionLayerValue(33, true), "SetCollisionLayerValue");

        KitEntity sensor = World.Spawn([zone]), block = Block(new Vector2(15, 0));
        CheckEq(sensor.GetOverlappingEntities(), []);
        block.GetRequiredComponent<KitCollider2D>().SetCollisionLayerValue(32, true);
        CheckEq(sensor.GetOverlappingEntities(), [block]);
        Check(block.GetContacts() is [var contact] && contact.Other == sensor && contact.Normal == Vector2.Right);
        block.Despawn();
        CheckThrows<KitException>(() => block.GetContacts(), "GetContacts");
    }

    public void TestCharacterListsItsSlideCollisions()
    {
        KitEntity block = Block(new Vector2(25, 0));
        var character = World.Spawn([new KitCharacter2D(), new KitCircleCollider2D()]).GetRequiredComponent<KitCharacter2D>();
        Check(character.GetLastSlideCollision() is null);
        character.Velocity = new Vector2(600, 0);
        character.MoveAndSlide();
        KitSlideCollision2D collision = character.GetSlideCollision(0);
        Check(collision.Collider == block && collision.ColliderShape == block.GetComponent<KitCollider2D>() && collision.Normal == Vector2.Left);
        CheckNear(collision.Position, new Vector2(15, 0), 0.1);
        CheckNear(collision.GetAngle(), Math.PI / 2, 0.001);
        CheckThrows<KitException>(() => character.GetSlideCollision(1), "GetSlideCollision");
    }

    public void TestCastsSeeWhatTheirFiltersLetThrough()
    {
        KitEntity near = Block(new Vector2(50, 0));
        KitEntity far = World.Spawn([new KitBoxCollider2D { CollisionLayer = 2 }], new Vector2(100, 0));
        KitEntity sensor = World.Spawn([new KitBoxCollider2D { Sensor = true }], new Vector2(20, 0));
        Vector2 end = new(200, 0);
        KitHit2D hit = World.Raycast(default, end)!.Value;
        Check(hit.Entity == near && hit.Collider == near.GetComponent<KitCollider2D>());
        Check(hit.Point.IsEqualApprox(new Vector2(40, 0)) && hit.Normal == Vector2.Left && Mathf.IsEqualApprox(hit.Fraction, 0.2f));
        Check(World.Raycast(default, end, mask: 2)?.Entity == far && World.Raycast(default, end, exclude: [near])?.Entity == far);
        Check(World.Raycast(default, end, sensors: true)?.Entity == sensor && World.Raycast(default, -end) is null);

        KitHit2D[] hits = World.RaycastHits(default, end, sensors: true);
        CheckEq(System.Array.ConvertAll(hits, it => it.Entity), [sensor, near, far]);
        Check(hits[2].Point == new Vector2(90, 0) && hits[2].Normal == Vector2.Left && Mathf.IsEqualApprox(hits[2].Fraction, 0.45f));
        CheckEq(World.RaycastHits(default, -end).Length, 0);
        for (int i = 1; i <= 40; i++)
        {
            Block(new Vector2(0, -100 * i));
        }
        CheckEq(World.RaycastHits(default, new Vector2(0, -5000))[39].Point, new Vector2(0, -3990));
        Check(World.RaycastBatch([default, default], [-end, end], mask: 2) is [null, { } second] && second.Entity == far);
        CheckThrows<System.ArgumentException>(() => World.RaycastBatch([default], []), "ends");

        CheckNear(World.CastShape(new KitCircleCollider2D(), default, end)!.Value.Fraction, 0.15, 0.001);
        CheckEq(World.OverlapShape(new KitCircleCollider2D { Radius = 30 }, new Vector2(75, 0)), [near, far]);
        CheckEq(World.OverlapPoint(new Vector2(100, 0)), [far]);
        CheckEq(World.OverlapPoint(end), []);
        Check(World.Nearest(end, 100) == far && World.Nearest(end, 50) is null);
        CheckThrows<KitException>(() => World.Raycast(default, Vector2.Inf), "KitWorld2D.Raycast");
    }

    public async Task TestNodeFollowsItsEntityAndHearsOfItsCollisionsAndEnd()
    {
        KitEntity block = Block(new Vector2(125, 0));
        var prefab = new KitPrefab(new KitCircleCollider2D(), new Spy());
        var placed = KitEntity2D.Create(World.Node, [new KitRigidBody2D { LinearVelocity = new Vector2(600, 0) }], new Vector2(100, 0), prefab);
        var log = new List<string>();
        placed.CollisionStarted += contact => log.Add($"started {contact.Other == block}");
        placed.CollisionEnded += _ => log.Add("ended");
        placed.Despawned += () => log.Add("despawned");
        KitEntity entity = placed.Entity!;
        Check(entity.Node == placed && block.Node is null && placed.Prefab == prefab && placed.Components is [KitRigidBody2D]);
        Check(entity.GetComponent<Spy>()!.WasCreated && placed.FreeOnDespawn);
        Step(2);
        CheckNear(placed.Node.Position.X, 105, 1);

        placed.SyncMode = EntitySyncMode.EntityFollowsNode;
        entity.Despawn();
        CheckEq(log, ["started True", "ended", "despawned"]);
        Check(placed.Entity is null && placed.SyncMode == EntitySyncMode.EntityFollowsNode);
        await Frames(2);
        Check(!placed.IsValid);
    }

    public async Task TestPooledNodeGetsANewEntityAndHoldsNoOldHandlers()
    {
        var original = KitEntity2D.Create(World.Node, [new KitCircleCollider2D(), new Vitals()]);
        var scene = new PackedScene();
        scene.Pack(original.Node);
        original.Node.Free();
        var pool = KitPool.Create(this, scene);
        (pool.InitialSize, pool.Container) = (1, World.Node);
        var handlers = new List<WeakReference>();
        for (int use = 0; use < 20; use++)
        {
            var placed = KitEntity2D.From(pool.Acquire<Node2D>());
            handlers.Add(Listen(placed));
            placed.Entity!.GetComponent<Vitals>()!.Hurt(1);
            CheckEq(placed.Entity.GetComponent<Vitals>()!.Points, 9);
            placed.Entity.Despawn();
            await Frames();
        }
        GC.Collect();
        Check(!handlers[0].IsAlive && pool.IdleCount == 1);
    }

    public void TestTileMapColliderFollowsItsLayer()
    {
        var tiles = new TileSet();
        tiles.AddPhysicsLayer();
        var source = new TileSetAtlasSource { Texture = new PlaceholderTexture2D { Size = new Vector2(16, 16) } };
        tiles.AddSource(source, 0);
        source.CreateTile(default);
        source.GetTileData(default, 0).AddCollisionPolygon(0);
        source.GetTileData(default, 0).SetCollisionPolygonPoints(0, 0, [new(-8, -8), new(8, -8), new(8, 8), new(-8, 8)]);
        var layer = new TileMapLayer { TileSet = tiles, NavigationEnabled = false };
        World.Node.AddChild(layer);
        var collider = KitTileMapCollider2D.Create(layer);
        collider.FollowEdits = false;

        layer.SetCell(new Vector2I(0, 1), 0, Vector2I.Zero);
        Check(!collider.FollowEdits && World.Raycast(new Vector2(8, 0), new Vector2(8, 99)) is null);
        collider.Update();
        KitHit2D hit = World.Raycast(new Vector2(8, 0), new Vector2(8, 99))!.Value;
        Check(hit.Entity == collider.Entity && hit.Entity.HasComponent<KitTileMapBody2D>());
        CheckNear(hit.Point.Y, 16, 0.001);
    }

    public void TestMirroredBodyLeadsBackToItsNode()
    {
        var wall = new StaticBody2D { Position = new Vector2(0, 50) };
        wall.AddChild(new CollisionShape2D { Shape = new RectangleShape2D() });
        World.Node.AddChild(wall);
        var colliders = KitNodeColliders2D.Create(World.Node);

        KitEntity entity = World.Raycast(Vector2.Zero, new Vector2(0, 99))!.Value.Entity;
        Check(entity.SourceNode == wall && colliders.FindEntity(wall) == entity);
        Check(World.Spawn([]).SourceNode is null && colliders.FindEntity(World.Node) is null);
    }

    private static WeakReference Listen(KitEntity2D placed)
    {
        var contacts = new List<KitContact2D>();
        placed.CollisionStarted += contacts.Add;
        return new(contacts);
    }
}
