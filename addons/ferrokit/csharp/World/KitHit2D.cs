#nullable enable
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>What <see cref="KitWorld2D.Raycast"/> or <see cref="KitWorld2D.CastShape"/> ran into.</summary>
public readonly struct KitHit2D
{
    private readonly Hit _hit;

    internal KitHit2D(in Hit hit) => _hit = hit;

    /// <summary>The entity that was hit.</summary>
    public KitEntity Entity => Entities.Get(_hit.Collider);

    /// <summary>Its <see cref="KitCollider2D"/>, or its <see cref="KitMotion2D"/>. Null once that is gone.</summary>
    public KitNativeComponent? Collider => KitEntity.ProxyOf(_hit.Collider, nameof(KitHit2D));

    /// <summary>Where it was touched.</summary>
    public Vector2 Point => _hit.Point;

    /// <summary>The unit vector that points out of it there.</summary>
    public Vector2 Normal => _hit.Normal;

    /// <summary>How much of the way was free, from 0 to 1.</summary>
    public float Fraction => _hit.Fraction;
}
