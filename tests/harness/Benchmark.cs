using System;
using System.Diagnostics;
using System.Linq;
using System.Threading.Tasks;

namespace Ferrokit.Tests;

/// <summary>Base of the files named *Bench.cs. Its reports are those of benchmark.gd.</summary>
public abstract partial class Benchmark : HarnessCase
{
    protected void ReportFaster(string work, double ours, double baseline, double target, string unit = "ms") =>
        GetParent().Call("report_faster", work, ours, baseline, target, unit);

    protected void ReportCost(string work, double ours, double baseline, double target, string unit = "ms") =>
        GetParent().Call("report_cost", work, ours, baseline, target, unit);

    protected void ReportFigure(string work, double value, string unit = "ms") =>
        GetParent().Call("report_figure", work, value, unit);

    /// <summary>The median time in milliseconds of several calls.</summary>
    protected static double MedianMs(Action work, int repeats = 5) =>
        Enumerable.Range(0, repeats).Select(_ => Ms(work)).Order().ElementAt(repeats / 2);

    /// <summary>The shortest times in milliseconds of two works that take turns for two seconds, in which .NET optimises both.</summary>
    protected static (double Ours, double Baseline) BestOf(Action ours, Action baseline)
    {
        (double Ours, double Baseline) best = (double.MaxValue, double.MaxValue);
        for (long start = Stopwatch.GetTimestamp(); Stopwatch.GetElapsedTime(start).TotalSeconds < 2;)
        {
            best = (Math.Min(best.Ours, Ms(ours)), Math.Min(best.Baseline, Ms(baseline)));
        }
        return best;
    }

    /// <summary>Like <see cref="BestOf"/>, for a work without a baseline.</summary>
    protected static double Best(Action work) => BestOf(work, () => { }).Ours;

    /// <summary>The mean time in milliseconds of whole frames.</summary>
    protected async Task<double> FrameMs(int count)
    {
        await Frames(1);
        long start = Stopwatch.GetTimestamp();
        await Frames(count);
        return Stopwatch.GetElapsedTime(start).TotalMilliseconds / count;
    }

    private static double Ms(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start).TotalMilliseconds;
    }
}
