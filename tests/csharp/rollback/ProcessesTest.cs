using System.Threading.Tasks;
using Godot;
using Godot.Collections;

namespace Ferrokit.Tests;

/// <summary>Hosts a game in C# for two processes that have its rules in GDScript, in party.gd.</summary>
public partial class ProcessesTest : WorldCase
{
    private const int Interval = 500;

    private readonly Dictionary _checksums = [];
    private readonly System.Random _dice = new(1);
    private (Vector2 Move, bool Fire) _held;
    private KitRollback _rollback = null!;

    public async Task TestGuestsInGDScriptStayInStepWithAHostInCSharp()
    {
        var script = GD.Load<GDScript>("res://rollback/support/party.gd");
        var party = Add((Node)script.New());
        int Running() => party.Call("count_running").AsInt32();
        int desyncs = 0;
        script.Call("build", World);
        World.Threads = 1;
        World.Node.AddChild(new Rules { Act = Play });
        _rollback = KitRollback.Create(World);
        (_rollback.Timeout, _rollback.MinPlayers, _rollback.InputSource) = (0, 2, Mash);
        _rollback.Peer = party.Call("open").As<MultiplayerPeer>();
        _rollback.PlayerJoined += player => World.Spawn([new KitRigidBody2D(), new KitCircleCollider2D()]).Name = $"{player}";
        _rollback.Desynced += (_, _) => desyncs++;
        _rollback.Start();
        for (int id = 2; id <= 3; id++)
        {
            party.Call("launch", id);
            while (_rollback.Players.Length < id && Running() == id - 1)
            {
                OS.DelayMsec(5);
                await Frames();
            }
        }
        int last = (_rollback.Tick / Interval + 1) * Interval + party.Get("ticks").AsInt32();
        while (_rollback.Tick < last + 100 && Running() == 2)
        {
            script.Call("rest", _rollback.IsWaiting);
            await Frames();
        }
        _rollback.Stop();
        while (Running() > 0)
        {
            OS.DelayMsec(5);
        }
        CheckEq(desyncs, 0);
        CheckEq(string.Join("\n", party.Call("find_faults", _checksums, last).AsStringArray()), "");
    }

    private Variant Mash()
    {
        if (_dice.Next(10) == 0)
        {
            _held = (Vector2.FromAngle(_dice.NextSingle() * Mathf.Tau), _dice.Next(3) == 0);
        }
        return new Dictionary { ["move"] = _held.Move, ["fire"] = _held.Fire };
    }

    private void Play()
    {
        int tick = _rollback.Tick;
        foreach (int player in _rollback.Players)
        {
            using var input = _rollback.GetInput<Dictionary>(player);
            KitEntity hero = World.FindByName($"{player}")!;
            hero.GetRequiredComponent<KitRigidBody2D>().LinearVelocity = input["move"].AsVector2() * 128;
            if (input["fire"].AsBool() && tick % 8 == 0)
            {
                var velocity = new Vector2(KitRandom.Of(World).RandiRange(-200, 200), 100);
                World.Spawn([new KitMotion2D { Velocity = velocity, Lifetime = 0.5f }], hero.Transform.Position);
            }
        }
        if (tick % Interval == 0)
        {
            long checksum = World.Checksum();
            _rollback.OnConfirmed(() => _checksums[tick] = checksum);
            GD.Print($"@@progress {tick}");
        }
    }

    private sealed partial class Rules : KitSystem
    {
        public required System.Action Act { get; init; }

        public override void OnUpdate(double delta) => Act();
    }
}
