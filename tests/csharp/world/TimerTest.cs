using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class TimerTest : WorldCase
{
    public void TestTimerOutlivesALoadOnceAndCanBeCancelled()
    {
        World.Spawn([new Metronome()]).Name = "metronome";
        Step(40);
        Check(World.FromData(World.ToData()).Ok);
        var loaded = World.FindByName("metronome")!.GetRequiredComponent<Metronome>();
        CheckNear(loaded.Entity.GetTimerTimeLeft(loaded.Timer), 1.0 / 3, 0.001);
        Step(20);
        CheckEq(loaded.Beats, 2);
        Check(loaded.Entity.CancelTimer(loaded.Timer));
        Step(60);
        CheckEq(loaded.Beats, 2);
    }

    public void TestOnlyAMethodOfTheEntitysComponentIsTaken()
    {
        KitEntity entity = World.Spawn([]);
        var other = World.Spawn([new Metronome()]).GetRequiredComponent<Metronome>();
        CheckThrows<KitException>(() => entity.After(1, () => { }), "a lambda");
        CheckThrows<KitException>(() => entity.After(1, other.OnCreate), "none of the entity's script components");
        CheckThrows<KitException>(() => other.Entity.After(1, other.EmitChanged), "declares no method");
    }

    public void TestTimedComponentIsRenewed()
    {
        KitEntity entity = World.Spawn([]);
        Vitals first = entity.AddComponentFor(new Vitals(), 0.5);
        Step(20);
        Check(entity.AddComponentFor(new Vitals(), 0.5) == first);
        Step(29);
        Check(entity.HasComponent<Vitals>());
        Step();
        Check(!entity.HasComponent<Vitals>());
    }

    public async Task TestReasonTweenAndSecondDespawn()
    {
        var reasons = new List<DespawnReason>();
        var spy = new Spy { Heard = (it, _) => reasons.Add(it.Entity.DespawnReason) };
        KitEntity entity = World.Spawn([spy]);
        Tween tween = entity.CreateTween();
        tween.TweenInterval(1);
        World.Clear();
        entity.Despawn();
        CheckEq(reasons, [DespawnReason.None, DespawnReason.Clear]);
        Check(!tween.IsValid());
        await Frames(1);
    }

    public void TestNodeFollowsAWriteAtOnceAndTellsOfItsNewEntity()
    {
        var node = KitEntity2D.Create(World.Node, [new KitMotion2D()]);
        node.Entity!.Transform.Position = new Vector2(3, 4);
        CheckEq(node.Node.Position, new Vector2(3, 4));
        KitEntity? assigned = null;
        node.EntityAssigned += entity => assigned = entity;
        World.FromData(World.ToData());
        Check(assigned is not null && assigned == node.Entity);
    }
}
