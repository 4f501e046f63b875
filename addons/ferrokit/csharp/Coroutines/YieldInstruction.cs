#nullable enable
using System;
using System.Collections;
using Godot;

namespace Ferrokit;

/// <summary>What an iterator yields to wait. Those that wait for frames or time can be kept and shared.</summary>
public abstract class YieldInstruction
{
    private protected YieldInstruction(Wait wait) => Wait = wait;

    internal Wait Wait { get; }

    /// <summary>Takes the outcome before the iterator goes on.</summary>
    internal virtual void End(Variant outcome, bool timedOut) { }
}

/// <summary>Waits for game time, which follows <see cref="Engine.TimeScale"/>, and at least a frame.</summary>
public sealed class WaitForSeconds(double seconds) : YieldInstruction(Wait.Seconds(nameof(WaitForSeconds), seconds));

/// <summary>Like <see cref="WaitForSeconds"/>, but ignores the time scale. It too stands still with its owner.</summary>
public sealed class WaitForSecondsRealtime(double seconds) : YieldInstruction(Wait.RealSeconds(nameof(WaitForSecondsRealtime), seconds));

/// <summary>Waits for a number of frames of the coroutine's mode, and at least one.</summary>
public sealed class WaitForFrames(int count) : YieldInstruction(Wait.Frames(nameof(WaitForFrames), count));

/// <summary>Waits for the next physics tick, in either mode.</summary>
public sealed class WaitForFixedUpdate() : YieldInstruction(new Wait(WaitKind.PhysicsFrame));

/// <summary>Asks a condition now and then once a frame, until it is true. A negative timeout means none.</summary>
public class WaitUntil(Func<bool> condition, double timeout = Wait.NoTimeout)
    : YieldInstruction(Wait.Until(nameof(WaitUntil), condition, timeout))
{
    /// <summary>Whether the wait ended because its timeout, in seconds of game time, ran out.</summary>
    public bool TimedOut { get; private set; }

    internal override void End(Variant outcome, bool timedOut) => TimedOut = timedOut;
}

/// <summary>Like <see cref="WaitUntil"/>, but waits as long as the condition is true.</summary>
public sealed class WaitWhile(Func<bool> condition, double timeout = Wait.NoTimeout)
    : WaitUntil(condition is null ? null! : () => !condition(), timeout);

/// <summary>Waits for a signal. If its object is freed first, the coroutine stops. A negative timeout means none.</summary>
public sealed class WaitForSignal(GodotObject source, StringName signal, double timeout = Wait.NoTimeout)
    : YieldInstruction(Wait.Signal(nameof(WaitForSignal), source, signal, timeout))
{
    /// <summary>Whether the wait ended because its timeout, in seconds of game time, ran out.</summary>
    public bool TimedOut { get; private set; }

    /// <summary>The signal's one argument, an array of several, or <c>true</c> if it has none. Nil after a timeout.</summary>
    public Variant Result { get; private set; }

    internal override void End(Variant outcome, bool timedOut) => (Result, TimedOut) = (timedOut ? default : outcome, timedOut);
}

/// <summary>Waits for the end of a tween, which pauses with the coroutine and is killed if that is stopped.</summary>
public sealed class WaitForTween(Tween tween) : YieldInstruction(Wait.For(tween))
{
    /// <summary>Whether the tween ran to its end, and was not killed.</summary>
    public bool Finished { get; private set; }

    internal override void End(Variant outcome, bool timedOut) => Finished = outcome.AsBool();
}

/// <summary>Waits for several iterators or signals.</summary>
public sealed class WaitForAll : YieldInstruction
{
    /// <summary>Runs iterators side by side as children, and waits for all of them.</summary>
    public WaitForAll(params IEnumerator[] routines) : base(Wait.All(IteratorDriver.ForEach(routines))) { }

    /// <summary>Waits for each of the signals.</summary>
    public WaitForAll(Signal first, params Signal[] others) : base(Wait.All(Wait.Listeners(nameof(WaitForAll), first, others))) { }
}

/// <summary>Waits for the first of several iterators or signals.</summary>
public sealed class WaitForAny : YieldInstruction
{
    /// <summary>Runs iterators side by side as children, waits for the first to return, and stops the others.</summary>
    public WaitForAny(params IEnumerator[] routines) : base(Wait.Any(nameof(WaitForAny), IteratorDriver.ForEach(routines))) { }

    /// <summary>Waits for the first of the signals.</summary>
    public WaitForAny(Signal first, params Signal[] others) : base(Wait.Any(nameof(WaitForAny), Wait.Listeners(nameof(WaitForAny), first, others))) { }

    /// <summary>The index of the iterator that returned or the signal that came, or -1 if none has.</summary>
    public int Winner => Array.FindIndex((Driver[])Wait.Subject!, child => child.HasReturned);
}

/// <summary>Base of a wait of your own.</summary>
public abstract class CustomYieldInstruction : IEnumerator
{
    /// <summary>Asked when it is yielded and then once a frame. The coroutine goes on when it is false.</summary>
    public abstract bool KeepWaiting { get; }

    object? IEnumerator.Current => null;

    bool IEnumerator.MoveNext() => KeepWaiting;

    void IEnumerator.Reset() { }
}
