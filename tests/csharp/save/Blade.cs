using System.Collections.Generic;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public record Affix(string Name, float Power);

/// <summary>A resource with members that Godot cannot export.</summary>
public partial class Blade : Resource
{
    private int _wear;
    private int _kills;

    [Signal]
    public delegate void BrokeEventHandler();

    [Export]
    public int Wear { get => _wear; set => _wear = value; }

    [Export]
    public Godot.Collections.Array<Relic> Gems { get; set; } = [];

    [Export]
    public Relic? Pommel { get; set; }

    public List<Affix> Affixes { get; } = [];

    public List<Relic> Charms { get; } = [];

    public object? Anything { get; set; }

    [JsonIgnore]
    public Node? Wielder { get; set; }

    public int Kills => _kills;

    public void Kill() => _kills++;
}
