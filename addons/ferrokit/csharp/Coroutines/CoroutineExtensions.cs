#nullable enable
using System;
using System.Collections;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>Unity's coroutine methods, for any node. They use the <see cref="Coroutines"/> autoload.</summary>
public static class CoroutineExtensions
{
    /// <inheritdoc cref="KitCoroutineLauncher.Start(Node, IEnumerator, CoroutineMode)"/>
    public static KitCoroutine StartCoroutine(this Node owner, IEnumerator routine, CoroutineMode mode = CoroutineMode.Idle) =>
        Coroutines.Start(owner, routine, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.Start(Node, Func{KitCoroutine, Task}, CoroutineMode)"/>
    public static KitCoroutine StartCoroutine(this Node owner, Func<KitCoroutine, Task> function, CoroutineMode mode = CoroutineMode.Idle) =>
        Coroutines.Start(owner, function, mode);

    /// <inheritdoc cref="KitCoroutineLauncher.Start{T}"/>
    public static KitCoroutine<T> StartCoroutine<T>(this Node owner, Func<KitCoroutine, Task<T>> function, CoroutineMode mode = CoroutineMode.Idle) =>
        Coroutines.Start(owner, function, mode);

    /// <summary>Stops a coroutine. It does nothing for null, or for one that has ended.</summary>
    public static void StopCoroutine(this Node owner, KitCoroutine? coroutine) => coroutine?.Stop();

    /// <summary>Stops the coroutine that was started with this very iterator. It does nothing for null.</summary>
    /// <exception cref="KitException">The iterator was never started, as in <c>StopCoroutine(Blink())</c>.</exception>
    public static void StopCoroutine(this Node owner, IEnumerator? routine)
    {
        if (routine is not null)
        {
            owner.StopCoroutine(IteratorDriver.Find(routine) ?? throw new KitException(nameof(StopCoroutine),
                "this iterator was never started", "Keep the one that you pass to StartCoroutine, or the coroutine that it gives"));
        }
    }

    /// <inheritdoc cref="KitCoroutineLauncher.StopAll"/>
    public static void StopAllCoroutines(this Node owner) => Coroutines.StopAll(owner);
}
