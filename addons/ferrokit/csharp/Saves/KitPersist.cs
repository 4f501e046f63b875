#nullable enable
using System;
using Godot;

namespace Ferrokit;

/// <summary>Names the properties of its parent that <see cref="Saves.Capture"/> saves.</summary>
public sealed class KitPersist : KitNode
{
    private KitPersist(GodotObject native) : base(native) { }

    /// <summary>Raised just before the properties are read, so that the parent can bring them up to date.</summary>
    public event Action AboutToCapture
    {
        add => Subscribe(EngineCalls.Name("about_to_capture"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("about_to_capture"), value);
    }

    /// <summary>Raised once the whole level is restored, so that the parent can act on its new state.</summary>
    public event Action Restored
    {
        add => Subscribe(EngineCalls.Name("restored"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("restored"), value);
    }

    /// <summary>
    /// The parent's properties, as the engine names them: <c>position</c>, <c>modulate:a</c>, or a C#
    /// member such as <c>Health</c>, which must be of a Variant type. Assign a new array to change them.
    /// </summary>
    public string[] Properties { get => Live().Read("properties").Take<string[]>(); set => Live().Write("properties", value); }

    /// <summary>Makes one as a child of <paramref name="parent"/>.</summary>
    public static KitPersist Create(Node parent, params string[] properties) => new(NewChild<KitPersist>(parent)) { Properties = properties };

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitPersist From(Node node) => Cast(node, native => new KitPersist(native));
}
