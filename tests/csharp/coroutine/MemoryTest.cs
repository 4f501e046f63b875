using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class MemoryTest : CoroutineCase
{
    private int _turns;

    public async Task TestWaitingCoroutinesAllocateNothingPerFrame()
    {
        object?[] waits = [null, new WaitForSeconds(0.02), new WaitForSeconds(99), new WaitForFixedUpdate(), new WaitUntil(() => false)];
        Array.ForEach(waits, wait => Actor.StartCoroutine(Repeat(wait)));
        Actor.StartCoroutine(async co => await co.Until(() => false));
        Actor.StartCoroutine(co => Task.Delay(-1, co.Token));
        Actor.StartCoroutine(async co =>
        {
            for (; ; _turns++)
            {
                await co.NextFrame();
                await co.Seconds(0.02);
            }
        });
        // The measuring is a coroutine too, since the harness allocates to wait for a frame.
        long allocated = await Actor.StartCoroutine(async co =>
        {
            await co.Frames(10);
            long before = GC.GetAllocatedBytesForCurrentThread();
            await co.Frames(100);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }).WaitAsync();
        CheckEq(allocated, 0);
        Check(_turns > 300, $"{_turns} turns");
    }

    public async Task TestEndedCoroutinesAreCollected()
    {
        await StartAndEnd(2);
        double before = ObjectsAfterCollection();
        await StartAndEnd(100);
        CheckNear(ObjectsAfterCollection(), before, 10);
    }

    private static double ObjectsAfterCollection()
    {
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        return Performance.GetMonitor(Performance.Monitor.ObjectCount);
    }

    private async Task StartAndEnd(int count)
    {
        for (int i = 0; i < count; i++)
        {
            KitCoroutine co = Actor.StartCoroutine(Repeat(new WaitUntil(() => false)));
            co.Finished += () => Trace.Add($"{co.IsRunning}");
            co.Stop();
            _ = Actor.StartCoroutine(async co => await co.All(async child => await child.NextFrame())).WaitAsync();
        }
        await Frames(3);
    }

    private IEnumerator Repeat(object? wait)
    {
        for (; ; _turns++)
        {
            yield return wait;
        }
    }
}
