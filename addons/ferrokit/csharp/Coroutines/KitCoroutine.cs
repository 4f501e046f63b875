#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public partial class KitCoroutine
{
    private readonly Driver? _driver;

    internal KitCoroutine(GodotObject native, Driver? driver) : base(native) => _driver = driver;

    /// <summary>Raised once, in the frame in which the coroutine ends, however it ends.</summary>
    public event Action Finished
    {
        add => Subscribe(FinishedSignal, value, IgnoringTheResult(value), once: true);
        remove => Unsubscribe(FinishedSignal, value);
    }

    /// <summary>The exception that ended the coroutine, if one did. It has been printed.</summary>
    public Exception? Exception => _driver?.Exception;

    /// <summary>
    /// Cancelled when the coroutine is stopped or cancelled, as it is when its owner is freed or
    /// released to a pool. Pass it to the .NET methods that the function awaits.
    /// </summary>
    public CancellationToken Token =>
        _driver?.Token ?? throw new KitException(NameOf(nameof(Token)), "the coroutine was not started with a C# function", "Use Finished to learn of its end");

    /// <summary>Completes when the coroutine has ended, in any way, with its <see cref="Result"/>.</summary>
    public Task<Variant> WaitAsync() => Outcome();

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
