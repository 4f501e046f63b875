using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

/// <summary>A pooled node that notes its callbacks.</summary>
public partial class Shell : Node2D, IPoolable
{
    private int _bounces;

    public List<string> Calls { get; } = [];

    [Export]
    public int Damage { get; set; } = 1;

    public Godot.Collections.Array<int> Hits { get; set; } = [];

    public static PackedScene NewScene()
    {
        var (scene, root) = (new PackedScene(), new Shell());
        scene.Pack(root);
        root.Free();
        return scene;
    }

    public int Bounce() => ++_bounces;

    public override void _Ready() => Calls.Add("ready");

    public void OnPoolAcquire() => Calls.Add($"acquire {Damage}");

    public void OnPoolRelease() => Calls.Add("release");
}
