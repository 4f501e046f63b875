#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>The check that keeps main-thread state on the main thread.</summary>
internal static class MainThread
{
    [ThreadStatic]
    private static bool _isKnownToBeCurrent;

    /// <summary>Whether this is Godot's main thread. There, only the first use calls the engine.</summary>
    public static bool IsCurrent
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => _isKnownToBeCurrent || Ask();
    }

    /// <summary>Throws on any other thread. <paramref name="call"/> is a name such as <c>KitPool.Release</c>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Require(string call)
    {
        if (!IsCurrent)
        {
            throw Refusal(call);
        }
    }

    public static KitException Refusal(string call) =>
        new(call, "called from another thread", "Call it on the main thread, for example with CallDeferred");

    /// <summary>Completes at the start of a later frame, also while the tree is paused.</summary>
    public static async Task Frames(int count)
    {
        for (int frame = 0; frame < count && Engine.GetMainLoop() is SceneTree tree; frame++)
        {
            await tree.ToSignal(tree, SceneTree.SignalName.ProcessFrame);
        }
    }

    private static bool Ask() => _isKnownToBeCurrent = OS.GetThreadCallerId() == OS.GetMainThreadId();
}
