#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Threading;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>
/// Runs one coroutine's C# code for the launcher, which calls <see cref="Step"/> at the start and
/// after each wait. A step that begins no wait gets the next frame.
/// </summary>
internal abstract class Driver
{
    /// <summary>A signal of the coroutine itself, on which it sleeps while a .NET task runs.</summary>
    private const string Woken = "_woken";

    // Reused, so that beginning a sleep allocates nothing.
    private static readonly Variant[] SleepArguments = new Variant[2];

    private KitCoroutine? _handle;
    private Node? _owner;
    private CancellationTokenSource? _cancellation;
    private Func<bool>? _condition;
    private ExceptionDispatchInfo? _conditionFault;
    private Task? _awaited;

    public KitCoroutine Handle => _handle!;

    public bool HasStarted => _handle is not null;

    /// <summary>Whether the code reached its end, and was not stopped.</summary>
    public bool HasReturned { get; private set; }

    public Exception? Exception { get; private set; }

    public CancellationToken Token => IsInterrupted && _cancellation is null ? new(canceled: true) : (_cancellation ??= new()).Token;

    /// <summary>Whether it has been stopped or cancelled.</summary>
    protected bool IsInterrupted { get; private set; }

    protected bool HasEnded { get; private set; }

    protected bool IsInStep { get; private set; }

    /// <summary>The function's name, for the debugger.</summary>
    protected abstract string Name { get; }

    /// <summary>Gives null if the launcher refused.</summary>
    public KitCoroutine? Start(GodotObject launcher, Node owner, CoroutineMode mode)
    {
        _owner = owner;
        launcher.Invoke("_start_driven", owner, StepCallable(), Callable.From(OnStopped), Name, (int)mode).Dispose();
        return _handle;
    }

    protected virtual KitCoroutine CreateHandle(GodotObject native) => new(native, this);

    /// <summary>Runs the code up to its next wait, which it begins, or to its end.</summary>
    protected abstract void Resume(Variant outcome, bool timedOut);

    /// <summary>Runs the <c>finally</c> blocks of code that will not go on. It may be called again.</summary>
    protected abstract void Unwind();

    protected void Begin(in Wait wait)
    {
        GodotObject native = Handle.Native;
        switch (wait.Kind)
        {
            case WaitKind.Frames when wait.Amount <= 1:
                break;
            case WaitKind.Until:
                _condition = (Func<bool>)wait.Subject!;
                native.Invoke("until", Callable.From(Ask), wait.Amount).Dispose();
                break;
            case WaitKind.Signal when !GodotObject.IsInstanceValid(((Signal)wait.Subject!).Owner):
                Handle.Stop();
                break;
            case WaitKind.Signal:
                native.Invoke("wait_signal", (Signal)wait.Subject!, wait.Amount).Dispose();
                break;
            case WaitKind.Tween:
                native.Invoke("tween", (Tween)wait.Subject!).Dispose();
                break;
            case WaitKind.Task:
                SleepUntilWoken();
                // With the token, a task that lasts lets go of the coroutines that have stopped waiting for it.
                (_awaited = (Task)wait.Subject!).ContinueWith(static (_, driver) => ((Driver)driver!).Wake(), this, Token,
                    TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.FromCurrentSynchronizationContext());
                break;
            case WaitKind.All or WaitKind.Any:
                BeginChildren(wait.Kind == WaitKind.All ? "all" : "any", (Driver[])wait.Subject!);
                break;
            default:
                (SleepArguments[0], SleepArguments[1]) = ((int)wait.Kind, wait.Amount);
                native.Invoke("_sleep", SleepArguments);
                break;
        }
    }

    protected void SleepUntilWoken()
    {
        GodotObject native = Handle.Native;
        if (!native.HasUserSignal(EngineCalls.Name(Woken)))
        {
            native.AddUserSignal(Woken);
        }
        native.Invoke("wait_signal", new Signal(native, EngineCalls.Name(Woken))).Dispose();
    }

