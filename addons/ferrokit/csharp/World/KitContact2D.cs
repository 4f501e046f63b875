#nullable enable
using System;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>Two entities that began or ceased to touch.</summary>
/// <remarks>
/// A behaviour or a <see cref="KitEntity2D"/> sees it from the side of its own entity. In the events of a
/// <see cref="KitWorld2D"/>, <see cref="Entity"/> is the one that was spawned later.
/// </remarks>
public readonly struct KitContact2D
{
    private readonly Contact _contact;

    internal KitContact2D(in Contact contact) => _contact = contact;

    /// <summary>The entity from whose side it is seen.</summary>
    public KitEntity Entity => Entities.Get(_contact.Collider);

    /// <summary>The entity that it touches.</summary>
    public KitEntity Other => Entities.Get(_contact.Other);

    /// <summary>The <see cref="KitCollider2D"/> of <see cref="Entity"/> that touches, or its <see cref="KitMotion2D"/>. Null once that is gone.</summary>
    public KitNativeComponent? Collider => KitEntity.ProxyOf(_contact.Collider, nameof(KitContact2D));

    /// <summary>Like <see cref="Collider"/>, for <see cref="Other"/>.</summary>
    public KitNativeComponent? OtherCollider => KitEntity.ProxyOf(_contact.Other, nameof(KitContact2D));

    /// <summary>Where they met. Zero when the contact ends.</summary>
    public Vector2 Point => _contact.Point;

    /// <summary>The unit vector that points from <see cref="Other"/> to <see cref="Entity"/>. Zero when the contact ends.</summary>
    public Vector2 Normal => _contact.Normal;

    /// <summary>How fast <see cref="Entity"/> was moving relative to <see cref="Other"/>, before any bounce. Zero when the contact ends.</summary>
    public Vector2 RelativeVelocity => _contact.RelativeVelocity;

    /// <summary>How hard they hit each other, along <see cref="Normal"/>, in kg·px/s. Zero when the contact ends, and where no dynamic body is stopped.</summary>
    public float Impulse => _contact.Impulse;

    /// <summary>Reads a contact from GDScript, or from a signal that was connected in the editor.</summary>
    public static KitContact2D From(GodotObject contact)
    {
        Handshake.Require($"{nameof(KitContact2D)}.From");
        KitObject.RequireClass(contact, nameof(KitContact2D));
        return Of(contact);
    }

    internal static KitContact2D Of(GodotObject native)
    {
        Table.ReadContact(native.GetInstanceId(), out Contact contact).OrThrow(nameof(KitContact2D));
        GC.KeepAlive(native);
        return new KitContact2D(contact);
    }
}
