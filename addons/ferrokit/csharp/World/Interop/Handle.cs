#nullable enable
namespace Ferrokit.Interop;

/// <summary>Names a component of a world, or a template. An entity has the handle of its transform.</summary>
internal partial struct Handle
{
    /// <summary>False for a template, and for the handle that stands for nothing.</summary>
    public readonly bool IsInWorld => Entity != 0;

    /// <summary>The handle of its entity.</summary>
    public readonly Handle Owner => this with { Component = Entity };

    /// <summary>A restore can put one entity into two worlds.</summary>
    public readonly bool Is(in Handle other) => Component == other.Component && World == other.World;
}

/// <summary>What the C# object of a declared component is made from.</summary>
/// <param name="Handle">Its handle.</param>
/// <param name="Template">The engine's resource, which holds the values of a template.</param>
internal readonly record struct Origin(Handle Handle, Godot.Resource? Template = null);
