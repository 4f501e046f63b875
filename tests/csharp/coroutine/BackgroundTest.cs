using System;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class BackgroundTest : CoroutineCase
{
    private Tween Slide(double seconds)
    {
        Tween tween = Actor.CreateTween();
        tween.TweenProperty(Actor, "position:x", 60, seconds);
        return tween;
    }

    public async Task TestWorkRunsOnAThreadAndItsExceptionComesBack()
    {
        int main = System.Environment.CurrentManagedThreadId;
        await Actor.StartCoroutine(async co =>
        {
            int worker = await co.Background(() => System.Environment.CurrentManagedThreadId);
            Trace.Add($"{worker == main} {System.Environment.CurrentManagedThreadId == main}");
            try
            {
                await co.Background(() => throw new FormatException("bad"));
            }
            catch (FormatException exception)
            {
                Trace.Add(exception.Message);
            }
        }).WaitAsync();
        CheckTrace("False True bad");
    }

    public void TestAllAndAnyTakeSignals()
    {
        Signal rang = new(this, SignalName.Rang), renamed = new(Actor, Node.SignalName.Renamed);
        var race = new WaitForAny(rang, renamed);
        Actor.StartCoroutine(Guarded("raced", race));
        Actor.StartCoroutine(async co =>
        {
            Trace.Add($"{await co.Any(renamed, rang)}");
            Trace.Add(string.Join(",", await co.All(rang, renamed)));
        });
        EmitSignalRang(1);
        Actor.Name = "Other";
        EmitSignalRang(2);
        CheckTrace("raced ~raced 1 2,true");
        CheckEq(race.Winner, 0);
    }

    public async Task TestTweenEndsWithItsCoroutine()
    {
        var (stopped, killed, waited) = (Slide(9), Slide(9), new WaitForTween(Slide(0.05)));
        Actor.StartCoroutine(Yielding(waited));
        Actor.StartCoroutine(Yielding(new WaitForTween(stopped))).Stop();
        KitCoroutine co = Actor.StartCoroutine(async co => Trace.Add($"{await co.Tween(killed)} {await co.Tween(Slide(0.1))}"));
        killed.Kill();
        await FramesUntilEnd(co);
        CheckTrace("False True");
        CheckEq((stopped.IsValid(), waited.Finished), (false, true));
    }
}
