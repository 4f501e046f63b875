#nullable enable
using Godot;

namespace Ferrokit;

public abstract partial class KitJoint2D
{
    /// <summary>Converts the argument of a signal.</summary>
    internal static KitJoint2D Of(GodotObject native) => From(native);
}
