#nullable enable
using System.Collections.Generic;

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
}
