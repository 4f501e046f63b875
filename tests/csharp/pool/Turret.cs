using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

/// <summary>A pooled node whose fields hold objects of its own, of the game and of the engine.</summary>
public partial class Turret : Node2D
{
    public static readonly Armour Everyones = new();

    public Turret()
    {
        Plates = [Own];
        Rooms = [[]];
        Rooms[0].Add(Rooms);
        Own.Broke += () => Breaks++;
    }

    public Armour Own { get; } = new();

    public Armour Team { get; } = Everyones;

    public List<Armour> Plates { get; }

    public List<List<object>> Rooms { get; }

    public CircleShape2D Range { get; } = new();

    public int Breaks { get; private set; }

    public static PackedScene NewScene()
    {
        var (scene, root, child) = (new PackedScene(), new Turret(), new Turret { Name = "Child" });
        root.AddChild(child);
        child.Owner = root;
        scene.Pack(root);
        root.Free();
        return scene;
    }

    public sealed class Armour
    {
        public event Action? Broke;

        public int Points { get; private set; } = 3;

        public List<int> Dents { get; } = [];

        public void Hit()
        {
            Dents.Add(--Points);
            Broke?.Invoke();
        }
    }
}
