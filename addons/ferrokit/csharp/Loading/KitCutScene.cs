#nullable enable
using Godot;

namespace Ferrokit;

public sealed partial class KitCutScene
{
    /// <summary>Makes a blank screen as a child of <paramref name="parent"/>, which starts to load <paramref name="scenePath"/>.</summary>
    public static KitCutScene Create(Node parent, string scenePath) => new(NewChild<KitCutScene>(parent)) { ScenePath = scenePath };
}
