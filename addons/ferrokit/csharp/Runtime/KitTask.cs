#nullable enable
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>Something that takes time and ends once. It can be yielded in a coroutine, and its <c>WaitAsync</c> awaited.</summary>
/// <remarks>
/// Coroutines and voices cannot be awaited directly: most are started and left alone, and in an async
/// method the compiler would warn of each.
/// </remarks>
public abstract class KitTask : KitObject
{
    private Task<Variant>? _outcome;
    private bool _willDropHandlers;

    private protected KitTask(GodotObject native) : base(native) { }

    private protected static StringName FinishedSignal => EngineCalls.Name("finished");

    /// <summary>What the engine's <c>wait()</c> gives.</summary>
    internal Task<Variant> Outcome()
    {
        GodotObject native = Live("WaitAsync");
        return _outcome ??= Listen(native);
    }

    /// <summary>The outcome of any engine object that has <c>wait()</c> and <c>finished</c>.</summary>
    internal static Task<Variant> Listen(GodotObject native)
    {
        Variant now = native.Invoke("wait");
        if (!IsPending(native, now))
        {
            return Task.FromResult(now);
        }
        now.Dispose();
        var source = new TaskCompletionSource<Variant>();
        native.Connect(FinishedSignal, Callable.From<Variant>(source.SetResult), (uint)GodotObject.ConnectFlags.OneShot);
        return source.Task;
    }

    /// <summary>
    /// The engine holds a handler, and a handler that uses the task holds the engine's object. Neither
    /// side can free that circle, so the handlers that no emission will remove are removed after the end.
    /// </summary>
    private protected override void Subscribed(bool once)
    {
        using Variant now = Native.Invoke("wait");
        if (!_willDropHandlers && !(once && IsPending(Native, now)))
        {
            DropHandlersAfterTheEnd();
        }
    }

    private static bool IsPending(GodotObject native, Variant waited) => waited.VariantType == Variant.Type.Signal && waited.AsSignal().Owner == native;

    private async void DropHandlersAfterTheEnd()
    {
        _willDropHandlers = true;
        await Outcome();
        // A task that has just ended may emit its signal at the end of the frame.
        await MainThread.Frames(2);
        _willDropHandlers = false;
        UnsubscribeAll();
    }
}
