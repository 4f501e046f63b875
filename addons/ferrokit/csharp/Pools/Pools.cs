#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>The Pools autoload: reuses scene instances in place of making and freeing them.</summary>
public static class Pools
{
    private static readonly Autoload<KitPools> Autoload = new(nameof(Pools), nameof(KitPools), native => new(native));

    /// <summary>The autoload itself.</summary>
    public static KitPools Instance => Autoload.Get();

    /// <inheritdoc cref="KitPools.Acquire{T}"/>
    public static T Acquire<T>(PackedScene scene) where T : class => Instance.Acquire<T>(scene);

    /// <inheritdoc cref="KitPools.TryAcquire{T}"/>
    public static bool TryAcquire<T>(PackedScene scene, [NotNullWhen(true)] out T? node) where T : class =>
        Instance.TryAcquire<T>(scene, out node);

    /// <inheritdoc cref="KitPools.AcquireWith{T}(PackedScene, Dictionary)"/>
    public static T AcquireWith<T>(PackedScene scene, Dictionary properties) where T : class =>
        Instance.AcquireWith<T>(scene, properties);

    /// <inheritdoc cref="KitPools.AcquireWith{T}(PackedScene, Action{T}, string)"/>
    public static T AcquireWith<T>(PackedScene scene, Action<T> setUp, [CallerArgumentExpression(nameof(setUp))] string? argument = null) where T : class =>
        Instance.AcquireWith(scene, setUp, argument);

    /// <inheritdoc cref="KitPools.Release"/>
    public static void Release(Node node) => Instance.Release(node);

    /// <inheritdoc cref="KitPools.ReleaseAfter"/>
    public static void ReleaseAfter(Node node, double seconds) => Instance.ReleaseAfter(node, seconds);

    /// <inheritdoc cref="KitPools.IsActive"/>
    public static bool IsActive(Node? node) => Instance.IsActive(node);

    /// <inheritdoc cref="KitPools.Register"/>
    public static KitPool Register(PackedScene scene, Node? container = null, int initialSize = 10) =>
        Instance.Register(scene, container, initialSize);

    /// <inheritdoc cref="KitPools.GetPool"/>
    public static KitPool GetPool(PackedScene scene) => Instance.GetPool(scene);

    /// <inheritdoc cref="KitPools.Unregister"/>
    public static void Unregister(PackedScene scene) => Instance.Unregister(scene);

    /// <inheritdoc cref="KitPools.UnregisterAll"/>
    public static void UnregisterAll() => Instance.UnregisterAll();
}
