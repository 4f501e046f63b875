#nullable enable
using System;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

// The waits of an async method. Each throws OperationCanceledException if the coroutine is stopped.
public partial class KitCoroutine
{
    /// <summary>Waits for the next frame, or in the physics mode the next physics tick.</summary>
    public ValueTask NextFrame() => Sleep("KitCoroutine.NextFrame", new Wait(WaitKind.Frames, 1));

    /// <summary>Waits for a number of frames of the coroutine's mode, and at least one.</summary>
    public ValueTask Frames(int count) => Sleep("KitCoroutine.Frames", Wait.Frames("KitCoroutine.Frames", count));

    /// <summary>Waits for the next physics tick, in either mode.</summary>
    public ValueTask PhysicsFrame() => Sleep("KitCoroutine.PhysicsFrame", new Wait(WaitKind.PhysicsFrame));

    /// <summary>Waits for game time, which follows <see cref="Engine.TimeScale"/>, and at least a frame.</summary>
    public ValueTask Seconds(double seconds) => Sleep("KitCoroutine.Seconds", Wait.Seconds("KitCoroutine.Seconds", seconds));

    /// <summary>Like <see cref="Seconds"/>, but ignores the time scale. It too stands still with its owner.</summary>
    public ValueTask RealSeconds(double seconds) => Sleep("KitCoroutine.RealSeconds", Wait.RealSeconds("KitCoroutine.RealSeconds", seconds));

    /// <summary>
    /// Asks a condition now and then once a frame, until it is true. Gives false after
    /// <paramref name="timeout"/> seconds of game time; a negative one means none.
    /// </summary>
    public ValueTask<bool> Until(Func<bool> condition, double timeout = Wait.NoTimeout)
    {
        const string call = "KitCoroutine.Until";
        return new(Source(call), Source(call).Request(call, Wait.Until(call, condition, timeout)));
    }

    /// <summary>
    /// Waits for a signal. Gives its one argument, an array of several, or <c>true</c> if it has none,
    /// and null after the timeout. If the signal's object is freed first, the coroutine stops.
    /// </summary>
    public ValueTask<Variant?> WaitSignal(GodotObject source, StringName signal, double timeout = Wait.NoTimeout)
    {
        const string call = "KitCoroutine.WaitSignal";
        return new(Source(call), Source(call).Request(call, Wait.Signal(call, source, signal, timeout)));
    }

    /// <summary>
    /// Waits for the end of a tween, and gives false if it was killed. The tween pauses with this coroutine,
    /// and is killed if this coroutine is stopped or cancelled.
    /// </summary>
    public async Task<bool> Tween(Tween tween)
    {
        const string call = "KitCoroutine.Tween";
        return (await new ValueTask<Variant?>(Source(call), Source(call).Request(call, Wait.For(tween))))?.AsBool() ?? false;
    }

    /// <summary>
    /// Runs <paramref name="work"/> on .NET's thread pool, and goes on with its result on the main thread. It must not
    /// touch the scene tree. What it throws is thrown here. Long work should watch <see cref="Token"/>.
    /// </summary>
    public Task<T> Background<T>(Func<T> work) => WaitFor(Task.Run(work, Token));

    /// <summary>Like the other <c>Background</c>, for work without a result.</summary>
    public Task Background(Action work) => WaitFor(Task.Run(work, Token));

    /// <summary>
    /// Waits for a task under the coroutine's rules: unlike a plain <c>await</c>, it does not go on
    /// during a pause or after a stop.
    /// </summary>
    public async Task WaitFor(Task task)
    {
        Wait wait = Wait.For(task);
        if (!task.IsCompleted)
        {
            await Sleep("KitCoroutine.WaitFor", wait);
        }
        await task;
    }

    /// <inheritdoc cref="WaitFor(Task)"/>
    public async Task<T> WaitFor<T>(Task<T> task)
    {
        await WaitFor((Task)task);
        return task.Result;
    }

    /// <inheritdoc cref="WaitFor(Task)"/>
    public Task WaitFor(KitTask task) => WaitFor((task ?? throw new ArgumentNullException(nameof(task))).Outcome());

    /// <summary>Runs an iterator as a child, which pauses and ends with this coroutine.</summary>
    public ValueTask Run(System.Collections.IEnumerator routine) => Sleep("KitCoroutine.Run", Wait.All([new IteratorDriver(routine)]));

    /// <summary>Runs the functions side by side as children, each with a coroutine of its own, and waits for all.</summary>
    public ValueTask All(params Func<KitCoroutine, Task>[] functions) => Sleep("KitCoroutine.All", Wait.All(Children(functions)));

    /// <summary>Like the other <c>All</c>, and gives the results in order. That of a stopped child is the default.</summary>
    public async Task<T?[]> All<T>(params Func<KitCoroutine, Task<T>>[] functions)
    {
        AsyncDriver<T>[] children = Array.ConvertAll(functions, function => new AsyncDriver<T>(function));
        await Sleep("KitCoroutine.All", Wait.All(children));
        return Array.ConvertAll(children, child => child.Result);
    }

    /// <summary>
    /// Runs the functions side by side as children, until the first returns, and stops the others.
    /// Gives its index, or -1 if all were stopped.
    /// </summary>
    public async Task<int> Any(params Func<KitCoroutine, Task>[] functions)
    {
        Driver[] children = Children(functions);
        await Sleep("KitCoroutine.Any", Wait.Any("KitCoroutine.Any", children));
        return Array.FindIndex(children, child => child.HasReturned);
    }

    /// <summary>Waits for each of the signals, and gives their results in order, as <see cref="WaitSignal"/> would.</summary>
    public async Task<Variant[]> All(Signal first, params Signal[] others)
    {
        AsyncDriver<Variant>[] children = Wait.Listeners("KitCoroutine.All", first, others);
        await Sleep("KitCoroutine.All", Wait.All(children));
        return Array.ConvertAll(children, child => child.Result);
    }

    /// <summary>Waits for the first of the signals. Gives its index, or -1 if the objects of all were freed.</summary>
    public async Task<int> Any(Signal first, params Signal[] others)
    {
        Driver[] children = Wait.Listeners("KitCoroutine.Any", first, others);
        await Sleep("KitCoroutine.Any", Wait.Any("KitCoroutine.Any", children));
        return Array.FindIndex(children, child => child.HasReturned);
    }

    private static Driver[] Children(Func<KitCoroutine, Task>[] functions) =>
        Array.ConvertAll(functions, Driver (function) => new AsyncDriver(function));

    private ValueTask Sleep(string call, in Wait wait) => new(Source(call), Source(call).Request(call, wait));

    private AsyncDriver Source(string call) => _driver as AsyncDriver ?? throw new KitException(call,
        "this is not the coroutine of an async C# function", "Wait only with the coroutine that the function was given");
}
