#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>
/// Plays sounds and music with no player nodes to set up. One in a scene has its own limits, and ends
/// its sounds when it is freed. <see cref="Sounds"/> is the one that lasts for the whole game.
/// </summary>
public sealed class KitSounds : KitNode
{
    internal KitSounds(GodotObject native) : base(native) { }

    /// <summary>
    /// How many sounds can play at once, music aside. One more cuts off the sound that is missed least: one out of
    /// earshot before one that is heard, then one that would end anyway before one that loops, and then the oldest.
    /// </summary>
    public int MaxVoices { get => Live().Read("max_voices").Take<int>(); set => Live().Write("max_voices", value); }

    /// <summary>How many times one stream can play at once, unless it was registered with its own limit.</summary>
    public int MaxVoicesPerStream { get => Live().Read("max_voices_per_stream").Take<int>(); set => Live().Write("max_voices_per_stream", value); }

    /// <summary>The bus of sounds that are not registered. Master is used while there is no such bus.</summary>
    public StringName DefaultBus { get => Live().Read("default_bus").Take<StringName>(); set => Live().Write("default_bus", value); }

    /// <summary>The bus of music that is not registered. Master is used while there is no such bus.</summary>
    public StringName MusicBus { get => Live().Read("music_bus").Take<StringName>(); set => Live().Write("music_bus", value); }

    /// <summary>The <see cref="AudioStreamPlayer2D.MaxDistance"/> of the 2D sounds that start from now on.</summary>
    public float MaxDistance2D { get => Live().Read("max_distance_2d").Take<float>(); set => Live().Write("max_distance_2d", value); }

    /// <summary>The <see cref="AudioStreamPlayer3D.UnitSize"/> of the 3D sounds that start from now on.</summary>
    public float UnitSize3D { get => Live().Read("unit_size_3d").Take<float>(); set => Live().Write("unit_size_3d", value); }

    /// <summary>How many sounds are playing, music aside.</summary>
    public int VoiceCount => Live().Invoke("voice_count").AsInt32();

    /// <summary>The voice of the present music, or null if there is none or it is fading out.</summary>
    public KitVoice? Music => Wrap(Live().Invoke("get_music").Take<GodotObject>(), KitVoice.Adopt);

    /// <summary>Makes one as a child of <paramref name="parent"/>.</summary>
    public static KitSounds Create(Node parent) => new(NewChild<KitSounds>(parent));

    /// <summary>Wraps one that is in a scene.</summary>
    public static KitSounds From(Node node) => Cast(node, native => new KitSounds(native));

    /// <summary>Sends a stream to a bus from now on, with a voice limit of its own if that is above 0.</summary>
    public void Register(AudioStream stream, StringName bus, int maxVoices = 0) => Live().Invoke("register", Existing(stream), bus, maxVoices);

    /// <summary>Undoes <c>Register</c>, and lets go of the stream.</summary>
    public void Unregister(AudioStream stream) => Live().Invoke("unregister", Existing(stream));

    /// <summary>Plays a stream from no place in particular.</summary>
    public KitVoice Play(AudioStream stream, float volumeDb = 0, float pitchScale = 1) =>
        Made(Live().Invoke("play", Existing(stream), volumeDb, pitchScale), KitVoice.Adopt);

    /// <summary>Plays a stream at a global position in 2D.</summary>
    public KitVoice PlayAt(AudioStream stream, Vector2 position, float volumeDb = 0, float pitchScale = 1) =>
        Made(Live().Invoke("play_at", Existing(stream), position, volumeDb, pitchScale), KitVoice.Adopt);

    /// <summary>Plays a stream at a global position in 3D.</summary>
    public KitVoice PlayAt(AudioStream stream, Vector3 position, float volumeDb = 0, float pitchScale = 1) =>
        Made(Live().Invoke("play_at", Existing(stream), position, volumeDb, pitchScale), KitVoice.Adopt);

    /// <summary>Ends every playing of a stream, also as music.</summary>
    public void Stop(AudioStream stream) => Live().Invoke("stop", Existing(stream));

    /// <summary>Ends every sound but the music.</summary>
    public void StopAll() => Live().Invoke("stop_all");

    /// <summary>Whether a stream is playing, as a sound or as music.</summary>
    public bool IsPlaying(AudioStream stream) => Live().Invoke("is_playing", Existing(stream)).AsBool();

    /// <summary>Crossfades to a stream. If that is the present music it plays on, and if it is fading out it fades back in.</summary>
    public KitVoice PlayMusic(AudioStream stream, double fadeSeconds = 1) =>
        Made(Live().Invoke("play_music", Existing(stream), fadeSeconds), KitVoice.Adopt);

    /// <summary>Fades the music out, and ends it.</summary>
    public void StopMusic(double fadeSeconds = 1) => Live().Invoke("stop_music", fadeSeconds);

    /// <summary>Sets the volume of a bus as a factor, as a slider gives it: 0 is silent, 1 unchanged.</summary>
    public void SetBusVolumeLinear(StringName bus, float volume) => Live().Invoke("set_bus_volume_linear", bus, volume);

    /// <summary>The volume of a bus as a factor.</summary>
    public float GetBusVolumeLinear(StringName bus) => Live().Invoke("get_bus_volume_linear", bus).AsSingle();

    /// <summary>Sets the volume of a bus in decibels.</summary>
    public void SetBusVolumeDb(StringName bus, float volumeDb) => Live().Invoke("set_bus_volume_db", bus, volumeDb);

    /// <summary>The volume of a bus in decibels.</summary>
    public float GetBusVolumeDb(StringName bus) => Live().Invoke("get_bus_volume_db", bus).AsSingle();

    /// <summary>Mutes or unmutes a bus. It keeps its volume.</summary>
    public void SetBusMute(StringName bus, bool mute) => Live().Invoke("set_bus_mute", bus, mute);

    /// <summary>Whether a bus is muted.</summary>
    public bool IsBusMute(StringName bus) => Live().Invoke("is_bus_mute", bus).AsBool();
}
