#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>A <see cref="KitPool.Prewarm"/> that is under way.</summary>
public sealed class KitPrewarmTask : KitTask
{
    internal KitPrewarmTask(GodotObject native) : base(native) { }

    /// <summary>Raised once, when the work has ended, with whether it was completed.</summary>
    public event Action<bool> Finished
    {
        add => Subscribe(FinishedSignal, value, Callable.From(value), once: true);
        remove => Unsubscribe(FinishedSignal, value);
    }

    /// <summary>Whether the work has ended.</summary>
    public bool IsFinished => Live().Invoke("is_finished").AsBool();

    /// <summary>Completes when the work has ended. Gives true if the pool has the nodes that were asked for.</summary>
    public async Task<bool> WaitAsync() => (await Outcome()).AsBool();

    /// <summary>Lets <c>await</c> wait for <see cref="WaitAsync"/>.</summary>
    public TaskAwaiter<bool> GetAwaiter() => WaitAsync().GetAwaiter();
}
