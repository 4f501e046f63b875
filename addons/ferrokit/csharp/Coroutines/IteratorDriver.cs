#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>Drives an iterator, and the iterators that it yields.</summary>
internal sealed class IteratorDriver : Driver
{
    /// <summary>Deeper than any sound code goes. An iterator that yields itself would fill the memory.</summary>
    private const int MaxDepth = 100_000;

    private static readonly ConditionalWeakTable<IEnumerator, IteratorDriver> Started = new();

    private readonly IEnumerator _root;
    private readonly Stack<IEnumerator> _calls = new(1);
    private YieldInstruction? _instruction;
    private Task? _task;

    public IteratorDriver(IEnumerator routine)
    {
        ArgumentNullException.ThrowIfNull(routine);
        if (Find(routine) is { IsRunning: true })
        {
            throw new KitException("StartCoroutine", "this iterator is running already", "Call its method again to get a new one");
        }
        _calls.Push(_root = routine);
    }

    protected override string Name => SourceName(_root.GetType().Name);

    public static Driver[] ForEach(IEnumerator[] routines) => Array.ConvertAll(routines, Driver (routine) => new IteratorDriver(routine));

    /// <summary>The coroutine that was started with this iterator.</summary>
    public static KitCoroutine? Find(IEnumerator routine) => Started.TryGetValue(routine, out var driver) ? driver.Handle : null;

    protected override KitCoroutine CreateHandle(GodotObject native)
    {
        Started.AddOrUpdate(_root, this);
        return base.CreateHandle(native);
    }

    protected override void Resume(Variant outcome, bool timedOut)
    {
        // An iterator cannot be told that it is cancelled, so its finally blocks are its clean-up.
        if (IsInterrupted)
        {
            Handle.Stop();
            return;
        }
        _instruction?.End(outcome, timedOut);
        Rethrow(_task ?? Task.CompletedTask);
        (_instruction, _task) = (null, null);
        do
        {
            IEnumerator innermost = _calls.Peek();
            if (!innermost.MoveNext())
            {
                (_calls.Pop() as IDisposable)?.Dispose();
            }
            else if (Suspends(innermost.Current))
            {
                return;
            }
        }
        while (_calls.Count > 0 && Handle.IsRunning);

        if (_calls.Count == 0)
        {
            Finish(default);
        }
    }

    protected override void Unwind()
    {
        (_instruction, _task) = (null, null);
        while (_calls.TryPop(out IEnumerator? call))
        {
            try
            {
                (call as IDisposable)?.Dispose();
            }
            catch (Exception exception)
            {
                Report(exception);
            }
        }
    }

    /// <summary>Begins the wait that a yielded value stands for. False if there is nothing to wait for.</summary>
    private bool Suspends(object? yielded)
    {
        switch (yielded)
        {
            // Unity's users also write "yield return 0" for the next frame.
            case null or 0:
                return true;
            case YieldInstruction instruction:
                _instruction = instruction;
                Begin(instruction.Wait);
                return true;
            case IEnumerator when _calls.Count >= MaxDepth:
                throw new KitException("StartCoroutine", $"{MaxDepth} iterators are nested", "Use a loop in place of an iterator that yields itself");
            case IEnumerator nested:
                _calls.Push(nested);
                return false;
            case KitTask task:
                return Suspends(task.Outcome());
            case Task { IsCompleted: true } task:
                Rethrow(task);
                return false;
            case Task task:
                Begin(Wait.For(_task = task));
                return true;
            case Tween tween:
                return tween.IsValid() && Suspends(new WaitForSignal(tween, Tween.SignalName.Finished));
            case SceneTreeTimer timer:
                return Suspends(new WaitForSignal(timer, SceneTreeTimer.SignalName.Timeout));
            default:
                throw new KitException("StartCoroutine", $"a coroutine cannot wait for a {yielded.GetType().Name}",
                    "Yield null, an instruction such as WaitForSeconds or WaitForSignal, an IEnumerator or a task");
        }
    }
}
