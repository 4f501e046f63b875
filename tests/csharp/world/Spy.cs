using System;
using Godot;

namespace Ferrokit.Tests;

/// <summary>Tells a test of each callback.</summary>
[GlobalClass]
public partial class Spy : KitBehaviour
{
    public Action<Spy, string>? Heard;

    [Export] public int Updates { get; set; }

    public KitContact2D Contact { get; private set; }

    public bool WasCreated { get; private set; }

    public override void OnCreate()
    {
        WasCreated = true;
        Heard?.Invoke(this, "create");
    }

    public override void OnUpdate(double delta)
    {
        Updates++;
        Heard?.Invoke(this, $"update {Math.Round(1 / delta)}");
    }

    public override void OnDestroy() => Heard?.Invoke(this, "destroy");

    public override void OnCollisionStarted(KitContact2D contact)
    {
        Contact = contact;
        Heard?.Invoke(this, "started");
    }

    public override void OnCollisionEnded(KitContact2D contact) => Heard?.Invoke(this, "ended");
}
