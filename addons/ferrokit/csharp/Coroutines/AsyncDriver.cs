#nullable enable
using System;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;
using Godot;

namespace Ferrokit;

/// <summary>
/// Drives an async method. It is itself the source of each <see cref="ValueTask"/> that the method
/// awaits, so a wait allocates nothing, and the method resumes inside the launcher's step.
/// </summary>
/// <remarks>
/// After awaiting anything else, the method runs outside of a step. Its next wait, or its end, then
/// wakes the coroutine.
/// </remarks>
internal class AsyncDriver(Func<KitCoroutine, Task> function) : Driver, IValueTaskSource, IValueTaskSource<bool>, IValueTaskSource<Variant?>
{
    /// <summary>
    /// How many waits throw after a stop. Later ones never end, so that a loop that catches every
    /// exception cannot freeze the game.
    /// </summary>
    private const int MaxRefusals = 32;

    private readonly Func<KitCoroutine, Task> _function = function ?? throw new ArgumentNullException(nameof(function));

    private Wait _wait;
    private short _ticket;
    private ValueTaskSourceStatus _status;
    private bool _isBegun;
    private Action<object?>? _continuation;
    private object? _continuationState;
    private Variant? _outcome;
    private int _refusals;
    private bool _isConcluded;

    protected Task? Task { get; private set; }

    protected override string Name => SourceName(_function.Method.Name);

    /// <summary>Notes the next wait, which begins once it is awaited. Gives its ticket.</summary>
    public short Request(string call, in Wait wait)
    {
        MainThread.Require(call);
        if (_continuation is not null && !IsInterrupted)
        {
            throw Stray(new(call, "this coroutine is waiting already", "Await one wait at a time, and use All or Any to wait for several things"));
        }
        if (HasReturned)
        {
            throw Stray(new(call, "this coroutine's function has returned", "Await each method that takes the coroutine"));
        }
        Abandon();
        _wait = wait;
        _status = IsInterrupted && ++_refusals <= MaxRefusals ? ValueTaskSourceStatus.Canceled : ValueTaskSourceStatus.Pending;
        return ++_ticket;
    }

    public ValueTaskSourceStatus GetStatus(short token) => token == _ticket ? _status : ValueTaskSourceStatus.Faulted;

    public void OnCompleted(Action<object?> continuation, object? state, short token, ValueTaskSourceOnCompletedFlags flags)
    {
        if (IsInterrupted)
        {
            return;
        }
        (_continuation, _continuationState, _isBegun) = (continuation, state, false);
        if (!IsInStep)
        {
            Wake();
        }
    }

    void IValueTaskSource.GetResult(short token) => Outcome(token);

    bool IValueTaskSource<bool>.GetResult(short token) => Outcome(token) is not null;

    Variant? IValueTaskSource<Variant?>.GetResult(short token) => Outcome(token);

    /// <summary>What GDScript sees as the coroutine's result.</summary>
    protected virtual Variant ResultForEngine() => default;

    protected override void Resume(Variant outcome, bool timedOut)
    {
        if (Task is null)
        {
            StrayExceptions.Listen();
            Task = _function(Handle) ?? throw new KitException("StartCoroutine", "the function returned null", "Pass an async function");
            if (!Task.IsCompleted)
            {
                Task.GetAwaiter().OnCompleted(OnFunctionEnded);
            }
        }
        else if (IsInterrupted)
        {
            Abandon();
        }
        else if (_isBegun)
        {
            _outcome = timedOut ? null : (Variant?)outcome;
            Continue(ValueTaskSourceStatus.Succeeded);
        }

        if (Task.IsCompleted)
        {
            _isConcluded = true;
            Rethrow(Task);
            Finish(ResultForEngine());
            Abandon();
        }
        else if (_continuation is not null)
        {
            _isBegun = true;
            Begin(_wait);
        }
        else
        {
            SleepUntilWoken();
        }
    }

    protected override void Unwind()
    {
        _wait = default;
        Abandon();
        ReportLateFault();
    }

    /// <summary>These mistakes are made in methods that nobody awaits.</summary>
    private static KitException Stray(KitException exception)
    {
        Collector.RunSoon();
        return exception;
    }

    private Variant? Outcome(short ticket) => GetStatus(ticket) switch
    {
        ValueTaskSourceStatus.Succeeded => _outcome,
        ValueTaskSourceStatus.Canceled => throw new OperationCanceledException(Token),
        _ => throw new KitException("KitCoroutine", "a wait was not awaited at once", "Put await before each wait"),
    };

    /// <summary>Makes the pending wait throw, if there is one.</summary>
    private void Abandon()
    {
        if (_continuation is not null)
        {
            Continue(ValueTaskSourceStatus.Canceled);
        }
    }

    private void Continue(ValueTaskSourceStatus status)
    {
        var (continuation, state) = (_continuation!, _continuationState);
        (_continuation, _continuationState, _isBegun, _status) = (null, null, false, status);
        TaskStatus? before = Task?.Status;
        continuation(state);
        // The state is the task of the method that waited. If that failed and the function did not stir, it may not be awaited.
        if (state is Task { IsFaulted: true } && _continuation is null && Task?.Status == before)
        {
            Collector.RunSoon();
        }
    }

    private void OnFunctionEnded()
    {
        if (HasEnded)
        {
            ReportLateFault();
        }
        else if (!IsInStep && Task!.IsFaulted)
        {
            // A step could be far off, during a pause or a wait of a method that was not awaited.
            ReportLateFault();
            Handle.Stop();
        }
        else if (!IsInStep && _continuation is null)
        {
            Wake();
        }
    }

    private void ReportLateFault()
    {
        if (!_isConcluded && Task?.Exception is { } faults)
        {
            _isConcluded = true;
            Report(faults.InnerExceptions is [var only] ? only : faults);
        }
    }
}

/// <summary>Drives an async method that returns a value.</summary>
internal sealed class AsyncDriver<T>(Func<KitCoroutine, Task<T>> function) : AsyncDriver(function)
{
    public T? Result => HasReturned ? ((Task<T>)Task!).Result : default;

    protected override KitCoroutine CreateHandle(GodotObject native) => new KitCoroutine<T>(native, this);

    protected override Variant ResultForEngine() => ((Task<T>)Task!).Result switch
    {
        bool value => value,
        int value => value,
        long value => value,
        float value => value,
        double value => value,
        string value => value,
        GodotObject value when GodotObject.IsInstanceValid(value) => value,
        Variant value => value.Copy(),
        _ => default(Variant),
    };
}
