#nullable enable
using Godot;

namespace Ferrokit;

public sealed partial class KitNodeColliders2D
{
    /// <summary>Makes one as a child of <paramref name="level"/>, which it then mirrors.</summary>
    public static KitNodeColliders2D Create(Node level) => From(NewChild<KitNodeColliders2D>(level));
}
