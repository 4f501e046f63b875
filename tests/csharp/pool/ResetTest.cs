using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class ResetTest : TestCase
{
    protected override void AfterEach() => Pools.UnregisterAll();

    public async Task TestOwnObjectsOfEveryNodeAreResetAndSharedOnesAreNot()
    {
        foreach (int size in new[] { 1, 3 })
        {
            KitPool pool = Pools.Register(Turret.NewScene(), this, size);
            var (seen, points) = (new HashSet<Turret>(), Turret.Everyones.Points);
            for (int use = 0; use < 8; use++)
            {
                Turret root = pool.Acquire<Turret>();
                seen.Add(root);
                foreach (Turret turret in new[] { root, root.GetNode<Turret>("Child") })
                {
                    CheckEq((turret.Own.Points, turret.Own.Dents.Count, turret.Breaks, turret.Range.Radius), (3, 0, 0, 10f));
                    Check(turret.Plates is [var plate] && plate == turret.Own && turret.Rooms is [[var back]] && back == turret.Rooms);
                    turret.Own.Hit();
                    CheckEq(turret.Breaks, 1);
                    turret.Own.Broke += () => Check(false, "a handler of the last use ran");
                    turret.Team.Hit();
                    turret.Plates.Clear();
                    turret.Rooms[0].Add(use);
                    turret.Range.Radius = 50;
                }
                pool.Release(root);
                await Frames(2);
            }
            CheckEq(Turret.Everyones.Points, points - 16);
            Check(seen.Count <= Math.Max(size, 2), $"{seen.Count} nodes served");
        }
    }

    public void TestListThatTheGameKeptIsLeftAlone()
    {
        KitPool pool = Pools.Register(Turret.NewScene(), this, 2);
        List<Turret.Armour> kept = pool.Acquire<Turret>().Plates;
        kept.Add(new Turret.Armour());
        pool.ReleaseAll();
        pool.Acquire<Turret>().Plates.Clear();
        pool.Acquire<Turret>().Plates.Clear();
        CheckEq(kept.Count, 2);
    }

    public void TestGodotCollectionThatContainsItselfIsPooled()
    {
        Shell.Prepare = shell => shell.Map.AddRange(new Variant[] { shell.Map, shell.Map });
        KitPool pool = Pools.Register(Shell.NewScene(), this, 1);
        Shell.Prepare = null;
        Shell shell = pool.Acquire<Shell>();
        CheckEq(shell.Map.Count, 2);
        shell.Map[0].AsGodotArray().Clear();
    }

    public void TestTypedAcquireWithRunsBeforeTheHook()
    {
        PackedScene scene = Shell.NewScene();
        KitPool pool = Pools.Register(scene, this, 1);
        scene.AcquireWith<Shell>(shell => shell.Damage = 5).ReleaseToPool();
        Shell again = pool.AcquireWith((Shell shell) => shell.Position = Vector2.One);
        CheckEq(again.Position, Vector2.One);
        CheckEq(again.Calls, ["ready", "acquire 5", "release", "acquire 1"]);
    }

    public void TestTypedAcquireWithLosesNoNodeOnAMistake()
    {
        KitPool pool = Pools.Register(Shell.NewScene(), this, 1);
        CheckThrows<InvalidOperationException>(() => pool.AcquireWith<Shell>(_ => throw new InvalidOperationException("no ammo")), "no ammo");
        CheckThrows<KitException>(() => pool.AcquireWith<Control>(_ => Check(false, "the wrong type was set up")), "not a Control");
        CheckEq((pool.ActiveCount, pool.IdleCount), (0, 1));
    }
}
