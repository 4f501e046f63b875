using Godot;

namespace Ferrokit.Tests;

/// <summary>A script class that a save may hold once it is registered.</summary>
public partial class Relic : Resource, IThing
{
    [Export]
    public int Charges { get; set; }
}
