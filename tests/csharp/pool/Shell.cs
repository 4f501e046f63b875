using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit.Tests;

/// <summary>A pooled node that notes its callbacks.</summary>
public partial class Shell : Node2D, IPoolable
{
    public static readonly List<int> Inventory = [];

    private static readonly ConditionalWeakTable<Shell, List<string>> Logs = [];

    private int _bounces;

    [Signal]
    public delegate void BurstEventHandler();

    /// <summary>Kept outside of the node, so that it lasts through reuse.</summary>
    public List<string> Calls => Logs.GetOrCreateValue(this);

    public static Action<Shell>? Prepare { get; set; }

    public Godot.Collections.Array Map { get; } = [];

    public List<int> Shared { get; } = Inventory;

    public Stack<int> Ammo { get; } = new([1, 2]);

    public Dictionary<string, int> Marks { get; } = new(StringComparer.OrdinalIgnoreCase);

    public int[] Cells { get; } = [0];

    [Export]
    public Node? Target { get; set; }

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

    public override void _Ready()
    {
        Calls.Add("ready");
        Prepare?.Invoke(this);
    }

    public void OnPoolAcquire() => Calls.Add($"acquire {Damage}");

    public void OnPoolRelease() => Calls.Add("release");
}
