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
        if (now.VariantType != Variant.Type.Signal || now.AsSignal().Owner != native)
        {
            return Task.FromResult(now);
        }
        var source = new TaskCompletionSource<Variant>();
        native.Connect(FinishedSignal, Callable.From<Variant>(source.SetResult), (uint)GodotObject.ConnectFlags.OneShot);
        return source.Task;
    }
}
