using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

/// <summary>
/// What C# tests and benchmarks share. Each method gets a new instance in the tree, whose parent is
/// the GDScript case that keeps the score.
/// </summary>
public abstract partial class HarnessCase : Node
{
    [Signal]
    public delegate void EndedEventHandler();

    private Node _score = null!;

    public async void Run(string method)
    {
        _score = GetParent();
        try
        {
            BeforeEach();
            var run = GetType().GetMethod(method)!;
            await (run.Invoke(this, BindingFlags.DoNotWrapExceptions, null, null, null) as Task ?? Task.CompletedTask);
            AfterEach();
        }
        catch (Exception exception)
        {
            Check(false, exception.ToString());
        }
        // Deferred, since the runner has yet to await it if the method never waited.
        CallDeferred(GodotObject.MethodName.EmitSignal, SignalName.Ended);
    }

    protected virtual void BeforeEach() { }

    protected virtual void AfterEach() { }

    /// <summary>Adds a child, which is freed with the case.</summary>
    protected T Add<T>(T child) where T : Node
    {
        AddChild(child);
        return child;
    }

    protected Task Frames(int count = 1) => Ticks(SceneTree.SignalName.ProcessFrame, count);

    protected Task PhysicsFrames(int count = 1) => Ticks(SceneTree.SignalName.PhysicsFrame, count);

    /// <summary>Passes when the condition holds, and gives the condition.</summary>
    protected bool Check(bool condition, [CallerArgumentExpression(nameof(condition))] string what = "", [CallerLineNumber] int line = 0)
    {
        _score.Set("checks", _score.Get("checks").AsInt32() + 1);
        if (!condition)
        {
            _score.Get("failures").AsGodotArray().Add($"{what} ({GetType().Name}.cs:{line})");
        }
        return condition;
    }

    /// <summary>The bytes that a second run of the work allocates. The first one warms it up.</summary>
    protected static long AllocatedBy(Action work)
    {
        work();
        long before = GC.GetAllocatedBytesForCurrentThread();
        work();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    /// <summary>The engine's errors and warnings since the last call.</summary>
    protected string[] TakeErrors() => _score.Get("error_log").AsGodotObject().Call("take").AsStringArray();

    private async Task Ticks(StringName signal, int count)
    {
        for (int i = 0; i < count; i++)
        {
            await ToSignal(GetTree(), signal);
        }
    }
}
