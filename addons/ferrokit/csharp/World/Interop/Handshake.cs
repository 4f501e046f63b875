#nullable enable
using System;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Gets the table of C functions from the library that the engine has loaded.</summary>
internal static class Handshake
{
    private const string Holder = "KitWorld2D";
    private const string Method = "_get_csharp_table";

    /// <summary>The table's version, and then its functions. Null without a library.</summary>
    private static readonly long[]? Answer = Ask();

    /// <summary>Why the table cannot be used, if it cannot.</summary>
    public static string? Fault { get; } = FaultOf(Answer);

    /// <summary>Every way into the world calls this first, since after a fault the table holds nulls.</summary>
    public static void Require(string call)
    {
        if (Fault is not null)
        {
            throw new KitException($"{call}: {Fault}");
        }
    }

    public static T Bind<T>(int index) where T : Delegate =>
        Fault is null ? Marshal.GetDelegateForFunctionPointer<T>((IntPtr)Answer![index + 1]) : null!;

    private static string? FaultOf(long[]? answer) => answer switch
    {
        null => "Ferrokit's native library is not loaded. Check that addons/ferrokit/bin holds the library for this system, and restart Godot.",
        [long version, ..] when (ulong)version == Table.Version => null,
        _ => "the native library and the files in addons/ferrokit/csharp are from different versions of Ferrokit. Install both from one version, and build again.",
    };

    private static long[]? Ask()
    {
        if (!ClassDB.ClassExists(Holder))
        {
            return null;
        }
        return ClassDB.ClassHasMethod(Holder, Method) ? ClassDB.ClassCallStatic(Holder, Method).Take<long[]>() : [];
    }
}
