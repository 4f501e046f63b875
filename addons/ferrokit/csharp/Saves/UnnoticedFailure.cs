#nullable enable
using System;
using System.Collections.Generic;
using Godot;

namespace Ferrokit;

/// <summary>A failed save, which gives a warning if its result is dropped, or the game ends, before anyone has looked at it.</summary>
internal sealed class UnnoticedFailure
{
    private static readonly List<UnnoticedFailure> Watched = [];
    private static bool _isWatching;

    private readonly WeakReference _result;
    private readonly string _message;
    private volatile bool _isSettled;
    private int _frames;

    public UnnoticedFailure(KitSaveResult result, string message)
    {
        (_result, _message) = (new(result), message);
        if (Engine.GetMainLoop() is not SceneTree { Root: { } root } || !root.IsInsideTree())
        {
            Warn();
            return;
        }
        Watched.Add(this);
        if (!_isWatching)
        {
            Watch(root);
        }
    }

    public void Notice() => _isSettled = true;

    private static async void Watch(Window root)
    {
        _isWatching = true;
        // The root leaves the tree last, after the nodes that save in _ExitTree.
        root.TreeExiting += WarnOfAll;
        while (Watched.Count > 0)
        {
            await MainThread.Frames(1);
            Watched.RemoveAll(failure => failure.Check());
        }
        root.TreeExiting -= WarnOfAll;
        _isWatching = false;
    }

    private static void WarnOfAll() => Watched.ForEach(failure => failure.Warn());

    /// <summary>Gives whether the watch is over.</summary>
    private bool Check()
    {
        if (!_result.IsAlive)
        {
            Warn();
        }
        // The second time is for a result that a running method still held.
        else if (!_isSettled && ++_frames is 1 or 120)
        {
            Collector.RunSoon();
        }
        return _isSettled;
    }

    private void Warn()
    {
        if (!_isSettled)
        {
            _isSettled = true;
            GD.PushWarning($"KitSaveResult.Ok: a save failed unnoticed. {_message} Check the result's Ok.");
        }
    }
}
