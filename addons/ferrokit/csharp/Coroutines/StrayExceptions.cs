#nullable enable
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;
using Godot;

#pragma warning disable IL2026, IL2075

namespace Ferrokit;

/// <summary>
/// Prints the exceptions that .NET drops with a task that nobody awaited, where that task is a part of a
/// coroutine: a method that takes the coroutine, or a task that a stopped coroutine was waiting for.
/// </summary>
internal static class StrayExceptions
{
    private static readonly ConditionalWeakTable<Task, string> Abandoned = new();
    private static bool _isListening;

    public static void Listen()
    {
        if (_isListening)
        {
            return;
        }
        _isListening = true;
        TaskScheduler.UnobservedTaskException += OnUnobserved;
        // The editor could not load the game's assembly anew while .NET refers to it.
        AssemblyLoadContext.GetLoadContext(typeof(StrayExceptions).Assembly)!.Unloading += _ => TaskScheduler.UnobservedTaskException -= OnUnobserved;
    }

    /// <summary>Notes that a coroutine will not take the task's outcome. Someone else still may.</summary>
    public static void Abandon(Task task, string coroutine)
    {
        if (!task.IsCompletedSuccessfully && Abandoned.TryAdd(task, coroutine))
        {
            Listen();
            task.ContinueWith(static _ => Collector.RunSoon(), CancellationToken.None, TaskContinuationOptions.OnlyOnFaulted, TaskScheduler.FromCurrentSynchronizationContext());
        }
    }

    /// <summary>Runs on the finalizer's thread.</summary>
    private static void OnUnobserved(object? task, UnobservedTaskExceptionEventArgs unobserved)
    {
        string? coroutine = null;
        if (task is Task dropped)
        {
            Abandoned.TryGetValue(dropped, out coroutine);
        }
        foreach (Exception exception in unobserved.Exception.InnerExceptions.Where(exception => coroutine is not null || PassedThroughCoroutine(exception)))
        {
            unobserved.SetObserved();
            GD.PushError(coroutine is null
                ? $"A method of a coroutine, which nobody awaited, threw {exception}"
                : $"The coroutine {coroutine} was stopped, and the task that it was waiting for threw {exception}");
        }
    }

    /// <summary>The compiler makes a class of each async method, with a field for each parameter.</summary>
    private static bool PassedThroughCoroutine(Exception exception) => new StackTrace(exception).GetFrames()
        .Select(frame => frame.GetMethod()?.DeclaringType)
        .Any(type => type?.IsAssignableTo(typeof(IAsyncStateMachine)) == true
            && type.GetFields(BindingFlags.Instance | BindingFlags.Public).Any(field => field.FieldType == typeof(KitCoroutine)));
}
