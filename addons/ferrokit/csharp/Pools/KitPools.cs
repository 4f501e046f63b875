#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>Keeps a <see cref="KitPool"/> for each scene. <see cref="Pools"/> is the one that lasts for the whole game.</summary>
public sealed class KitPools : KitNode
{
    internal KitPools(GodotObject native) : base(native) { }

    /// <summary>Makes a set of pools as a child of <paramref name="parent"/>.</summary>
    public static KitPools Create(Node parent) => new(NewChild<KitPools>(parent));

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitPools From(Node node) => Cast(node, native => new KitPools(native));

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

    /// <summary>Gives a node back to the pool that it came from, in place of <c>QueueFree</c>. Safe inside physics callbacks.</summary>
    public void Release(Node node) => Live().Invoke("release", Existing(node));

    /// <summary>Releases the node after that much of its own processing time, unless it is released earlier.</summary>
    public void ReleaseAfter(Node node, double seconds) => Live().Invoke("release_after", Existing(node), seconds);

    /// <summary>Whether the node has been acquired and not yet released. False for null and for a freed node.</summary>
    public bool IsActive(Node? node) => GodotObject.IsInstanceValid(node) && Live().Invoke("is_active", node).AsBool();

    /// <summary>Sets up the scene's pool, and makes its first nodes at once. A null container means the current scene.</summary>
    public KitPool Register(PackedScene scene, Node? container = null, int initialSize = 10) =>
        Made(Live().Invoke("register", Existing(scene), container is null ? default(Variant) : Existing(container), initialSize), KitPool.Adopt);

    /// <summary>The scene's pool, which is made if there is none yet.</summary>
    public KitPool GetPool(PackedScene scene) => Made(Live().Invoke("get_pool", Existing(scene)), KitPool.Adopt);

    /// <summary>Frees the scene's pool and its idle nodes. Active nodes stay, and are freed when they are released.</summary>
    public void Unregister(PackedScene scene) => Live().Invoke("unregister", Existing(scene));

    /// <summary>Unregisters every scene.</summary>
    public void UnregisterAll() => Live().Invoke("unregister_all");
}
