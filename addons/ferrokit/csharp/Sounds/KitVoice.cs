#nullable enable
using System;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>One playing of a sound. It plays on whether or not you keep this. Once it has ended, the voice does nothing.</summary>
public sealed class KitVoice : KitTask
{
    private KitVoice(GodotObject native) : base(native) { }

    /// <summary>Raised once, at the end of the frame in which the sound ended, with whether it played to its end.</summary>
    public event Action<bool> Finished
    {
        add => Subscribe(FinishedSignal, value, Callable.From(value), once: true);
        remove => Unsubscribe(FinishedSignal, value);
    }

    /// <summary>What it plays.</summary>
    public AudioStream Stream => Live().Read("stream").Take<AudioStream>();

    /// <summary>The volume in decibels, apart from fading in and out. Setting it ends a <see cref="FadeTo"/>.</summary>
    public float VolumeDb { get => Live().Read("volume_db").Take<float>(); set => Live().Write("volume_db", value); }

    /// <summary>The pitch and tempo, as a factor.</summary>
    public float PitchScale { get => Live().Read("pitch_scale").Take<float>(); set => Live().Write("pitch_scale", value); }

    /// <summary>The global <see cref="Vector2"/> or <see cref="Vector3"/> of a sound from <c>PlayAt</c>, and otherwise nil.</summary>
    public Variant Position { get => Live().Read("position"); set => Live().Write("position", value.Copy()); }

    /// <summary>Whether the sound has yet to end. It is also true while the sound is paused.</summary>
    public bool IsPlaying => Live().Invoke("is_playing").AsBool();

    /// <summary>Wraps a voice that GDScript has started.</summary>
    public static KitVoice From(GodotObject voice) => Cast(voice, Adopt);

    /// <summary>Ends the sound now.</summary>
    public void Stop() => Live().Invoke("stop");

    /// <summary>Fades to silence, and then ends the sound.</summary>
    public void FadeOut(double seconds) => Live().Invoke("fade_out", seconds);

    /// <summary>Moves <see cref="VolumeDb"/> to a new value over time. The sound plays on.</summary>
    public void FadeTo(float volumeDb, double seconds) => Live().Invoke("fade_to", volumeDb, seconds);

    /// <summary>Completes when the sound has ended. Gives true if it played to its end.</summary>
    public async Task<bool> WaitAsync() => (await Outcome()).AsBool();

    internal static KitVoice Adopt(GodotObject native) => new(native);
}
