using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class ForEachTest : WorldCase
{
    private KitQuery All => World.Query<Energy>();

    public void TestBodyChangesTheWorldsOwnValuesInSpawnOrder()
    {
        KitEntity[] entities = Spawn(0, 1, 2, 3, 4);
        entities[0].Despawn();
        entities[2].Add(new Elite());
        var seen = new List<int>();
        All.Without<Elite>().ForEach((KitEntity entity, ref Energy energy) =>
        {
            seen.Add(energy.Points);
            energy.Points += 10;
            CheckEq(entity.Get<Energy>().Points, energy.Points);
            entity.Set(energy with { Points = energy.Points + 100 });
        });
        CheckEq(seen, [1, 3, 4]);
        CheckEq(Points(), [111, 2, 113, 114]);
    }

    public void TestMoreLambdasThanThereAreCopiesOfTheLoopEachVisitEveryRow()
    {
        Spawn([.. Enumerable.Range(0, 300)]);
        // Each instance of a generic method has a lambda of its own.
        void AddOne<T>(int lambdas) where T : struct
        {
            All.ForEach((ref Energy energy) => energy.Points += 1);
            if (lambdas > 1)
            {
                AddOne<(T, byte)>(lambdas - 1);
            }
        }
        AddOne<byte>(20);
        CheckEq(Points(), [.. Enumerable.Range(20, 300)]);
    }

    public void TestLoopOverSeveralStructsPairsThoseOfOneEntity()
    {
        KitEntity[] entities = Spawn(10, 20, 30, 40);
        foreach (int index in new[] { 3, 0, 1 })
        {
            entities[index].Add(new Venom((short)index, entities[index]));
            entities[3 - index].Add(new Elite());
        }
        World.Query<Energy, Venom>().ForEach((ref Energy energy, ref Venom venom) => energy.Points -= venom.Damage);
        World.Query<Energy, Venom, Elite>().ForEach((ref Elite _, ref Venom venom, ref Energy energy) => energy.Points += venom.Damage * 100);
        World.Query<Venom>().ForEach((KitEntity entity, ref Venom venom, ref Energy _) => Check(venom.Source == entity));
        World.Query<Venom, Elite>().ForEach((KitEntity entity, ref Energy _, ref Elite _, ref Venom venom) => Check(venom.Source == entity));
        CheckEq(Points(), [10, 19, 30, 337]);
        CheckThrows<KitException>(() => All.ForEach((ref Energy energy, ref Venom _) => energy.Points = 0), "has no Venom");
        entities[0].Despawn();
        CheckEq(Points(), [19, 30, 337]);
    }

    public void TestLoopAllocatesNothingEvenWithItsQuery()
    {
        World.SpawnBatch([KitData.Of(new Energy()), new KitMotion2D()], new Vector2[1000]);
        CheckEq(AllocatedBy(() =>
        {
            World.Query<Energy, KitMotion2D>().Without<Elite>().ForEach((ref Energy energy) => energy.Points += 1);
            World.Query<Energy>().ForEach((KitEntity _, ref Energy energy) => energy.Points += 1);
        }), 0);
        CheckEq(Points()[999], 7);
    }

    public void TestSpawningDespawningAddingAndRemovingWaitForTheEnd()
    {
        KitEntity[] entities = Spawn(1, 2, 3);
        var heard = new List<string>();
        Spy Listener() => new() { Heard = (spy, what) => heard.Add($"{what} {spy.Entity.HasComponent<Energy>()}") };
        entities[1].AddComponent(Listener());
        (KitEntity Child, KitMotion2D Motion) made = (null!, null!);
        All.ForEach((KitEntity entity, ref Energy energy) =>
        {
            if (entity == entities[0])
            {
                made.Child = World.Spawn([Listener(), KitData.Of(new Energy { Points = 7 }), new KitTransform2D { Rotation = 1 }], Vector2.One);
                made.Child.Name = "child";
                made.Motion = entity.AddComponent(new KitMotion2D { Velocity = Vector2.Up });
                entities[1].Despawn();
                Check(entities[2].RemoveComponent<Energy>() && !entities[1].IsAlive);
            }
            energy.Points *= 10;
            Check(All.Count == 3 && !made.Child.HasComponent<Energy>() && !entity.HasComponent<KitMotion2D>());
            heard.Add($"row {energy.Points}");
        });
        CheckEq(heard, ["create True", "row 10", "row 20", "row 30", "create True", "destroy True"]);
        CheckEq(Points(), [10, 7]);
        CheckEq((made.Motion.Velocity, made.Child.Transform.Rotation, World.FindByName("child")), (Vector2.Up, 1, made.Child));
    }

    public void TestNodeThatEntersTheTreeInALoopGetsItsComponentsAtTheEnd()
    {
        Spawn(1);
        KitEntity2D node = null!;
        All.ForEach((ref Energy _) =>
        {
            node = KitEntity2D.Create(World.Node, [KitData.Of(new Energy()), new KitCircleCollider2D(), new KitRigidBody2D { LinearVelocity = new(60, 0) }, new Spy()], Vector2.One);
            Check(!node.Entity!.HasComponent<Energy>());
        });
        Step();
        Check(node.Entity!.GetComponent<Spy>()!.WasCreated && World.OverlapPoint(Vector2.One)[0] == node.Entity);
        CheckNear(node.Node.Position, new Vector2(2, 1), 0.01);
        CheckEq(Points(), [1, 3]);
    }

    public void TestMistakeInsideTheLoopThrowsAtOnceAndLeavesNothingWaiting()
    {
        Spawn(1);
        All.ForEach((KitEntity entity, ref Energy _) =>
        {
            CheckThrows<KitException>(() => World.Spawn([KitData.Of(new Elite()), KitData.Of(new Elite())]), "Elite");
            CheckThrows<KitException>(() => entity.Add(new Energy()), "Energy");
        });
        CheckEq((World.EntityCount, Points()[0]), (1, 1));
    }

    public void TestLastOfSeveralWaitingAddsOfOneTypeCounts()
    {
        KitEntity target = Spawn(1, 2, 3)[0];
        All.ForEach((ref Energy energy) => target.Add(new Venom((short)energy.Points, null)));
        CheckEq(target.Get<Venom>().Damage, 3);
    }

    public void TestExceptionEndsTheLoopAndWhatWaitedHappens()
    {
        Spawn(1, 2, 3);
        CheckThrows<TimeoutException>(() => All.ForEach((KitEntity outer, ref Energy _) =>
        {
            outer.Despawn();
            All.ForEach((ref Energy _) => throw new TimeoutException());
        }));
        CheckEq(Points(), [2, 3]);
        Step();
        CheckEq(Spawn(4)[0].Get<Energy>().Points, 4);
    }

    public void TestReferenceOutlastsAnythingThatTheBodyDoes()
    {
        KitEntity[] entities = Spawn(1, 2);
        KitSnapshot snapshot = World.Snapshot();
        var (data, script) = (World.ToData(), GD.Load<GDScript>("res://csharp/world/struct_partner.gd"));
        World.Query<Energy>().ForEach((KitEntity entity, ref Energy energy) =>
        {
            if (entity == entities[1])
            {
                script.Call("churn", World, KitData.Of(new Energy()), entities[0]);
                All.ForEach((ref Energy _) => World.Spawn([KitData.Of(new Energy())]));
                Check(!World.Restore(snapshot));
                CheckError("ForEach");
                CheckThrows<KitException>(() => World.FromData(data));
                CheckError("ForEach");
                Step();
                CheckError("ForEach");
                CheckThrows<KitException>(() => World.Snapshot());
                CheckError("ForEach");
                GC.Collect();
                energy.Points = 99;
            }
        });
        CheckEq((All.Count, entities[0].Get<Energy>().Points, entities[1].Get<Energy>().Points), (1004, 3, 99));
    }

    public void TestClearingOrFreeingTheWorldWaitsToo()
    {
        Spawn(1, 2);
        int sum = 0;
        All.ForEach((ref Energy energy) =>
        {
            World.Clear();
            sum += energy.Points;
        });
        CheckEq((sum, World.EntityCount), (3, 0));
        Spawn(4, 5);
        All.ForEach((ref Energy energy) =>
        {
            World.Node.Free();
            sum += energy.Points;
        });
        CheckEq(sum, 12);
    }

    public void TestLoopRunsInsideTheWorldsOwnCallbacks()
    {
        Spawn(1, 2, 3, 4);
        void DespawnFirst(Spy spy, string what)
        {
            bool isFirst = true;
            All.ForEach((KitEntity entity, ref Energy energy) =>
            {
                energy.Points += 10;
                if (isFirst && what is "started" or "destroy")
                {
                    isFirst = false;
                    entity.Despawn();
                }
            });
        }
        KitEntity ball = Ball();
        Block(Vector2.One);
        ball.AddComponent(new Spy()).Heard = DespawnFirst;
        Step();
        CheckEq(Points(), [22, 23, 24]);
        World.Query<Energy>().ForEach((ref Energy _) => ball.Despawn());
        CheckEq(Points(), [43, 44]);
    }

    /// <summary>Random changes inside nested loops, against a list of entities to which each is applied after the loop.</summary>
    public void TestRandomLoopsEndAsAModelDoes()
    {
        for (int seed = 0; seed < 20; seed++)
        {
            World.Clear();
            var (random, model, waiting) = (new Random(seed), new List<Row>(), new List<Action>());
            void Change()
            {
                Row[] living = [.. model.Where(row => row.Entity.IsAlive)];
                Row? row = living.Length == 0 ? null : living[random.Next(living.Length)];
                int points = random.Next(1000), choice = row is null ? 0 : random.Next(5);
                if (choice < 2 || row is null)
                {
                    var added = new Row(World.Spawn([KitData.Of(new Energy { Points = points })]));
                    model.Add(added);
                    added.WillHaveOne = true;
                    waiting.Add(() => added.Points = points);
                }
                else if (choice == 2)
                {
                    row.Entity.Despawn();
                    waiting.Add(() => model.Remove(row));
                }
                else if (!row.WillHaveOne)
                {
                    row.Entity.Add(new Energy { Points = points });
                    row.WillHaveOne = true;
                    waiting.Add(() => row.Points = points);
                }
                else
                {
                    Check(row.Entity.RemoveComponent<Energy>());
                    row.WillHaveOne = false;
                    waiting.Add(() => row.Points = null);
                }
            }
            void Loop(int depth)
            {
                var due = new Queue<Row>(model.Where(row => row.Points is not null));
                All.ForEach((KitEntity entity, ref Energy energy) =>
                {
                    Row row = due.Dequeue();
                    if (random.Next(3) == 0)
                    {
                        Change();
                    }
                    if (depth < 2 && random.Next(30) == 0)
                    {
                        Loop(depth + 1);
                    }
                    CheckEq((entity, (int?)energy.Points), (row.Entity, row.Points), $"seed {seed}");
                    row.Points = energy.Points = energy.Points * 3 % 1009;
                });
                CheckEq(due.Count, 0, $"seed {seed}");
            }
            for (int round = 0; round < 25; round++)
            {
                Change();
                waiting.ForEach(apply => apply());
                waiting.Clear();
                Loop(0);
                waiting.ForEach(apply => apply());
                waiting.Clear();
                CheckEq(World.Query().Entities(), [.. model.Select(row => row.Entity)], $"seed {seed}");
                CheckEq(Points(), [.. model.Select(row => row.Points).OfType<int>()], $"seed {seed}");
            }
        }
    }

    private KitEntity[] Spawn(params int[] points) => Array.ConvertAll(points, each => World.Spawn([KitData.Of(new Energy { Points = each })]));

    private int[] Points() => Array.ConvertAll(All.Entities(), entity => entity.Get<Energy>().Points);

    private sealed class Row(KitEntity entity)
    {
        public KitEntity Entity => entity;

        public int? Points { get; set; }

        public bool WillHaveOne { get; set; }
    }
}
