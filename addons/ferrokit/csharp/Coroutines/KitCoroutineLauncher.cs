#nullable enable
using System;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public sealed partial class KitCoroutineLauncher
{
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

    private KitCoroutine Launch(GodotObject launcher, Node owner, Driver driver, CoroutineMode mode) =>
        driver.Start(launcher, Existing(owner, member: "Start"), mode) ?? throw Refused("Start");

    private KitCoroutine Timer(string method, Node owner, double seconds, Action action, CoroutineMode mode, [CallerMemberName] string member = "")
    {
        GodotObject launcher = Live(member);
        ArgumentNullException.ThrowIfNull(action);
        Wait.Time(NameOf(member), seconds);
        return Made(launcher.Invoke(method, Existing(owner, member: member), seconds, Callable.From(action), (int)mode), KitCoroutine.Of, member);
    }
}
