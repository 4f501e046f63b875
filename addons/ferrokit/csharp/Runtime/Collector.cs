#nullable enable
using System;

namespace Ferrokit;

/// <summary>
/// Only the garbage collector knows that nobody can look at a failure any more, and a game that makes
/// little garbage may not run it for minutes. So it is run after a failure, and at no other time.
/// </summary>
internal static class Collector
{
    /// <summary>Keeps a game that fails in every frame playable.</summary>
    private const int FramesBetween = 60;

    private static bool _isWanted;
    private static bool _isBusy;

    /// <summary>Collects in the next frame, or once the last collection is long enough ago. For the main thread.</summary>
    public static async void RunSoon()
    {
        _isWanted = true;
        if (_isBusy)
        {
            return;
        }
        _isBusy = true;
        await MainThread.Frames(1);
        while (_isWanted)
        {
            _isWanted = false;
            GC.Collect();
            await MainThread.Frames(FramesBetween);
        }
        _isBusy = false;
    }
}
