#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>The Sounds autoload: plays sounds and music with no player nodes to set up.</summary>
public static class Sounds
{
    private static readonly Autoload<KitSounds> Autoload = new(nameof(Sounds), nameof(KitSounds), native => new(native));

    /// <summary>The autoload itself.</summary>
    public static KitSounds Instance => Autoload.Get();

    /// <inheritdoc cref="KitSounds.MaxVoices"/>
    public static int MaxVoices { get => Instance.MaxVoices; set => Instance.MaxVoices = value; }

    /// <inheritdoc cref="KitSounds.MaxVoicesPerStream"/>
    public static int MaxVoicesPerStream { get => Instance.MaxVoicesPerStream; set => Instance.MaxVoicesPerStream = value; }

    /// <inheritdoc cref="KitSounds.DefaultBus"/>
    public static StringName DefaultBus { get => Instance.DefaultBus; set => Instance.DefaultBus = value; }

    /// <inheritdoc cref="KitSounds.MusicBus"/>
    public static StringName MusicBus { get => Instance.MusicBus; set => Instance.MusicBus = value; }

    /// <inheritdoc cref="KitSounds.MaxDistance2D"/>
    public static float MaxDistance2D { get => Instance.MaxDistance2D; set => Instance.MaxDistance2D = value; }

    /// <inheritdoc cref="KitSounds.UnitSize3D"/>
    public static float UnitSize3D { get => Instance.UnitSize3D; set => Instance.UnitSize3D = value; }

    /// <inheritdoc cref="KitSounds.VoiceCount"/>
    public static int VoiceCount => Instance.VoiceCount;

    /// <inheritdoc cref="KitSounds.Music"/>
    public static KitVoice? Music => Instance.Music;

    /// <inheritdoc cref="KitSounds.Register"/>
    public static void Register(AudioStream stream, StringName bus, int maxVoices = 0) =>
        Instance.Register(stream, bus, maxVoices);

    /// <inheritdoc cref="KitSounds.Unregister"/>
    public static void Unregister(AudioStream stream) => Instance.Unregister(stream);

    /// <inheritdoc cref="KitSounds.Play"/>
    public static KitVoice Play(AudioStream stream, float volumeDb = 0, float pitchScale = 1) =>
        Instance.Play(stream, volumeDb, pitchScale);

    /// <inheritdoc cref="KitSounds.PlayAt(AudioStream, Vector2, float, float)"/>
    public static KitVoice PlayAt(AudioStream stream, Vector2 position, float volumeDb = 0, float pitchScale = 1) =>
        Instance.PlayAt(stream, position, volumeDb, pitchScale);

    /// <inheritdoc cref="KitSounds.PlayAt(AudioStream, Vector3, float, float)"/>
    public static KitVoice PlayAt(AudioStream stream, Vector3 position, float volumeDb = 0, float pitchScale = 1) =>
        Instance.PlayAt(stream, position, volumeDb, pitchScale);

    /// <inheritdoc cref="KitSounds.Stop"/>
    public static void Stop(AudioStream stream) => Instance.Stop(stream);

    /// <inheritdoc cref="KitSounds.StopAll"/>
    public static void StopAll() => Instance.StopAll();

    /// <inheritdoc cref="KitSounds.IsPlaying"/>
    public static bool IsPlaying(AudioStream stream) => Instance.IsPlaying(stream);

    /// <inheritdoc cref="KitSounds.PlayMusic"/>
    public static KitVoice PlayMusic(AudioStream stream, double fadeSeconds = 1) => Instance.PlayMusic(stream, fadeSeconds);

    /// <inheritdoc cref="KitSounds.StopMusic"/>
    public static void StopMusic(double fadeSeconds = 1) => Instance.StopMusic(fadeSeconds);

    /// <inheritdoc cref="KitSounds.SetBusVolumeLinear"/>
    public static void SetBusVolumeLinear(StringName bus, float volume) => Instance.SetBusVolumeLinear(bus, volume);

    /// <inheritdoc cref="KitSounds.GetBusVolumeLinear"/>
    public static float GetBusVolumeLinear(StringName bus) => Instance.GetBusVolumeLinear(bus);

    /// <inheritdoc cref="KitSounds.SetBusVolumeDb"/>
    public static void SetBusVolumeDb(StringName bus, float volumeDb) => Instance.SetBusVolumeDb(bus, volumeDb);

    /// <inheritdoc cref="KitSounds.GetBusVolumeDb"/>
    public static float GetBusVolumeDb(StringName bus) => Instance.GetBusVolumeDb(bus);

    /// <inheritdoc cref="KitSounds.SetBusMute"/>
    public static void SetBusMute(StringName bus, bool mute) => Instance.SetBusMute(bus, mute);

    /// <inheritdoc cref="KitSounds.IsBusMute"/>
    public static bool IsBusMute(StringName bus) => Instance.IsBusMute(bus);
}
