#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>One thing that a <see cref="KitCharacter2D"/> ran into, with the names of <see cref="KinematicCollision2D"/>.</summary>
public sealed class KitSlideCollision2D
{
    private readonly GodotObject _native;

    internal KitSlideCollision2D(GodotObject native) => _native = native;

    /// <summary>The entity that was in the way.</summary>
    public KitEntity Collider => KitEntity.Of(_native.Get("collider").AsGodotObject());

    /// <summary>The collider of that entity. Null once that is gone.</summary>
    public KitCollider2D? ColliderShape => Shape("collider_shape");

    /// <summary>The character's own collider. Null once that is gone.</summary>
    public KitCollider2D? LocalShape => Shape("local_shape");

    /// <summary>Where they met.</summary>
    public Vector2 Position => _native.Get("position").AsVector2();

    /// <summary>The unit vector that points out of what was in the way.</summary>
    public Vector2 Normal => _native.Get("normal").AsVector2();

    /// <summary>How far this part of the move got.</summary>
    public Vector2 Travel => _native.Get("travel").AsVector2();

    /// <summary>What was left of this part of the move.</summary>
    public Vector2 Remainder => _native.Get("remainder").AsVector2();

    /// <summary>How fast the surface that it met was moving.</summary>
    public Vector2 ColliderVelocity => _native.Get("collider_velocity").AsVector2();

    /// <summary>The angle between <see cref="Normal"/> and a direction, which is up by default, in radians from 0 to pi.</summary>
    public float GetAngle(Vector2? upDirection = null) => _native.Call("get_angle", upDirection ?? Vector2.Up).AsSingle();

    private KitCollider2D? Shape(string property) =>
        _native.Get(property).AsGodotObject() is { } shape ? KitCollider2D.From(shape) : null;
}

public partial class KitCharacter2D
{
    /// <summary>One of the things that the last <see cref="MoveAndSlide"/> ran into, in the order in which it met them.</summary>
    /// <exception cref="KitException">The index is not less than <see cref="GetSlideCollisionCount"/>.</exception>
    public KitSlideCollision2D GetSlideCollision(int slideIdx) => slideIdx >= 0 && slideIdx < GetSlideCollisionCount()
        ? new KitSlideCollision2D(Native.Call("get_slide_collision", slideIdx).AsGodotObject())
        : throw new KitException($"{nameof(KitCharacter2D)}.{nameof(GetSlideCollision)}", $"the last move has no collision {slideIdx}",
            "Pass an index from 0 to GetSlideCollisionCount() - 1");

    /// <summary>The last thing that the last <see cref="MoveAndSlide"/> ran into, or null.</summary>
    public KitSlideCollision2D? GetLastSlideCollision() =>
        GetSlideCollisionCount() is > 0 and var count ? GetSlideCollision((int)count - 1) : null;
}
