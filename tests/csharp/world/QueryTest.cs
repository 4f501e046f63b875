using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

public partial class QueryTest : WorldCase
{
    public void TestQueryStaysUpToDateInSpawnOrder()
    {
        KitQuery colliders = World.Query<KitCollider2D>(), walls = colliders.Without<KitRigidBody2D>();
        KitEntity first = Block(default), ball = Ball(), last = Block(default);
        CheckEq(colliders.Entities(), [first, ball, last]);
        first.Despawn();
        CheckEq(walls.Entities(), [last]);
        CheckEq((colliders.Count, World.Query<KitSprite2D>().Read(KitSprite2D.Fields.Fps).Length), (2, 0));
    }

    public void TestLoopSkipsTheDespawnedAndDoesNotReachTheNew()
    {
        KitEntity[] entities = World.SpawnBatch([], new Vector2[3]).Entities();
        var seen = new List<KitEntity>();
        foreach (KitEntity entity in World.Query())
        {
            seen.Add(entity);
            World.Spawn([]);
            if (entities[1].IsAlive)
            {
                entities[1].Despawn();
            }
        }
        CheckEq(seen, [entities[0], entities[2]]);
    }

    public void TestEachKindOfFieldIsWrittenAndReadInBulk()
    {
        KitQuery query = World.SpawnBatch([new KitSprite2D(), new KitRigidBody2D(), new KitCircleCollider2D()], [new(1, 2), new(3, 4)]);
        KitEntity last = query.Entities()[1];
        void RoundTrip<T>(KitField<T> field, T first, T second, Func<T> actual) where T : unmanaged
        {
            query.Write(field, [first, second]);
            CheckEq(actual(), second);
            CheckEq(query.Read(field).ToArray(), [first, second]);
        }
        var sprite = last.GetComponent<KitSprite2D>()!;
        CheckEq(query.Read(KitTransform2D.Fields.Position).ToArray(), [new(1, 2), new(3, 4)]);
        RoundTrip(KitTransform2D.Fields.Position, Vector2.Up, new(5, 6), () => last.Transform.Position);
        RoundTrip(KitSprite2D.Fields.Modulate, Colors.Red, new(0.1f, 0.2f, 0.3f, 0.4f), () => sprite.Modulate);
        RoundTrip(KitSprite2D.Fields.Visible, true, false, () => sprite.Visible);
        RoundTrip(KitSprite2D.Fields.ZIndex, 1, -7, () => sprite.ZIndex);
        RoundTrip(KitSprite2D.Fields.Fps, 1, 2.5f, () => sprite.Fps);
        RoundTrip(KitCollider2D.Fields.CollisionMask, 1u, uint.MaxValue, () => last.GetComponent<KitCollider2D>()!.CollisionMask);
        RoundTrip(KitRigidBody2D.Fields.BodyType, BodyType.Static, BodyType.Kinematic, () => last.GetComponent<KitRigidBody2D>()!.BodyType);
    }

    public void TestRefusedWriteChangesNothing()
    {
        World.SpawnBatch([], new Vector2[2]);
        KitQuery query = World.Query();
        KitField<Vector2> position = KitTransform2D.Fields.Position;
        CheckThrows<KitException>(() => query.Write(position, [Vector2.One, Vector2.Inf]), "KitQuery.Write: `Position` must be finite");
        CheckThrows<KitException>(() => query.Write(position, [Vector2.One]), "1 values for 2 rows");
        CheckThrows<KitException>(() => query.Read(position, new Vector2[1]), "room for 1 of 2 rows");
        CheckThrows<KitException>(() => query.Read(KitMotion2D.Fields.Velocity), "has no KitMotion2D");
        query.Entities()[0].Despawn();
        World.Spawn([]);
        CheckThrows<KitException>(() => query.Write(position, [Vector2.One, Vector2.One]), "entities joined or left");
        CheckEq(query.Read(position).ToArray(), new Vector2[2]);
    }
}
