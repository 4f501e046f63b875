#nullable enable
using Godot;

namespace Ferrokit;

public sealed partial class KitPersist
{
    /// <summary>Makes one as a child of <paramref name="parent"/>.</summary>
    public static KitPersist Create(Node parent, params string[] properties) => new(NewChild<KitPersist>(parent)) { Properties = properties };
}
