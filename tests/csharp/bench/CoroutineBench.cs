using System.Collections;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class CoroutineBench : Benchmark
{
    private const int Count = 1000;

    private bool _isAwaiting;

    /// <summary>
    /// The frame time with 1,000 loops that wake in every frame: as iterators, as async coroutines,
    /// and as plain async methods that await the tree's signal.
    /// </summary>
    public async Task BenchWakingEachFrame()
    {
        _isAwaiting = true;
        for (int i = 0; i < Count; i++)
        {
            _ = Plain();
        }
        double baseline = await FrameMs(60);
        _isAwaiting = false;
        await Frames(2);
        ReportCost("1,000 C# iterators that wake each frame, against ToSignal", await Measure(() => this.StartCoroutine(Iterate())), baseline, 1);
        ReportCost("1,000 async C# coroutines that wake each frame, against ToSignal", await Measure(() => this.StartCoroutine(Await)), baseline, 1);
    }

    private static IEnumerator Iterate()
    {
        while (true)
        {
            yield return null;
        }
    }

    private static async Task Await(KitCoroutine co)
    {
        while (true)
        {
            await co.NextFrame();
        }
    }

    private async Task Plain()
    {
        SceneTree tree = GetTree();
        while (_isAwaiting)
        {
            await ToSignal(tree, SceneTree.SignalName.ProcessFrame);
        }
    }

    private async Task<double> Measure(System.Action start)
    {
        for (int i = 0; i < Count; i++)
        {
            start();
        }
        double milliseconds = await FrameMs(60);
        this.StopAllCoroutines();
        return milliseconds;
    }
}
