using System;
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit.Tests;

/// <summary>Does something random with each kind of field in each step, and lets the result steer it.</summary>
[GlobalClass]
public partial class Forager : KitBehaviour
{
    [NonSerialized] public int Frames;

    private readonly RandomNumberGenerator _dice = new();
    private readonly Dictionary<string, int> _finds = new(StringComparer.OrdinalIgnoreCase);
    private readonly Queue<(Vector2 Place, Mood Mood)> _trail = new();
    private readonly Pouch _pouch = new();
    private readonly int[,] _map = new int[2, 3];
    private readonly Dictionary<int, object?> _notes = [];
    private Random _luck = new();
    private Berry? _favourite;
    private KitEntity? _friend;
    private KitMotion2D? _motion;
    private Venom _lastVenom;
    private float _hunger;
    private int _changes;

    public Forager() => _pouch.Changed += () => _changes++;

    private enum Mood : byte
    {
        Glad,
        Grim,
    }

    [Export] public int Strength { get; set; } = 1;

    public ulong Steps { get; private set; } = ulong.MaxValue - 1000;

    public void Seed(int seed) => (_dice.Seed, _luck) = ((ulong)seed, new Random(seed));

    public override void OnCreate() => _motion = GetComponent<KitMotion2D>();

    public override void OnUpdate(double delta)
    {
        (Frames, Steps, _hunger) = (Frames + 1, Steps + 1, _hunger + _dice.Randf());
        KitEntity[] others = World.Query<Forager>().Entities();
        Forager other = others[_luck.Next(others.Length)].GetComponent<Forager>()!;
        switch (_dice.Randi() % 10)
        {
            case 0: _friend = other.Entity; break;
            case 1: _pouch.Add(_luck.Next(2) == 0 ? new Berry(Strength) : new Nut(Strength) { Finder = Entity }); break;
            case 2: _favourite = other._pouch.Berries.LastOrDefault(); break;
            case 3 when _favourite is not null: _favourite.Next = _pouch.Berries.FirstOrDefault(); break;
            case 4: _finds[_luck.Next(2) == 0 ? "oak" : "OAK"] = Strength++; break;
            case 5: _trail.Enqueue((Transform.Position, (Mood)_luck.Next(2))); break;
            case 6: _map[_luck.Next(2), _luck.Next(3)]++; break;
            case 7: _notes[_luck.Next(3)] = new object?[] { 1, 0.1f, "text", other.Entity, _favourite, Vector2I.One, null }[_luck.Next(7)]; break;
            case 8 when !other.Entity.HasComponent<Venom>(): other.Entity.Add(new Venom((short)Strength, Entity)); break;
            case 9 when Entity.TryGet(out Venom venom): Entity.Set(_lastVenom = venom with { Damage = (short)(venom.Damage + _lastVenom.Damage) }); break;
        }
        _favourite?.Ripen();
        _motion!.Velocity = new Vector2(_hunger + _changes + _finds.Count, _favourite?.Size ?? 0);
    }

    /// <summary>All of its state, with a number for each berry that was met before.</summary>
    public string Describe(List<Berry> met)
    {
        string Of(object? value) => value switch
        {
            Berry berry when met.Contains(berry) => $"#{met.IndexOf(berry)}",
            Berry berry => Added(berry) + $"({berry.Size} {Of(berry.Next)} {Of((berry as Nut)?.Finder)})",
            KitEntity entity => entity.Name,
            _ => $"{value?.GetType().Name}:{value}",
        };
        string Added(Berry berry)
        {
            met.Add(berry);
            return berry.GetType().Name;
        }
        object?[] parts =
        [
            Transform.Position,
            _dice.State,
            _hunger,
            _changes,
            Strength,
            Steps,
            _friend,
            _favourite,
            _lastVenom.Damage,
            _lastVenom.Source.In(World),
            Entity.TryGet(out Venom venom),
            venom.Damage,
            venom.Source.In(World),
            .. _finds,
            .. _trail,
            .. _map,
            .. _pouch.Berries,
            .. _notes.Keys,
            .. _notes.Values,
        ];
        return string.Join(' ', parts.Select(Of));
    }

    public class Berry(int size)
    {
        public int Size { get; private set; } = size;

        public Berry? Next { get; set; }

        public void Ripen() => Size += 1 + ((Next?.Size ?? 0) % 3);
    }

    private sealed class Nut(int size) : Berry(size)
    {
        public KitEntity? Finder { get; init; }
    }

    private sealed class Pouch
    {
        public event Action? Changed;

        public List<Berry> Berries { get; } = [];

        public void Add(Berry berry)
        {
            Berries.Add(berry);
            Changed?.Invoke();
        }
    }
}
