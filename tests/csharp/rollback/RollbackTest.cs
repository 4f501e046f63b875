using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class RollbackTest : WorldCase
{
    private readonly List<string> _differences = [];

    public void TestEffectsHappenOnceThoughTicksRunAgain()
    {
        KitRollback rollback = Start();
        Run(rollback, 20);
        CheckEq(string.Join(", ", Gunner.Log), "bang 1, bang 2, confirmed 1, bang 3, confirmed 2");
        CheckEq(_differences.Count, 0);
        CheckEq(rollback.RollbacksPerSecond, 20);
        CheckThrows<KitException>(() => rollback.GetInput<Vector2>(5));
        CheckError("5 is no player");
    }

    public void TestSyncTestNamesAFieldThatChangedBetweenTicks()
    {
        KitRollback rollback = Start();
        Run(rollback, 3);
        World.FindByName("Gunner")!.GetRequiredComponent<Gunner>().Shots = 7;
        Run(rollback, 1);
        CheckEq(string.Join(", ", _differences), "3 Gunner Shots 7 0");
    }

    public void TestReplayMakesBehavioursAnewAndEndsInTheSameState()
    {
        KitRollback rollback = Start();
        Run(rollback, 40);
        rollback.Stop();
        KitWorld2D other = NewWorld();
        var viewer = KitRollback.Create(other);
        Check(viewer.PlayReplay(rollback.GetReplay()));
        Run(viewer, 40);
        CheckEq(viewer.Message, "the replay is over");
        CheckEq(other.Checksum(), World.Checksum());
        CheckEq(other.Snapshot().Diff(World.Snapshot()).Count, 0);
    }

    private static void Run(KitRollback rollback, int ticks)
    {
        for (int i = 0; i < ticks; i++)
        {
            rollback.Step();
        }
    }

    private KitRollback Start()
    {
        Gunner.Log.Clear();
        var rollback = KitRollback.Create(World);
        World.Spawn([new Gunner()]).Name = "Gunner";
        (rollback.SyncTest, rollback.InputSource) = (true, () => new Vector2(rollback.Tick, 1));
        rollback.Desynced += (tick, differences) =>
            _differences.AddRange(differences.Select(it => $"{tick} {it["entity"]} {it["field"]} {it["value"]} {it["other_value"]}"));
        rollback.Start();
        return rollback;
    }
}
