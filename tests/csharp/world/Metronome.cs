using Godot;

namespace Ferrokit.Tests;

/// <summary>Starts a timer when it is created.</summary>
[GlobalClass]
public partial class Metronome : KitBehaviour
{
    public int Beats;
    public long Timer;

    public override void OnCreate() => Timer = Entity.Every(0.5, Beat);

    private void Beat() => Beats++;
}
