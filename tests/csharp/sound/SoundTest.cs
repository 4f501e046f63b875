using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class SoundTest : TestCase
{
    protected override void AfterEach() => Sounds.StopAll();

    public async Task TestVoiceTellsHowItEnded()
    {
        Check(await Sounds.Play(Tone(loops: false)).WaitAsync());
        KitVoice voice = Sounds.Play(Tone());
        bool? completed = null;
        voice.Finished += value => completed = value;
        voice.FadeOut(0);
        Check(!await voice.WaitAsync() && !voice.IsPlaying);
        await Frames(2);
        CheckEq(completed, false);
    }

    public void TestVoiceHasItsSettings()
    {
        AudioStream tone = Tone();
        KitVoice voice = Sounds.PlayAt(tone, new Vector2(3, 4), volumeDb: -6, pitchScale: 2);
        CheckEq((voice.Stream, voice.Position.AsVector2(), voice.PitchScale), (tone, new Vector2(3, 4), 2));
        CheckNear(voice.VolumeDb, -6, 0.01);
        (voice.Position, voice.PitchScale) = (Vector2.One, 0.5f);
        voice.FadeTo(-12, 0);
        CheckEq((voice.Position.AsVector2(), voice.PitchScale), (Vector2.One, 0.5f));
        CheckNear(voice.VolumeDb, -12, 0.01);
        CheckEq(Sounds.PlayAt(tone, Vector3.Up).Position.AsVector3(), Vector3.Up);
        Sounds.Stop(tone);
        Check(!Sounds.IsPlaying(tone));
    }

    public async Task TestSoundFollowsANodeOrAnEntity()
    {
        var (node, entity) = (Add(new Node2D()), KitWorld2D.Create(this).Spawn([], Vector2.One));
        KitVoice onNode = Sounds.PlayOn(Tone(), node, priority: 3), onEntity = Sounds.PlayOn(Tone(), entity);
        node.Position = new Vector2(3, 4);
        await Frames(2);
        CheckEq((onNode.Position.AsVector2(), onEntity.Position.AsVector2(), onNode.Priority), (node.Position, Vector2.One, 3));
        Check(onNode.StreamPlayback is not null);
    }

    public void TestLocalInstanceKeepsItsLimits()
    {
        var (sounds, tone) = (KitSounds.Create(this), Tone());
        (sounds.MaxVoices, sounds.MaxVoicesPerStream, sounds.DefaultBus, sounds.MusicBus, sounds.MaxDistance2D, sounds.UnitSize3D) = (9, 3, "A", "B", 50, 2);
        CheckEq((sounds.MaxVoices, sounds.MaxVoicesPerStream, $"{sounds.DefaultBus}{sounds.MusicBus}", sounds.MaxDistance2D, sounds.UnitSize3D), (9, 3, "AB", 50, 2));
        sounds.Register(tone, "Master", maxVoices: 1);
        KitVoice first = sounds.Play(tone);
        sounds.Play(tone);
        CheckEq((first.IsPlaying, sounds.VoiceCount, Sounds.VoiceCount), (false, 1, 0));
        sounds.Unregister(tone);
        sounds.Play(tone);
        CheckEq(sounds.VoiceCount, 2);
    }

    public void TestMusicAndBuses()
    {
        Check(Sounds.PlayMusic(Tone(), 0) == Sounds.Music);
        Sounds.StopMusic(0);
        CheckEq(Sounds.Music, null);
        Sounds.SetBusVolumeLinear("Master", 0.5f);
        CheckNear(Sounds.GetBusVolumeDb("Master"), -6.02, 0.01);
        Sounds.SetBusVolumeDb("Master", 0);
        Sounds.SetBusMute("Master", true);
        CheckEq((Sounds.GetBusVolumeLinear("Master"), Sounds.IsBusMute("Master")), (1, true));
    }

    public void TestMistakesAreNamed()
    {
        CheckThrows<KitException>(() => Sounds.Play(null!), "Play: the stream is null");
        CheckThrows<KitException>(() => Sounds.Play(Tone(), pitchScale: float.NaN), "refused");
        CheckError("Sounds.play");
    }

    private static AudioStreamWav Tone(bool loops = true) => new()
    {
        Data = new byte[441],
        LoopMode = loops ? AudioStreamWav.LoopModeEnum.Forward : AudioStreamWav.LoopModeEnum.Disabled,
        LoopEnd = 440,
    };
}
