using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class ChurnBench : Benchmark
{
    private const int PerFrame = 200;

    /// <summary>
    /// The process's memory after a million uses of the C# classes, less that after 250,000: coroutines that
    /// return and that are stopped, handlers, pooled nodes and a save in each frame. Nothing forces a collection.
    /// </summary>
    public async Task BenchMemoryOverAMillionUses()
    {
        var scene = new PackedScene();
        var original = new Node2D();
        scene.Pack(original);
        original.Free();
        var (saves, never) = (new KitSaveSubsystem { Directory = "user://churn" }, new TaskCompletionSource().Task);
        long warm = 0;
        for (int uses = 0; uses < 1_000_000; uses += PerFrame)
        {
            warm = uses == 250_000 ? System.Environment.WorkingSet : warm;
            for (int use = 0; use < PerFrame; use += 4)
            {
                KitCoroutine returning = this.StartCoroutine(async co => await co.NextFrame());
                returning.Finished += () => _ = returning.IsRunning;
                this.StartCoroutine(Yielding(never)).Stop();
                _ = this.StartCoroutine(Yielding(null)).WaitAsync();
                scene.Acquire<Node2D>().ReleaseToPool();
            }
            if (uses % (PerFrame * 10) == 0)
            {
                Check((await saves.SaveAsync("slot", Units(10))).Ok && saves.Load<List<Unit>>("slot").Ok);
            }
            await Frames();
        }
        ReportFigure("Growth of memory over a million uses from C#", (System.Environment.WorkingSet - warm) / 1048576.0, "MiB");
    }

    /// <summary>Saves and loads 10,000 objects, against System.Text.Json with a file that is not flushed.</summary>
    public void BenchSavingObjects()
    {
        var (saves, units) = (new KitSaveSubsystem { Directory = "user://objects" }, Units(10_000));
        var (path, options) = (ProjectSettings.GlobalizePath("user://units.json"), new JsonSerializerOptions { IncludeFields = true });
        ReportFigure("Saving 10,000 C# objects", MedianMs(() => Check(saves.Save("slot", units).Ok)));
        ReportFigure("Loading 10,000 C# objects", MedianMs(() => Check(saves.Load<List<Unit>>("slot").Ok)));
        ReportFigure("Saving them with System.Text.Json", MedianMs(() => System.IO.File.WriteAllText(path, JsonSerializer.Serialize(units, options))));
        ReportFigure("Loading them with System.Text.Json", MedianMs(() => JsonSerializer.Deserialize<List<Unit>>(System.IO.File.ReadAllText(path), options)));
    }

    private static List<Unit> Units(int count) => [.. Enumerable.Range(0, count).Select(at => new Unit($"unit {at}", at, new(at, 0.5f), ["a", "b"]))];

    private static IEnumerator Yielding(object? value)
    {
        yield return value;
    }

    private sealed record Unit(string Name, int Health, Vector2 Position, List<string> Items);
}
