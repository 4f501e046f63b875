using System.Collections;
using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

/// <summary>Each test starts just after the coroutines' turn in a frame.</summary>
public abstract partial class CoroutineCase : TestCase
{
    [Signal]
    public delegate void RangEventHandler(int value);

    protected List<string> Trace { get; } = [];

    protected Node2D Actor { get; private set; } = null!;

    protected override void BeforeEach() => Actor = Add(new Node2D());

    protected override void AfterEach() => Coroutines.Clear();

    protected void CheckTrace(string expected) => CheckEq(string.Join(" ", Trace), expected);

    protected static IEnumerator Yielding(object? value)
    {
        yield return value;
    }

    protected IEnumerator Guarded(string name, object? value)
    {
        try
        {
            yield return value;
            Trace.Add(name);
        }
        finally
        {
            Trace.Add("~" + name);
        }
    }

    protected async Task<int> FramesUntilEnd(KitCoroutine co)
    {
        int frames = 0;
        for (; co.IsRunning && frames < 600; frames++)
        {
            await Frames();
        }
        return frames;
    }
}
