#nullable enable
using System;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>The first four have the numbers that the engine's <c>KitCoroutine._sleep</c> takes.</summary>
internal enum WaitKind { Frames, PhysicsFrame, Seconds, RealSeconds, Until, Signal, Tween, Task, All, Any }

/// <summary>A checked request to wait, from an iterator or an async method. Its amount is a count, a time or a timeout.</summary>
internal readonly record struct Wait(WaitKind Kind, double Amount = 0, object? Subject = null)
{
    public const double NoTimeout = -1;

    public static Wait Frames(string call, int count) => count >= 0
        ? new(WaitKind.Frames, count)
        : throw new KitException(call, $"the count is {count}", "Pass a count that is not negative");

    public static Wait Seconds(string call, double seconds) => new(WaitKind.Seconds, Time(call, seconds));

    public static Wait RealSeconds(string call, double seconds) => new(WaitKind.RealSeconds, Time(call, seconds));

    public static Wait Until(string call, Func<bool> condition, double timeout) =>
        new(WaitKind.Until, Time(call, timeout), condition ?? throw new ArgumentNullException(nameof(condition)));

    public static Wait Signal(string call, GodotObject source, StringName signal, double timeout) =>
        GodotObject.IsInstanceValid(source) && source.HasSignal(signal)
            ? new(WaitKind.Signal, Time(call, timeout), new Signal(source, signal))
            : throw new KitException(call, $"the signal {signal} does not exist, or its object was freed",
                "Pass a live object and one of its SignalName constants");

    public static Wait For(Tween tween) => new(WaitKind.Tween, 0, tween ?? throw new ArgumentNullException(nameof(tween)));

    public static Wait For(Task task) => new(WaitKind.Task, 0, task ?? throw new ArgumentNullException(nameof(task)));

    public static Wait All(Driver[] children) => new(WaitKind.All, 0, children);

    public static Wait Any(string call, Driver[] children) => children.Length > 0
        ? new(WaitKind.Any, 0, children)
        : throw new KitException(call, "the list is empty, so the wait would never end", "Pass at least one coroutine");

    /// <summary>A child for each signal, whose result is that of <see cref="KitCoroutine.WaitSignal"/>.</summary>
    public static AsyncDriver<Variant>[] Listeners(string call, Signal first, Signal[] others) =>
        Array.ConvertAll<Signal, AsyncDriver<Variant>>([first, .. others], signal =>
        {
            Signal(call, signal.Owner, signal.Name, NoTimeout);
            return new(async co => await co.WaitSignal(signal.Owner, signal.Name) ?? default);
        });

    public static double Time(string call, double seconds) =>
        double.IsNaN(seconds) ? throw new KitException(call, "the time is NaN", "Pass a number of seconds") : seconds;
}
