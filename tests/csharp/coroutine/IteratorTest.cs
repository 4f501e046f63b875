using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class IteratorTest : CoroutineCase
{
    public async Task TestEachWaitTakesItsTime()
    {
        (object? Wait, int Frames)[] cases =
        [
            (null, 1),
            (0, 1),
            (new WaitForFrames(0), 1),
            (new WaitForFrames(3), 3),
            (new WaitForSeconds(0.1), 6),
            (new WaitForSeconds(0), 1),
            (new WaitForFixedUpdate(), 1),
            (new WaitUntil(() => true), 0),
            (new WaitWhile(() => true, timeout: 0.05), 3),
            (Task.CompletedTask, 0),
            (Yielding(Yielding(new WaitForFrames(2))), 2),
            (new WaitForAll(), 0),
            (new Countdown(4), 4),
        ];
        foreach (var (wait, frames) in cases)
        {
            CheckEq(await FramesUntilEnd(Actor.StartCoroutine(Yielding(wait))), frames, $"frames of {wait}");
        }
    }

    public async Task TestOnlyGameTimeFollowsTheTimeScale()
    {
        Engine.TimeScale = 0;
        KitCoroutine game = Actor.StartCoroutine(Yielding(new WaitForSeconds(0.001)));
        await Actor.StartCoroutine(Yielding(new WaitForSecondsRealtime(0.02))).WaitAsync();
        Check(game.IsRunning);
    }

    public async Task TestModeDecidesWhereItResumes()
    {
        IEnumerator Probe()
        {
            yield return null;
            Trace.Add($"{Engine.IsInPhysicsFrame()}");
        }
        await Actor.StartCoroutine(Probe(), CoroutineMode.Physics).WaitAsync();
        await Actor.StartCoroutine(Probe()).WaitAsync();
        CheckTrace("True False");
    }

    public async Task TestStopRunsFinallyBlocksFromTheInsideOut()
    {
        IEnumerator routine = Guarded("outer", Guarded("inner", null));
        KitCoroutine co = Actor.StartCoroutine(routine);
        Actor.StopCoroutine(routine);
        CheckTrace("~inner ~outer");
        Actor.StopCoroutine(routine);
        Actor.StopCoroutine(co);
        Actor.StartCoroutine(Guarded("cancelled", null)).Cancel();
        Actor.StartCoroutine(Guarded("all", null));
        Actor.StopAllCoroutines();
        Actor.StartCoroutine(Guarded("tagged", null)).Tag = "fx";
        Coroutines.StopTagged("fx");
        await Frames(2);
        CheckTrace("~inner ~outer ~cancelled ~all ~tagged");
        CheckEq(Coroutines.Count, 0);
    }

    public async Task TestIteratorThatStopsItselfDoesNotReturnToItsCaller()
    {
        IEnumerator? outer = null;
        IEnumerator Inner()
        {
            Actor.StopCoroutine(outer);
            yield break;
        }
        Actor.StartCoroutine(outer = Guarded("outer", Inner()));
        await Frames(2);
        CheckTrace("~outer");
    }

    public async Task TestFreedOwnerEndsItAndItsCleanUpMayTouchTheOwner()
    {
        IEnumerator Blink()
        {
            try
            {
                yield return null;
                Trace.Add("resumed");
            }
            finally
            {
                Actor.Visible = true;
            }
        }
        Actor.StartCoroutine(Guarded("outer", Blink()));
        Actor.Free();
        await Frames(2);
        CheckTrace("~outer");
    }

    public async Task TestItStandsStillWhilePaused()
    {
        KitCoroutine co = Actor.StartCoroutine(Yielding(new WaitForFrames(2)));
        GetTree().Paused = true;
        await Frames(4);
        GetTree().Paused = false;
        co.Pause();
        await Frames(4);
        Check(co.IsPaused);
        co.Resume();
        CheckEq(await FramesUntilEnd(co), 2);
    }

    public async Task TestExceptionEndsOnlyItsOwnCoroutine()
    {
        static IEnumerator Explode()
        {
            yield return null;
            throw new FormatException("boom");
        }
        KitCoroutine broken = Actor.StartCoroutine(Guarded("broken", Explode()));
        Actor.StartCoroutine(Guarded("sound", null));
        Actor.StartCoroutine(Guarded("condition", new WaitUntil(() => throw new FormatException("bang"))));
        await Frames(2);
        CheckErrors(["bang", "boom"]);
        CheckTrace("~condition ~broken sound ~sound");
        Check(broken.Exception is FormatException);
    }

    public async Task TestSignalGivesItsArgumentOrTimesOut()
    {
        var heard = new WaitForSignal(this, CoroutineCase.SignalName.Rang);
        Actor.StartCoroutine(Guarded("heard", heard));
        EmitSignalRang(7);
        CheckTrace("heard ~heard");
        CheckEq((heard.Result.AsInt32(), heard.TimedOut), (7, false));
        var missed = new WaitForSignal(this, CoroutineCase.SignalName.Rang, timeout: 0.05);
        await Actor.StartCoroutine(Yielding(missed)).WaitAsync();
        CheckEq((missed.Result.VariantType, missed.TimedOut), (Variant.Type.Nil, true));
    }

    public async Task TestItWaitsForCoroutinesTasksTweensAndTimers()
    {
        var source = new TaskCompletionSource();
        Actor.StartCoroutine(Guarded("task", source.Task));
        await Frames(2);
        CheckTrace("");
        source.SetResult();
        CheckTrace("task ~task");

        KitCoroutine other = Actor.StartCoroutine(Yielding(new WaitForFrames(3)));
        CheckEq(await FramesUntilEnd(Actor.StartCoroutine(Yielding(other))), 3);
        Tween tween = Actor.CreateTween();
        tween.TweenProperty(Actor, "position", Vector2.One, 0.1);
        await Actor.StartCoroutine(Yielding(tween)).WaitAsync();
        CheckEq(Actor.Position, Vector2.One);
        SceneTreeTimer timer = GetTree().CreateTimer(0.1);
        await Actor.StartCoroutine(Yielding(timer)).WaitAsync();
        CheckEq(timer.TimeLeft, 0);
    }

    public async Task TestChildrenRunSideBySide()
    {
        var all = new WaitForAll(Guarded("a", new WaitForFrames(3)), Guarded("b", null));
        CheckEq(await FramesUntilEnd(Actor.StartCoroutine(Yielding(all))), 3);
        var any = new WaitForAny(Guarded("c", new WaitForFrames(3)), Guarded("d", null));
        await Actor.StartCoroutine(Yielding(any)).WaitAsync();
        CheckEq(any.Winner, 1);
        CheckTrace("b ~b a ~a d ~d ~c");
    }

    public async Task TestTimersAndTheFinishedEvent()
    {
        void Unwanted() => Trace.Add("unwanted");
        KitCoroutine after = Coroutines.After(Actor, 0.06, () => Trace.Add("after"));
        after.Finished += Unwanted;
        after.Finished += () => Trace.Add("finished");
        after.Finished -= Unwanted;
        Coroutines.Every(Actor, 0.05, () => Trace.Add("tick"));
        await Frames(7);
        CheckTrace("tick after finished tick");
    }

    public async Task TestLocalLauncherCountsAndEndsItsOwn()
    {
        var launcher = KitCoroutineLauncher.Create(this);
        launcher.Start(Actor, Guarded("local", new WaitForSeconds(9)));
        CheckEq((launcher.Count, Coroutines.Count), (1, 0));
        CheckEq(launcher.Native.Call("_list_coroutines").AsGodotArray()[0].AsGodotDictionary()["function"].AsString(), "Guarded");
        Check(KitCoroutineLauncher.From(launcher.Node) == launcher);
        launcher.Node.Free();
        await Frames(2);
        CheckTrace("~local");
        CheckThrows<KitException>(launcher.Clear, "KitCoroutineLauncher.Clear: its object was freed");
    }

    public void TestMistakesAreNamed()
    {
        IEnumerator running = Yielding(null);
        Actor.StartCoroutine(running);
        CheckThrows<KitException>(() => Actor.StartCoroutine(running), "running already");
        CheckThrows<KitException>(() => Actor.StopCoroutine(Yielding(null)), "never started");
        CheckThrows<KitException>(() => Coroutines.Start(null!, Yielding(null)), "the owner is null");
        CheckThrows<KitException>(() => OnAnotherThread(() => Actor.StartCoroutine(Yielding(null))), "another thread");
        CheckThrows<KitException>(() => _ = new WaitForSeconds(double.NaN), "NaN");
        CheckThrows<KitException>(() => _ = new WaitForSignal(this, "missing"), "does not exist");
        CheckThrows<KitException>(() => _ = new WaitForAny(), "empty");
        CheckThrows<KitException>(() => KitCoroutine.From(Actor), "the object is a Node2D");
        Check(!Actor.StartCoroutine(Yielding(1.5f)).IsRunning);
        CheckError("cannot wait for a Single");
        static IEnumerator Endless()
        {
            yield return Endless();
        }
        Check(!Actor.StartCoroutine(Endless()).IsRunning);
        CheckError("iterators are nested");
    }

    public void TestOneThatWaitsAtExitLeaksNothing() =>
        Check(KitCoroutineLauncher.Create(GetTree().Root).Start(GetTree().Root, Guarded("exit", new WaitForSeconds(99))).IsRunning);

    private sealed class Countdown(int left) : CustomYieldInstruction
    {
        public override bool KeepWaiting => left-- > 0;
    }
}
