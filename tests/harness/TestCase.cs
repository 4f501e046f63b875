using System;
using System.Collections;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

/// <summary>
/// Base of the files named *Test.cs. A test fails on a failed check, on no check at all, on an
/// exception, and on any engine error or warning that it did not claim.
/// </summary>
public abstract partial class TestCase : HarnessCase
{
    /// <summary>Passes when the values are equal. Collections are compared item by item.</summary>
    protected bool CheckEq<T>(T actual, T expected, [CallerArgumentExpression(nameof(actual))] string what = "", [CallerLineNumber] int line = 0) =>
        Check(Same(actual, expected), $"{what}: expected {Show(expected)}, got {Show(actual)}", line);

    protected bool CheckNear(double actual, double expected, double tolerance, [CallerLineNumber] int line = 0) =>
        Check(Math.Abs(actual - expected) <= tolerance, $"expected {expected} ± {tolerance}, got {actual}", line);

    protected bool CheckNear(Vector2 actual, Vector2 expected, double tolerance, [CallerLineNumber] int line = 0) =>
        Check(actual.DistanceTo(expected) <= tolerance, $"expected {expected} ± {tolerance}, got {actual}", line);

    /// <summary>Claims the errors since the last claim: passes when there is one, and it holds the text.</summary>
    protected bool CheckError(string text, [CallerLineNumber] int line = 0) => CheckErrors([text], line);

    protected bool CheckErrors(string[] texts, [CallerLineNumber] int line = 0)
    {
        string[] errors = TakeErrors();
        bool match = errors.Length == texts.Length && errors.Zip(texts).All(pair => pair.First.Contains(pair.Second));
        return Check(match, $"expected errors with {Show(texts)}, got {Show(errors)}", line);
    }

    /// <summary>Passes when the action throws a <typeparamref name="T"/> whose message holds the text.</summary>
    protected bool CheckThrows<T>(Action action, string text = "", [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
            return CheckThrown<T>(null, text, line);
        }
        catch (Exception exception)
        {
            return CheckThrown<T>(exception, text, line);
        }
    }

    protected async Task<bool> CheckFails<T>(Task task, string text = "", [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            await task;
            return CheckThrown<T>(null, text, line);
        }
        catch (Exception exception)
        {
            return CheckThrown<T>(exception, text, line);
        }
    }

    /// <summary>Runs the action on another thread, and waits for it. Its exception is thrown here.</summary>
    protected static void OnAnotherThread(Action action) =>
        Task.Factory.StartNew(action, TaskCreationOptions.LongRunning).GetAwaiter().GetResult();

    private bool CheckThrown<T>(Exception? thrown, string text, int line) =>
        Check(thrown is T && thrown.Message.Contains(text), $"expected {typeof(T).Name} with \"{text}\", got {thrown?.ToString() ?? "no exception"}", line);

    private static object?[]? Items(object? value) =>
        value is IEnumerable items and not string ? items.Cast<object?>().ToArray() : null;

    private static bool Same(object? left, object? right) =>
        Items(left) is { } lefts && Items(right) is { } rights
            ? lefts.Length == rights.Length && lefts.Zip(rights).All(pair => Same(pair.First, pair.Second))
            : Equals(left, right);

    private static string Show(object? value) =>
        Items(value) is { } items ? $"[{string.Join(", ", items.Select(Show))}]" : value?.ToString() ?? "null";
}
