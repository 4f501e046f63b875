#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

public sealed partial class KitPools
{
    /// <summary>Gives an instance of the scene, reused if one is idle, in the tree under its pool's container.</summary>
    /// <exception cref="KitException">The pool refuses, or the scene's root is no <typeparamref name="T"/>.</exception>
    public T Acquire<T>(PackedScene scene) where T : class =>
        KitPool.Required(KitPool.Typed<T>(Live().Invoke("acquire", Existing(scene)), Native));

    /// <summary>Like <c>Acquire</c>, but gives false if the pool is full and set to refuse.</summary>
    public bool TryAcquire<T>(PackedScene scene, [NotNullWhen(true)] out T? node) where T : class =>
        (node = KitPool.Typed<T>(Live().Invoke("acquire", Existing(scene)), Native)) is not null;

    /// <summary>Like <c>Acquire</c>, but sets the properties before <see cref="IPoolable.OnPoolAcquire"/> runs.</summary>
    public T AcquireWith<T>(PackedScene scene, Dictionary properties) where T : class =>
        KitPool.Required(KitPool.Typed<T>(Live().Invoke("acquire_with", Existing(scene), properties), Native));

    /// <summary>Like <c>Acquire</c>, but calls <paramref name="setUp"/> on the node before <see cref="IPoolable.OnPoolAcquire"/> runs.</summary>
    /// <remarks>
    /// If <paramref name="setUp"/> throws, the node goes back to the pool and the exception reaches the caller.
    /// Leave <paramref name="argument"/> out. It is also what makes <c>AcquireWith(new() { … })</c> mean a dictionary.
    /// </remarks>
    public T AcquireWith<T>(PackedScene scene, Action<T> setUp, [CallerArgumentExpression(nameof(setUp))] string? argument = null) where T : class =>
        GetPool(scene).AcquireWith(setUp, argument);

    /// <summary>Whether the node has been acquired and not yet released. False for null and for a freed node.</summary>
    public bool IsActive(Node? node) => GodotObject.IsInstanceValid(node) && Live().Invoke("is_active", node).AsBool();
}
