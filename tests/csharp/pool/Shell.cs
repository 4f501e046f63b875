using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

/// <summary>A pooled node that notes its callbacks.</summary>
public partial class Shell : Node2D, IPoolable
{
    public static readonly List<int> Inventory = [];

    private readonly Log _log = new();
    private int _bounces;

    [Signal]
    public delegate void BurstEventHandler();

    public List<string> Calls => _log.Calls;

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

    public override void _Ready() => Calls.Add("ready");

    public void OnPoolAcquire() => Calls.Add($"acquire {Damage}");

    public void OnPoolRelease() => Calls.Add("release");

    /// <summary>A reset does not reach into an object, so this lasts through reuse.</summary>
    private sealed class Log
    {
        public List<string> Calls { get; } = [];
    }
}