    /// <summary>Ends <see cref="SleepUntilWoken"/>. The step follows at once, unless the coroutine stands still.</summary>
    protected void Wake()
    {
        if (!HasEnded && Handle.Native.HasUserSignal(EngineCalls.Name(Woken)))
        {
            Handle.Native.EmitSignal(EngineCalls.Name(Woken));
        }
    }

    protected void Finish(Variant result)
    {
        // Code that has stopped its own coroutine still runs on to its next wait or its end.
        HasReturned = Handle.IsRunning;
        HasEnded = true;
        Handle.Native.Invoke("_finish", result);
    }

    /// <summary>Throws what a finished task has failed with. Awaiting it would drop all but the first of several exceptions.</summary>
    protected static void Rethrow(Task task)
    {
        if (task.Exception is { InnerExceptions.Count: > 1 } several)
        {
            throw several;
        }
        task.GetAwaiter().GetResult();
    }

    /// <summary>Prints an exception, unless it is how the code learned of its end. A timeout is no such cancellation.</summary>
    protected void Report(Exception exception)
    {
        bool isOwnerGone = IsInterrupted && !GodotObject.IsInstanceValid(_owner);
        bool wasAskedFor = exception is OperationCanceledException cancellation
            && (IsInterrupted || cancellation is { CancellationToken.IsCancellationRequested: true, InnerException: not TimeoutException });
        if (wasAskedFor || (exception is ObjectDisposedException && isOwnerGone))
        {
            return;
        }
        Exception ??= exception;
        GD.PushError($"The coroutine {Name} threw {exception}");
    }

    /// <summary>Gives the name in the source of what the compiler has called <c>&lt;Blink&gt;d__3</c>.</summary>
    protected static string SourceName(string compiled)
    {
        int end = compiled.IndexOf('>');
        if (end < 0)
        {
            return compiled;
        }
        int local = compiled.IndexOf("g__", StringComparison.Ordinal), bar = compiled.IndexOf('|');
        return local > 0 && bar > local ? compiled[(local + 3)..bar] : compiled[..end].TrimStart('<');
    }

    private Callable StepCallable() => Callable.From<GodotObject, Variant>(Step);

    private void Step(GodotObject native, Variant outcome)
    {
        _handle ??= CreateHandle(native);
        IsInStep = true;
        try
        {
            _conditionFault?.Throw();
            bool isFalse = outcome.VariantType == Variant.Type.Bool && !outcome.AsBool();
            if (isFalse && Handle.IsCancelled)
            {
                Interrupt();
            }
            _awaited = null;
            Resume(outcome, isFalse && native.Invoke("has_timed_out").AsBool());
        }
        catch (Exception exception)
        {
            Report(exception);
            Handle.Stop();
        }
        finally
        {
            IsInStep = false;
        }
    }

    private void OnStopped()
    {
        if (HasEnded || !HasStarted)
        {
            return;
        }
        HasEnded = true;
        Interrupt();
        Unwind();
    }

    private void Interrupt()
    {
        IsInterrupted = true;
        if (_awaited is not null)
        {
            StrayExceptions.Abandon(_awaited, Name);
            _awaited = null;
        }
        try
        {
            _cancellation?.Cancel();
        }
        catch (AggregateException exception)
        {
            Report(exception);
        }
    }

    private bool Ask()
    {
        try
        {
            return _condition!();
        }
        catch (Exception exception)
        {
            _conditionFault = ExceptionDispatchInfo.Capture(exception);
            return true;
        }
    }

    private void BeginChildren(string join, Driver[] children)
    {
        using var starters = new Godot.Collections.Array();
        foreach (Driver child in children)
        {
            if (child.HasStarted)
            {
                throw new KitException("KitCoroutine", "these children have run already", "Make a new WaitForAll or WaitForAny each time");
            }
            child._owner = _owner;
            using Variant starter = Callable.From<GodotObject>(child.TakeOver);
            starters.Add(starter);
        }
        Handle.Native.Invoke(join, starters).Dispose();
    }

    private void TakeOver(GodotObject native) => native.Invoke("_drive", StepCallable(), Callable.From(OnStopped), Name);
}
