using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Ferrokit.Tests;

/// <summary>Nothing here awaits the coroutines, or runs the garbage collector.</summary>
public partial class ExceptionTest : CoroutineCase
{
    public async Task TestExceptionIsPrintedInItsFrameAlsoDuringAPause()
    {
        Actor.StartCoroutine(co => FailSoon(co, "in a step"));
        Actor.StartCoroutine(async _ =>
        {
            await ToSignal(this, CoroutineCase.SignalName.Rang);
            throw new FormatException("while paused");
        }).Pause();
        await Frames();
        CheckError("in a step");
        EmitSignalRang(0);
        CheckError("while paused");
        CheckEq(Coroutines.Count, 0);
    }

    public void TestTimeoutIsPrintedButACancellationThatWasAskedForIsNot()
    {
        var cancelled = new CancellationToken(canceled: true);
        Actor.StartCoroutine(async _ => await Task.Delay(1, cancelled));
        Actor.StartCoroutine(_ => throw new TaskCanceledException("timed out", new TimeoutException(), cancelled));
        Actor.StartCoroutine(_ => throw new OperationCanceledException("out of the blue"));
        CheckErrors(["timed out", "out of the blue"]);
    }

    public void TestEveryExceptionOfSeveralIsPrinted()
    {
        Task both = Task.WhenAll(Task.FromException(new FormatException("first")), Task.FromException(new FormatException("second")));
        Actor.StartCoroutine(_ => both);
        Actor.StartCoroutine(Yielding(both));
        CheckErrors(["second", "second"]);
    }

    public async Task TestMethodThatNobodyAwaitsIsPrintedOnce()
    {
        Actor.StartCoroutine(async co =>
        {
            _ = FailSoon(co, "forgotten");
            await Task.Delay(Timeout.Infinite, co.Token);
        });
        await CheckPrintedOnce("forgotten");
    }

    public async Task TestTaskThatAStoppedCoroutineWaitedForIsPrintedOnce()
    {
        FailAfterAStop(isAlsoAwaited: false);
        await CheckPrintedOnce("too late");
    }

    public async Task TestExceptionThatIsAwaitedAndCaughtIsNotPrinted()
    {
        FailAfterAStop(isAlsoAwaited: true);
        Actor.StartCoroutine(async co =>
        {
            await CheckFails<FormatException>(FailSoon(co, "caught"));
            await Task.Delay(Timeout.Infinite, co.Token);
        });
        _ = Task.FromException(new FormatException("of no coroutine"));
        await Frames(130);
        GC.WaitForPendingFinalizers();
        CheckErrors([]);
    }

    private static async Task FailSoon(KitCoroutine co, string message)
    {
        await co.NextFrame();
        throw new FormatException(message);
    }

    private void FailAfterAStop(bool isAlsoAwaited)
    {
        var source = new TaskCompletionSource();
        Actor.StartCoroutine(co => co.WaitFor(source.Task)).Stop();
        Actor.StartCoroutine(Yielding(source.Task)).Stop();
        if (isAlsoAwaited)
        {
            _ = CheckFails<FormatException>(source.Task);
        }
        source.SetException(new FormatException("too late"));
    }

    private async Task CheckPrintedOnce(string text)
    {
        var errors = new List<string>();
        for (int frame = 0; frame < 130; frame++)
        {
            await Frames();
            GC.WaitForPendingFinalizers();
            errors.AddRange(TakeErrors());
        }
        Check(errors is [var only] && only.Contains(text), string.Join("\n", errors));
    }
}
