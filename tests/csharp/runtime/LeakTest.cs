using System;
using System.Collections;
using System.Linq;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class LeakTest : TestCase
{
    public async Task TestDoorThatWatchesItsSceneChangeLeavesNoLevelLoaded()
    {
        string[] levels = [.. Enumerable.Range(0, 5).Select(SaveLevel)];
        foreach (string level in levels)
        {
            var door = Add(new Node());
            Enter(door, level);
            await ToSignal(GetTree(), SceneTree.SignalName.SceneChanged);
            door.Free();
        }
        await Collect();
        CheckEq(levels[..^1].Where(ResourceLoader.HasCached).ToArray(), []);
        GetTree().UnloadCurrentScene();
    }

    public async Task TestHandlersThatUseTheirTaskDoNotKeepIt()
    {
        string level = SaveLevel(9);
        var (load, coroutine, calls) = await ListenBeforeAndAfterTheEnd(level);
        await Collect();
        CheckEq((IsInstanceIdValid(load), IsInstanceIdValid(coroutine), ResourceLoader.HasCached(level), calls), (false, false, false, 1));
    }

    public async Task TestTaskThatLastsLetsGoOfStoppedCoroutines()
    {
        var never = new TaskCompletionSource();
        ulong[] stopped = StopWhileWaitingFor(never.Task);
        await Collect();
        CheckEq(stopped.Where(IsInstanceIdValid).ToArray(), []);
        GC.KeepAlive(never);
    }

    private static string SaveLevel(int number)
    {
        string path = $"user://level_{number}.tscn";
        using var file = FileAccess.Open(path, FileAccess.ModeFlags.Write);
        file.StoreString("[gd_scene format=3]\n[node name=\"Level\" type=\"Node\"]");
        return path;
    }

    private static async void Enter(Node door, string level)
    {
        var task = Scenes.ChangeTo(level);
        task.ProgressChanged += _ => door.Name = $"{task.Progress}";
        door.StartCoroutine(co => co.WaitFor(task));
        await task;
    }

    private async Task<(ulong, ulong, int)> ListenBeforeAndAfterTheEnd(string level)
    {
        int calls = 0;
        KitLoadTask<PackedScene> load = Scenes.Load<PackedScene>(level);
        KitCoroutine coroutine = this.StartCoroutine(co => co.WaitFor(load));
        load.ProgressChanged += _ => Check(load.Progress > 0);
        load.Finished += _ => calls += load.IsFinished ? 1 : 0;
        await coroutine.WaitAsync();
        await Frames(3);
        load.Finished += _ => calls += load.IsFinished ? 1 : 0;
        coroutine.Finished += () => calls += coroutine.IsRunning ? 0 : 1;
        return (load.Native.GetInstanceId(), coroutine.Native.GetInstanceId(), calls);
    }

    private ulong[] StopWhileWaitingFor(Task task)
    {
        KitCoroutine[] waiting = [this.StartCoroutine(co => co.WaitFor(task)), this.StartCoroutine(Yielding())];
        this.StopAllCoroutines();
        return Array.ConvertAll(waiting, coroutine => coroutine.Native.GetInstanceId());

        IEnumerator Yielding()
        {
            yield return task;
        }
    }

    private async Task Collect()
    {
        for (int round = 0; round < 5; round++)
        {
            await Frames(3);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
