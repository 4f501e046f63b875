#nullable enable
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Stands for a C# object in the engine, so that snapshots and files can refer to it.</summary>
// The native library recognises one by the name of this file.
internal sealed partial class KitStandIn : RefCounted
{
    private static readonly ConditionalWeakTable<object, KitStandIn> All = new();

    public object Target { get; private set; } = null!;

    /// <summary>The same one for as long as the object lives.</summary>
    public static KitStandIn Of(object target) => All.GetValue(target, static target => new KitStandIn { Target = target });
}
