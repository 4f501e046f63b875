#nullable enable
using System;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>A loading screen: it loads <see cref="ScenePath"/> on a thread, and then changes to that scene.</summary>
/// <remarks>A C# script on such a node extends <see cref="Control"/>, and calls <c>KitCutScene.From(this)</c>.</remarks>
public sealed class KitCutScene : KitNode
{
    private KitCutScene(GodotObject native) : base(native) { }

    /// <summary>Raised when <see cref="Progress"/> has changed, at most once a frame.</summary>
    public event Action<double> ProgressChanged
    {
        add => Subscribe(EngineCalls.Name("progress_changed"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("progress_changed"), value);
    }

    /// <summary>Raised once, when the scene has been loaded. Call <see cref="Hold"/> here to prepare the game.</summary>
    public event Action Loaded
    {
        add => Subscribe(EngineCalls.Name("loaded"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("loaded"), value);
    }

    /// <summary>Raised once, with the cause, if the scene cannot be loaded. The screen stays up.</summary>
    public event Action<string> Failed
    {
        add => Subscribe(EngineCalls.Name("failed"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("failed"), value);
    }

    /// <summary>Raised once when only a skip is missing: the time to show "press any key".</summary>
    public event Action Skippable
    {
        add => Subscribe(EngineCalls.Name("skippable"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("skippable"), value);
    }

    /// <summary>Raised once, right before the scene changes. Call <see cref="Hold"/> here to play a fade first.</summary>
    public event Action Leaving
    {
        add => Subscribe(EngineCalls.Name("leaving"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("leaving"), value);
    }

    /// <summary>The scene to load and change to. Setting it while the screen is up starts over.</summary>
    public string ScenePath { get => Live().Read("scene_path").Take<string>(); set => Live().Write("scene_path", value); }

    /// <summary>Whether the scene changes as soon as it can, with no need for a skip.</summary>
    public bool AutoSkip { get => Live().Read("auto_skip").Take<bool>(); set => Live().Write("auto_skip", value); }

    /// <summary>Whether a press of one of <see cref="SkipInputs"/> skips.</summary>
    public bool InputSkip { get => Live().Read("input_skip").Take<bool>(); set => Live().Write("input_skip", value); }

    /// <summary>The presses that skip. Empty means any. A blank event stands for any press of its kind.</summary>
    public Array<InputEvent> SkipInputs { get => Live().Read("skip_inputs").Take<Array<InputEvent>>(); set => Live().Write("skip_inputs", value); }

    /// <summary>The least time in seconds that the screen stays up, even when skipped.</summary>
    public double MinimumDuration { get => Live().Read("minimum_duration").Take<double>(); set => Live().Write("minimum_duration", value); }

    /// <summary>How much of the scene is loaded, from 0 to 1.</summary>
    public double Progress => Live().Read("progress").Take<double>();

    /// <summary>Makes a blank screen as a child of <paramref name="parent"/>, which starts to load <paramref name="scenePath"/>.</summary>
    public static KitCutScene Create(Node parent, string scenePath) => new(NewChild<KitCutScene>(parent)) { ScenePath = scenePath };

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitCutScene From(Node node) => Cast(node, native => new KitCutScene(native));

    /// <summary>Asks for the scene change. If it is too early, the change comes as soon as it can.</summary>
    public void Skip() => Live().Invoke("skip");

    /// <summary>Keeps the screen up. Each call needs its own <see cref="Release"/>.</summary>
    public void Hold() => Live().Invoke("hold");

    /// <summary>Ends one <see cref="Hold"/>.</summary>
    public void Release() => Live().Invoke("release");
}
