#nullable enable
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitPrefab : IKitTemplate
{
    /// <summary>Makes a prefab of these templates.</summary>
    public KitPrefab(params IKitComponent[] components) : this(Instantiate(nameof(KitPrefab))) => Components = components;

    /// <summary>The templates that each entity gets a copy of. Assign a new list to add or remove one.</summary>
    public IReadOnlyList<IKitComponent> Components
    {
        get => ComponentObjects.FromArray(Native.Read("components"));
        set => Native.Write("components", ComponentObjects.ToArray(value, nameof(KitPrefab)));
    }

    /// <summary>Each entity gets a child from each of these. Assign a new list to add or remove one.</summary>
    /// <remarks>A <see cref="KitTransform2D"/> among a child's components places it relative to its parent, and the
    /// <c>ResourceName</c> of its <see cref="Native"/> becomes the child's name.</remarks>
    public IReadOnlyList<KitPrefab> Children
    {
        get => [.. Native.Read("children").AsGodotArray().Select(static it => it.AsGodotObject()).OfType<Resource>().Select(From)];
        set => Native.Write("children", new Godot.Collections.Array(value.Select(static it => Variant.From(it?.Native))));
    }
}
