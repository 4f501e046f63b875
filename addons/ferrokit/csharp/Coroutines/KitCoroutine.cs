#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>A running function that can be stopped, paused and awaited. It goes on whether or not you keep it.</summary>
public partial class KitCoroutine : KitTask
{
    private readonly Driver? _driver;

    internal KitCoroutine(GodotObject native, Driver? driver) : base(native) => _driver = driver;

    /// <summary>Raised once, in the frame in which the coroutine ends, however it ends.</summary>
    public event Action Finished
    {
        add => Subscribe(FinishedSignal, value, IgnoringTheResult(value), once: true);
        remove => Unsubscribe(FinishedSignal, value);
    }

    /// <summary>A name by which <see cref="Coroutines.StopTagged"/> finds this coroutine. Many can share one.</summary>
    public StringName Tag { get => Live().Read("tag").Take<StringName>(); set => Live().Write("tag", value); }

    /// <summary>Whether the coroutine has not ended yet. A paused one counts as running.</summary>
    public bool IsRunning => Live().Invoke("is_running").AsBool();

    /// <summary>Whether <see cref="Pause"/> was called, and <see cref="Resume"/> not yet.</summary>
    public bool IsPaused => Live().Invoke("is_paused").AsBool();

    /// <summary>Whether <see cref="Cancel"/> was called on this coroutine or a parent before it ended.</summary>
    public bool IsCancelled => Live().Invoke("is_cancelled").AsBool();

    /// <summary>What a GDScript or Rust function returned. Nil until then, and after a stop.</summary>
    public Variant Result => Live().Read("result");

    /// <summary>The exception that ended the coroutine, if one did. It has been printed.</summary>
    public Exception? Exception => _driver?.Exception;

    /// <summary>
    /// Cancelled when the coroutine is stopped or cancelled, as it is when its owner is freed or
    /// released to a pool. Pass it to the .NET methods that the function awaits.
    /// </summary>
    public CancellationToken Token =>
        _driver?.Token ?? throw new KitException(NameOf(nameof(Token)), "the coroutine was not started with a C# function", "Use Finished to learn of its end");

    /// <summary>Wraps a coroutine that GDScript or Rust has started.</summary>
    public static KitCoroutine From(GodotObject coroutine) => Cast(coroutine, Adopt);

    /// <summary>
    /// Ends the coroutine and its children, and runs their <c>finally</c> blocks. In an async method
    /// the pending wait throws <see cref="OperationCanceledException"/>.
    /// </summary>
    public void Stop() => Live().Invoke("stop");

    /// <summary>Like <see cref="Stop"/>, but an async method that catches the exception can still return its result.</summary>
    public void Cancel() => Live().Invoke("cancel");

    /// <summary>Makes the coroutine and its children stand still until <see cref="Resume"/>.</summary>
    public void Pause() => Live().Invoke("pause");

    /// <summary>Undoes <see cref="Pause"/>. The wait goes on with the time that it had left.</summary>
    public void Resume() => Live().Invoke("resume");

    /// <summary>Completes when the coroutine has ended, in any way, with its <see cref="Result"/>.</summary>
    public Task<Variant> WaitAsync() => Outcome();

    internal static KitCoroutine Adopt(GodotObject native) => new(native, null);

    private static Callable IgnoringTheResult(Action handler) => Callable.From((Variant _) =>
    {
        if (CanRun(handler))
        {
            handler();
        }
    });
}

/// <summary>The coroutine of an async method that returns a <typeparamref name="T"/>.</summary>
public sealed class KitCoroutine<T> : KitCoroutine
{
    private readonly AsyncDriver<T> _driver;

    internal KitCoroutine(GodotObject native, AsyncDriver<T> driver) : base(native, driver) => _driver = driver;

    /// <summary>What the function returned. The default until then, and after a stop or an exception.</summary>
    public new T? Result => _driver.Result;

    /// <summary>Completes when the coroutine has ended, in any way, with its <see cref="Result"/>.</summary>
    public new async Task<T?> WaitAsync()
    {
        await Outcome();
        return Result;
    }
}
