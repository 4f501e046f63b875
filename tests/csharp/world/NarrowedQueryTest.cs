using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class NarrowedQueryTest : WorldCase
{
    private static KitField<int> Points => KitData.Field<Energy, int>(nameof(Energy.Points));

    private static KitField<KitEntityRef> Source => KitData.Field<Venom, KitEntityRef>(nameof(Venom.Source));

    private KitQuery All => World.Query<Energy>();

    public void TestConditionsAndAreasComposeWithLoopsAndSums()
    {
        KitEntity[] units = Spawn(4, 0, 9, 9, 2);
        KitQuery near = All.Within(new Vector2(10, 0), 15);
        near.Where(Points, 0, QueryComparison.Greater).Add(Points, -1);
        All.WithinRect(new Rect2(45, 5, -20, -10)).ForEach((ref Energy energy) => energy.Points += 10);
        CheckEq(All.Read(Points).ToArray(), [3, 0, 8, 19, 12]);
        Check(near.MaxBy(Points) == units[2] && near.MinBy(Points) == units[1] && near.First() == units[0]);
        Check(All.Where(Points, 99).First() is null && All.Where(Points, 99).MaxBy(Points) is null);
        units[4].Add(new Elite());
        units[3].AddComponent(new KitMotion2D { Lifetime = 0.1f });
        CheckEq(All.WithAny(typeof(Elite), typeof(KitMotion2D)).ToArray(), units[3..]);
        CheckEq(All.Where(KitMotion2D.Fields.Lifetime, 0.1f).Entities(), [units[3]]);
        near.DespawnAll();
        CheckEq(All.Entities(), units[3..]);
        CheckThrows<KitException>(() => All.Within(Vector2.Zero, -1), "0 or more");
        CheckThrows<KitException>(() => All.MaxBy(Source), "a number");
    }

    public void TestFieldsOfScriptsAreNamed()
    {
        KitEntity[] units = [.. new[] { 5, 1, 7 }.Select(points => World.Spawn([new Vitals { Points = points }]))];
        KitQuery all = World.Query<Vitals>();
        CheckEq(all.Where(typeof(Vitals), nameof(Vitals.Points), 5, QueryComparison.LessEqual).Entities(), units[..2]);
        Check(all.MaxBy(typeof(Vitals), nameof(Vitals.Points)) == units[2] && all.MinBy(typeof(Vitals), nameof(Vitals.Points)) == units[1]);
        units[1].GetComponent<Vitals>()!.Attacker = units[0];
        CheckEq(all.Where(typeof(Vitals), nameof(Vitals.Attacker), units[0]).Entities(), [units[1]]);
    }

    public void TestIndexSeesWhatForEachWritesWhileTheLoopRunsAndAfter()
    {
        KitEntity[] units = Spawn(0, 1, 2, 3);
        Array.ForEach(units, unit => unit.Add(new Venom(1, null)));
        KitQuery bitten = World.Query<Venom>().Where(Source, units[0]);
        var counts = new List<int>();
        World.Query<Venom>().ForEach((ref Venom venom) =>
        {
            counts.Add(bitten.Count);
            venom.Source = units[0];
        });
        CheckEq(counts, [0, 1, 2, 3]);
        CheckEq(bitten.Entities(), units);
        All.Where(Points, 1).ForEach((ref Venom venom) => venom.Source = null);
        units[2].Set(new Venom(1, units[1]));
        CheckEq(bitten.Entities(), [units[0], units[3]]);
    }

    public void TestEventsOutliveTheirQueriesWrappersAndWaitForTheEndOfALoop()
    {
        var heard = new List<string>();
        Listen(heard);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Spawn(1);
        All.ForEach((ref Energy energy) =>
        {
            energy.Points = 0;
            Spawn(2);
            heard.Add("loop");
        });
        Step();
        All.DespawnAll();
        CheckEq(heard, ["in 1", "loop", "in 2", "dead", "out 0", "out 2"]);
    }

    public void TestWatchGivesContactsFromTheFirstQuerysSide()
    {
        KitEntity wall = Block(new Vector2(30, 0));
        wall.Add(new Elite());
        KitEntity ball = Ball(velocity: new Vector2(300, 0));
        var heard = new List<(string, KitEntity, KitEntity)>();
        KitCollisionWatch watch = World.Query<Elite>().WatchCollisions(World.Query<KitRigidBody2D>());
        watch.Started += contact => heard.Add(("start", contact.Entity, contact.Other));
        watch.Ended += contact => heard.Add(("end", contact.Entity, contact.Other));
        Step(5);
        ball.Despawn();
        CheckEq(heard, [("start", wall, ball), ("end", wall, ball)]);
    }

    public void TestPartIsAddedWithItsReferences()
    {
        KitEntity[] units = Spawn(1, 2);
        units[1].Add(new Venom(3, units[0]));
        KitEntity[] copies = World.AddFromData(All.ToData(), new Vector2(0, 50)).Data!.Entities();
        Check(copies[1].Get<Venom>().Source == copies[0]);
        CheckEq(copies[1].Transform.Position, new Vector2(10, 50));
        Check(World.AddFromData(All.ToData(), keepUuids: true) is { Ok: false, Data: null });
        World.SaveScene("user://part.yaml");
        CheckEq(World.AddFromScene("user://part.yaml").Data!.Count, 4);
    }

    private void Listen(List<string> heard)
    {
        KitQuery query = World.Query(typeof(Energy));
        query.Entered += entity => heard.Add($"in {entity.Get<Energy>().Points}");
        query.Exited += entity => heard.Add($"out {entity.Get<Energy>().Points}");
        query.Where(Points, 0).Entered += _ => heard.Add("dead");
    }

    /// <summary>An entity with each count of points, 10 px from the last.</summary>
    private KitEntity[] Spawn(params int[] points) =>
        [.. points.Select((it, index) => World.Spawn([KitData.Of(new Energy { Points = it })], new Vector2(index * 10, 0)))];
}
