#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>Pooling in the places of <c>Instantiate</c> and <c>QueueFree</c>, through the <see cref="Pools"/> autoload.</summary>
public static class PoolExtensions
{
    /// <inheritdoc cref="KitPools.Acquire"/>
    public static T Acquire<T>(this PackedScene scene) where T : class => Pools.Acquire<T>(scene);

    /// <inheritdoc cref="KitPools.TryAcquire"/>
    public static bool TryAcquire<T>(this PackedScene scene, [NotNullWhen(true)] out T? node) where T : class => Pools.TryAcquire(scene, out node);

    /// <inheritdoc cref="KitPools.AcquireWith{T}(PackedScene, Dictionary)"/>
    public static T AcquireWith<T>(this PackedScene scene, Dictionary properties) where T : class => Pools.AcquireWith<T>(scene, properties);

    /// <inheritdoc cref="KitPools.AcquireWith{T}(PackedScene, Action{T}, string)"/>
    public static T AcquireWith<T>(this PackedScene scene, Action<T> setUp, [CallerArgumentExpression(nameof(setUp))] string? argument = null) where T : class =>
        Pools.AcquireWith(scene, setUp, argument);

    /// <inheritdoc cref="KitPools.GetPool"/>
    public static KitPool GetPool(this PackedScene scene) => Pools.GetPool(scene);

    /// <inheritdoc cref="KitPools.Release"/>
    public static void ReleaseToPool(this Node node) => Pools.Release(node);

    /// <inheritdoc cref="KitPools.ReleaseAfter"/>
    public static void ReleaseToPoolAfter(this Node node, double seconds) => Pools.ReleaseAfter(node, seconds);
}
