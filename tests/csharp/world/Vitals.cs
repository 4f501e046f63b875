using System.Collections.Generic;
using Godot;

namespace Ferrokit.Tests;

public interface IHurtable
{
    void Hurt(int damage);
}

[GlobalClass]
public partial class Vitals : KitComponent, IHurtable
{
    public readonly List<List<int>> Wounds = [];

    [ExportEntity] public List<KitEntity> Friends = [];

    public System.Collections.IEnumerable? Map;

    public string Unexported = "";

    public System.Text.StringBuilder Own = new();

    public enum Stance
    {
        Calm,
        OnGuard,
    }

    [Export] public int Points { get; set; } = 10;

    [Export] public Stance Mood { get; set; }

    [Export] public Texture2D? Portrait { get; set; }

    [Export] public Godot.Collections.Array<int> Keys { get; set; } = [];

    [ExportEntity] public KitEntity? Attacker { get; set; }

    public void Hurt(int damage) => Points -= damage;
}
