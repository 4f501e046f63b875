#nullable enable
using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>The Coroutines autoload: starts coroutines that can be stopped, paused and counted.</summary>
public static class Coroutines
{
    private static readonly Autoload<KitCoroutineLauncher> Autoload = new(nameof(Coroutines), nameof(KitCoroutineLauncher), native => new(native));

    /// <summary>The autoload itself.</summary>
    public static KitCoroutineLauncher Instance => Autoload.Get();

    /// <inheritdoc cref="KitCoroutineLauncher.Count"/>
    public static int Count => Instance.Count;

    /// <inheritdoc cref="KitCoroutineLauncher.Start(Node, IEnumerator, CoroutineMode)"/>
    public static KitCoroutine Start(Node owner, IEnumerator routine, CoroutineMode mode = CoroutineMode.Idle) =>
        Instance.Start(owner, routine, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.Start(Node, Func{KitCoroutine, Task}, CoroutineMode)"/>
    public static KitCoroutine Start(Node owner, Func<KitCoroutine, Task> function, CoroutineMode mode = CoroutineMode.Idle) =>
        Instance.Start(owner, function, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.Start{T}(Node, Func{KitCoroutine, Task{T}}, CoroutineMode)"/>
    public static KitCoroutine<T> Start<T>(Node owner, Func<KitCoroutine, Task<T>> function, CoroutineMode mode = CoroutineMode.Idle) =>
        Instance.Start<T>(owner, function, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.After"/>
    public static KitCoroutine After(Node owner, double seconds, Action action, CoroutineMode mode = CoroutineMode.Idle) =>
        Instance.After(owner, seconds, action, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.Every"/>
    public static KitCoroutine Every(Node owner, double seconds, Action action, CoroutineMode mode = CoroutineMode.Idle) =>
        Instance.Every(owner, seconds, action, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.StopAll"/>
    public static void StopAll(Node owner) => Instance.StopAll(owner);

    /// <inheritdoc cref="KitCoroutineLauncher.StopTagged"/>
    public static void StopTagged(StringName tag) => Instance.StopTagged(tag);

    /// <inheritdoc cref="KitCoroutineLauncher.Clear"/>
    public static void Clear() => Instance.Clear();
}
