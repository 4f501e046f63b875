using System;
using System.Threading;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class AsyncTest : CoroutineCase
{
    public async Task TestWaitsTakeTheirTimeAndTheResultIsTyped()
    {
        KitCoroutine<string> co = Actor.StartCoroutine(async co =>
        {
            await co.NextFrame();
            await co.Frames(2);
            await Sleep(co, "nested", 0.1);
            await co.PhysicsFrame();
            await co.Run(Yielding(null));
            return "done";
        });
        CheckEq(co.Result, null);
        CheckEq(await FramesUntilEnd(co), 11);
        CheckEq(await co.WaitAsync(), "done");
        CheckEq(co.Native.Get("result").AsString(), "done");
        CheckEq(await Actor.StartCoroutine(_ => Task.FromResult(4)).WaitAsync(), 4);
    }

    public async Task TestConditionsAndSignalsTellTheirTimeouts()
    {
        var co = Actor.StartCoroutine(async co =>
        {
            Variant? heard = await co.WaitSignal(this, CoroutineCase.SignalName.Rang);
            Variant? missed = await co.WaitSignal(this, CoroutineCase.SignalName.Rang, 0.05);
            return (heard?.AsInt32(), missed is null, await co.Until(() => true), await co.Until(() => false, 0.05));
        });
        EmitSignalRang(3);
        CheckEq(await co.WaitAsync(), (3, true, true, false));
    }

    public async Task TestStopRunsFinallyBlocksAndCancelsTheToken()
    {
        KitCoroutine co = Actor.StartCoroutine(co => Sleep(co, "a", 0.01));
        co.Token.Register(() => Trace.Add("token"));
        co.Stop();
        CheckTrace("token ~a");
        await Frames(2);
        CheckTrace("token ~a");
    }

    public async Task TestOnlyACancelledFunctionCanStillReturn()
    {
        static async Task<int> Polite(KitCoroutine co)
        {
            try
            {
                await co.Seconds(9);
                return 1;
            }
            catch (OperationCanceledException)
            {
                return 2;
            }
        }
        KitCoroutine<int> cancelled = Actor.StartCoroutine(Polite), stopped = Actor.StartCoroutine(Polite);
        cancelled.Cancel();
        stopped.Stop();
        CheckEq((await cancelled.WaitAsync(), cancelled.IsCancelled, await stopped.WaitAsync()), (2, true, 0));
    }

    public async Task TestFreedOwnerCancelsADotNetWait()
    {
        var unwound = new TaskCompletionSource<bool>();
        Actor.StartCoroutine(async co =>
        {
            try
            {
                await Task.Delay(Timeout.Infinite, co.Token);
            }
            finally
            {
                unwound.SetResult(MainThread.IsCurrent);
            }
        });
        Actor.QueueFree();
        Check(await unwound.Task);
    }

    public async Task TestWaitAfterAPlainAwaitLosesNoFrame()
    {
        KitCoroutine co = Actor.StartCoroutine(async co =>
        {
            await ToSignal(this, CoroutineCase.SignalName.Rang);
            await co.Frames(2);
            Trace.Add("slept");
            await ToSignal(this, CoroutineCase.SignalName.Rang);
        });
        await Frames(3);
        EmitSignalRang(0);
        await Frames(1);
        CheckTrace("");
        await Frames(1);
        CheckTrace("slept");
        EmitSignalRang(0);
        Check(!co.IsRunning);
    }

    public async Task TestWaitForHoldsATaskToTheCoroutinesRules()
    {
        var source = new TaskCompletionSource<string>();
        async Task Listen(KitCoroutine co) => Trace.Add(await co.WaitFor(source.Task));
        KitCoroutine paused = Actor.StartCoroutine(Listen);
        paused.Pause();
        Actor.StartCoroutine(Listen).Stop();
        source.SetResult("news");
        await Frames(3);
        CheckTrace("");
        paused.Resume();
        await paused.WaitAsync();
        CheckTrace("news");
        CheckEq(await Actor.StartCoroutine(async co => (await co.WaitFor(Task.Run(() => 5)), MainThread.IsCurrent)).WaitAsync(), (5, true));
    }

    public async Task TestChildrenGiveTheirResults()
    {
        var co = Actor.StartCoroutine(async co =>
        {
            Trace.AddRange((await co.All(child => Sleep(child, "a", 0.1), child => Sleep(child, "b", 0.01)))!);
            return await co.Any(child => Sleep(child, "c", 0.1), _ => throw new FormatException("boom"), child => Sleep(child, "d", 0.01));
        });
        CheckEq(await co.WaitAsync(), 2);
        CheckError("boom");
        CheckTrace("~b ~a a b ~d ~c");
    }

    public async Task TestEachExceptionIsPrintedOnce()
    {
        KitCoroutine early = Actor.StartCoroutine(async co =>
        {
            await co.NextFrame();
            throw new FormatException("early");
        });
        await early.WaitAsync();
        Check(early.Exception is FormatException);
        Actor.StartCoroutine(async co =>
        {
            try
            {
                await co.NextFrame();
            }
            finally
            {
                _ = int.Parse("clean-up");
            }
        }).Stop();
        Actor.StartCoroutine(async co =>
        {
            await ToSignal(this, CoroutineCase.SignalName.Rang);
            throw new FormatException("late");
        }).Stop();
        EmitSignalRang(0);
        CheckErrors(["early", "clean-up", "late"]);
    }

    public void TestLoopThatCatchesEverythingCannotFreezeTheGame()
    {
        KitCoroutine co = Actor.StartCoroutine(async co =>
        {
            for (int i = 0; i < 1000; i++)
            {
                try
                {
                    await co.NextFrame();
                }
                catch (Exception)
                {
                    Trace.Add("caught");
                }
            }
        });
        co.Stop();
        Check(Trace.Count is > 0 and < 100);
    }

    public async Task TestMistakesAreNamed()
    {
        await Actor.StartCoroutine(co => Task.WhenAll(Sleep(co, "a", 0), Sleep(co, "b", 0))).WaitAsync();
        CheckError("waiting already");
        await Actor.StartCoroutine(async co => await Task.Run(async () => await co.NextFrame())).WaitAsync();
        CheckError("another thread");
        KitCoroutine ended = Actor.StartCoroutine(_ => Task.CompletedTask);
        CheckThrows<KitException>(() => ended.NextFrame().AsTask(), "has returned");
        CheckThrows<KitException>(() => Actor.StartCoroutine(Yielding(null)).NextFrame().AsTask(), "not the coroutine of an async");
    }

    public async Task TestGDScriptAndCSharpAwaitEachOther()
    {
        var script = new GDScript
        {
            SourceCode = "extends Node\nfunc double(other): return Coroutines.start(self, _double.bind(other))\n"
                + "func _double(_co, other): return 2 * await other.wait()",
        };
        script.Reload();
        Node node = Add((Node)script.New());
        KitCoroutine ours = Actor.StartCoroutine(async co => (await Sleep(co, "abc", 0.05)).Length);
        CheckEq((await KitCoroutine.From(node.Call("double", ours).AsGodotObject()).WaitAsync()).AsInt32(), 6);
    }

    private async Task<string> Sleep(KitCoroutine co, string name, double seconds)
    {
        try
        {
            await co.Seconds(seconds);
            return name;
        }
        finally
        {
            Trace.Add("~" + name);
        }
    }
}
