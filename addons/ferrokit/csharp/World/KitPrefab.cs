#nullable enable
using System.Collections.Generic;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>The components of a kind of entity, kept as a resource.</summary>
/// <remarks>In a spawn, a component that follows it replaces its own of that type; colliders and joints are added instead.</remarks>
public sealed class KitPrefab : KitObject, IKitTemplate
{
    /// <summary>Makes a prefab of these templates.</summary>
    public KitPrefab(params IKitComponent[] components) : this(Instantiate(nameof(KitPrefab))) => Components = components;

    private KitPrefab(GodotObject native) : base(native) => Handshake.Require(nameof(KitPrefab));

    /// <summary>The templates that each entity gets a copy of. Assign a new list to add or remove one.</summary>
    public IReadOnlyList<IKitComponent> Components
    {
        get => ComponentObjects.FromArray(Native.Read("components"));
        set => Native.Write("components", ComponentObjects.ToArray(value, nameof(KitPrefab)));
    }

    /// <summary>The engine's resource, to save it or to hand it to GDScript.</summary>
    public new Resource Native => (Resource)base.Native;

    /// <summary>Wraps a prefab from the inspector, or one that was loaded.</summary>
    public static KitPrefab From(Resource prefab) => Cast(prefab, static native => new KitPrefab(native));
}
