#nullable enable
using System;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>Which frames a coroutine counts, and resumes in.</summary>
public enum CoroutineMode
{
    /// <summary>The drawn frames. It resumes just before the nodes' <c>_Process</c>.</summary>
    Idle,

    /// <summary>The physics ticks. It resumes just before the nodes' <c>_PhysicsProcess</c>.</summary>
    Physics,
}

/// <summary>
/// Starts coroutines. One in a scene counts and stops only its own, which stand still while it cannot
/// process and stop when it is freed. <see cref="Coroutines"/> is the one that lasts for the whole game.
/// </summary>
public sealed class KitCoroutineLauncher : KitNode
{
    internal KitCoroutineLauncher(GodotObject native) : base(native) { }

    /// <summary>How many of the launcher's coroutines have not ended, children and paused ones included.</summary>
    public int Count => Live().Invoke("count").AsInt32();

    /// <summary>Makes a launcher as a child of <paramref name="parent"/>.</summary>
    public static KitCoroutineLauncher Create(Node parent) => new(NewChild<KitCoroutineLauncher>(parent));

    /// <summary>Wraps a launcher that is in a scene.</summary>
    public static KitCoroutineLauncher From(Node node) => Cast(node, native => new KitCoroutineLauncher(native));

    /// <summary>
    /// Runs an iterator at once, up to its first <c>yield</c>. It stands still while
    /// <paramref name="owner"/> cannot process, and stops when that is freed or released to a pool.
    /// </summary>
    public KitCoroutine Start(Node owner, IEnumerator routine, CoroutineMode mode = CoroutineMode.Idle) =>
        Launch(Live(), owner, new IteratorDriver(routine), mode);

    /// <summary>
    /// Runs an async function at once, up to its first <c>await</c>. It stands still while
    /// <paramref name="owner"/> cannot process, and stops when that is freed or released to a pool.
    /// </summary>
    public KitCoroutine Start(Node owner, Func<KitCoroutine, Task> function, CoroutineMode mode = CoroutineMode.Idle) =>
        Launch(Live(), owner, new AsyncDriver(function), mode);

    /// <summary>Like the other async <c>Start</c>, for a function that returns a value.</summary>
    public KitCoroutine<T> Start<T>(Node owner, Func<KitCoroutine, Task<T>> function, CoroutineMode mode = CoroutineMode.Idle) =>
        (KitCoroutine<T>)Launch(Live(), owner, new AsyncDriver<T>(function), mode);

    /// <summary>Calls <paramref name="action"/> once, after <paramref name="seconds"/> of game time.</summary>
    public KitCoroutine After(Node owner, double seconds, Action action, CoroutineMode mode = CoroutineMode.Idle) =>
        Timer("after", owner, seconds, action, mode);

    /// <summary>Calls <paramref name="action"/> at an interval of game time, without drift and at most once a frame.</summary>
    public KitCoroutine Every(Node owner, double seconds, Action action, CoroutineMode mode = CoroutineMode.Idle) =>
        Timer("every", owner, seconds, action, mode);

    /// <summary>Stops the coroutines that <paramref name="owner"/> owns. Those of its child nodes go on.</summary>
    public void StopAll(Node owner) => Live().Invoke("stop_all", Existing(owner));

    /// <summary>Stops the coroutines that have this <see cref="KitCoroutine.Tag"/>, and their children.</summary>
    public void StopTagged(StringName tag) => Live().Invoke("stop_tagged", tag);

    /// <summary>Stops all of the launcher's coroutines.</summary>
    public void Clear() => Live().Invoke("clear");

    private KitCoroutine Launch(GodotObject launcher, Node owner, Driver driver, CoroutineMode mode) =>
        driver.Start(launcher, Existing(owner, member: "Start"), mode) ?? throw Refused("Start");

    private KitCoroutine Timer(string method, Node owner, double seconds, Action action, CoroutineMode mode, [CallerMemberName] string member = "")
    {
        GodotObject launcher = Live(member);
        ArgumentNullException.ThrowIfNull(action);
        Wait.Time(NameOf(member), seconds);
        return Made(launcher.Invoke(method, Existing(owner, member: member), seconds, Callable.From(action), (int)mode), KitCoroutine.Adopt, member);
    }
}
