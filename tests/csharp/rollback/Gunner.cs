using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

/// <summary>Walks by the first player's input, and fires on a timer.</summary>
public partial class Gunner : KitBehaviour
{
    public static readonly List<string> Log = [];

    public int Shots;

    private KitRollback _rollback = null!;

    public override void OnCreate()
    {
        OnSnapshotRestored();
        Entity.Every(0.1, Fire);
    }

    public override void OnSnapshotRestored() => _rollback = KitRollback.Of(World);

    public override void OnUpdate(double delta) =>
        Transform.Position += _rollback.GetInput<Vector2>(1) * KitRandom.Of(World).RandfRange(1, 2);

    public void Fire()
    {
        int shot = ++Shots;
        _rollback.Once(Bang);
        _rollback.OnConfirmed(() => Log.Add($"confirmed {shot}"));
    }

    private void Bang() => Log.Add($"bang {Shots}");
}
