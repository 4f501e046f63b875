using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class LoadingTest : TestCase
{
    private const string Level = "user://level.tscn";
    private const string Colors = "user://colors.tres";

    protected override void BeforeEach()
    {
        ResourceSaver.Save(Shell.NewScene(), Level);
        ResourceSaver.Save(new Gradient(), Colors);
    }

    protected override void AfterEach() => GetTree().CurrentScene?.QueueFree();

    public async Task TestAwaitedTaskGivesItsTypedResult()
    {
        KitLoadTask<PackedScene> task = Scenes.Load<PackedScene>(Level);
        var (progress, announced) = (new List<double>(), new List<PackedScene?>());
        task.ProgressChanged += progress.Add;
        task.Finished += announced.Add;
        CheckEq((task.Status, task.Result, task.Path), (LoadStatus.Loading, null, Level));
        PackedScene? scene = await task;
        CheckEq(Add(scene!.Instantiate<Shell>()).Damage, 1);
        CheckEq((task.Status, task.Result, await task, task.Progress, task.Message), (LoadStatus.Loaded, scene, scene, 1, ""));
        CheckEq(announced, [scene]);
        CheckEq(progress[^1], 1);
    }

    public async Task TestFailureGivesNullAndAMessage()
    {
        KitLoadTask<PackedScene> missing = Scenes.Load<PackedScene>("res://missing.tscn"), misfit = Scenes.Load<PackedScene>(Colors);
        CheckEq((await missing, missing.Status, await misfit, misfit.Status), (null, LoadStatus.Failed, null, LoadStatus.Failed));
        Check(missing.Message.Contains("missing.tscn"));
        CheckEq(misfit.Message, $"{Colors} is a Gradient, not a PackedScene.");
        KitLoadTask<Gradient> cancelled = Scenes.Load<Gradient>(Colors);
        cancelled.Cancel();
        CheckEq((await cancelled, cancelled.Status, cancelled.IsFinished), (null, LoadStatus.Cancelled, true));
    }

    public async Task TestLoadAllKeepsTheOrder()
    {
        Check(await Scenes.LoadAll<Resource>([Colors, Level]) is [Gradient, PackedScene]);
        CheckEq(await Scenes.LoadAll<Gradient>([Colors, Level]), null);
        CheckEq(await Scenes.LoadAll<Gradient>([]), []);
    }

    public async Task TestChangeHandsOnItsArguments()
    {
        Scenes.Arguments = new() { ["door"] = "north" };
        KitLoadTask<PackedScene> task = Scenes.ChangeTo(Level);
        Check(Scenes.ChangeTo(Level) == task);
        Check(await task is not null);
        ulong first = ((Shell)GetTree().CurrentScene).GetInstanceId();
        await Scenes.Reload();
        Check(GetTree().CurrentScene.GetInstanceId() != first);
        CheckEq(Scenes.Arguments["door"].AsString(), "north");
    }

    public async Task TestChangeGoesThroughTheReadyMadeScreen()
    {
        Check(await Scenes.ChangeThrough("res://addons/ferrokit/loading/loading_screen.tscn", Level) is not null);
        Check(GetTree().CurrentScene is Shell);
    }

    public async Task TestCutSceneRaisesItsEventsAndWaitsForTheGame()
    {
        var (screen, trace) = (KitCutScene.Create(this, "res://missing.tscn"), new List<string>());
        (screen.AutoSkip, screen.InputSkip, screen.MinimumDuration, screen.SkipInputs) = (false, true, 0.01, [new InputEventKey()]);
        CheckEq((screen.AutoSkip, screen.InputSkip, screen.MinimumDuration, screen.SkipInputs.Count), (false, true, 0.01, 1));
        screen.Failed += message => (screen.ScenePath, trace) = (Level, [$"{message.Contains("missing")}"]);
        screen.Loaded += () => trace.Add($"loaded {screen.Progress}");
        screen.Skippable += screen.Skip;
        screen.Leaving += screen.Hold;
        screen.Leaving += () => trace.Add("leaving");
        await ToSignal(screen.Node, "leaving");
        await Frames(5);
        CheckEq(trace, ["True", "loaded 1", "leaving"]);
        CheckEq(GetTree().CurrentScene, null);
        screen.Release();
        await ToSignal(GetTree(), SceneTree.SignalName.SceneChanged);
        Check(GetTree().CurrentScene is Shell);
    }
}
