#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>What <see cref="KitWorld2D.Spawn"/> copies: a component, or a <see cref="KitPrefab"/> of several.</summary>
public interface IKitTemplate
{
    /// <summary>The engine's object, to hand to GDScript.</summary>
    Resource Native { get; }
}

/// <summary>
/// Anything that an entity is made of: a <see cref="KitNativeComponent"/> from Rust, a
/// <see cref="KitComponent"/> or a <see cref="KitData"/> template in C#, or a <see cref="KitForeignComponent"/> in GDScript.
/// </summary>
public interface IKitComponent : IKitTemplate
{
    /// <summary>The entity that it is part of.</summary>
    /// <exception cref="KitException">It is a template.</exception>
    KitEntity Entity { get; }
}
