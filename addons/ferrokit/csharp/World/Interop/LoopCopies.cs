#nullable enable
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Ferrokit.Interop;

/// <summary>A loop that calls a delegate for each row.</summary>
internal interface ILoop
{
    /// <summary>.NET compiles this once for each <typeparamref name="TCopy"/>, which has no other use.</summary>
    void Run<TCopy>(DataLoop rows) where TCopy : struct;
}

/// <summary>Gives each of a game's lambdas a copy of the loop of its own.</summary>
/// <remarks>
/// The JIT compiler inlines the one delegate that a loop calls most often. Any other lambda in that loop would take ten times as long.
/// </remarks>
internal static class LoopCopies<TLoop> where TLoop : struct, ILoop
{
    /// <summary>The last copy, for short loops and for the lambdas that find none free.</summary>
    private const int Shared = 15;

    /// <summary>In a shorter loop, finding the copy would cost more than it saves.</summary>
    private const int FewestRows = 256;

    private static readonly Dictionary<MethodInfo, int> Copies = [];

    public static void Run(TLoop loop, Delegate body, DataLoop rows)
    {
        int copy = RuntimeFeature.IsDynamicCodeCompiled && rows.Count >= FewestRows ? CopyFor(body.Method) : Shared;
        switch (copy / 4)
        {
            case 0: Run<byte>(loop, copy, rows); break;
            case 1: Run<short>(loop, copy, rows); break;
            case 2: Run<int>(loop, copy, rows); break;
            default: Run<long>(loop, copy, rows); break;
        }
    }

    private static void Run<TGroup>(TLoop loop, int copy, DataLoop rows) where TGroup : struct
    {
        switch (copy % 4)
        {
            case 0: loop.Run<(TGroup, byte)>(rows); break;
            case 1: loop.Run<(TGroup, short)>(rows); break;
            case 2: loop.Run<(TGroup, int)>(rows); break;
            default: loop.Run<(TGroup, long)>(rows); break;
        }
    }

    private static int CopyFor(MethodInfo method)
    {
        if (Copies.Count < Shared)
        {
            Copies.TryAdd(method, Copies.Count);
        }
        return Copies.GetValueOrDefault(method, Shared);
    }
}
