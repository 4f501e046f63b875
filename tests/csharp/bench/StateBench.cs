using Godot;

namespace Ferrokit.Tests;

public partial class StateBench : Benchmark
{
    /// <summary>Two members each, which the engine reaches in one class and only C# in the other.</summary>
    public void BenchStateOfComponents()
    {
        foreach (var (kind, template) in new (string, KitComponent)[] { ("exported", new Exported()), ("private", new Private()) })
        {
            var world = KitWorld2D.Create(this);
            world.SpawnBatch([template], new Vector2[10_000]);
            ReportFigure($"checksum of 10,000 C# components with {kind} members", MedianMs(() => world.Checksum(), 5));
            ReportFigure($"snapshot plus restore of 10,000 C# components with {kind} members", MedianMs(() =>
            {
                using KitSnapshot snapshot = world.Snapshot();
                world.Restore(snapshot);
            }, 5));
        }
    }

    private partial class Exported : KitComponent
    {
        [Export] public int Points { get; set; } = 3;

        [Export] public float Speed { get; set; } = 0.5f;
    }

    private partial class Private : KitComponent
    {
        public int Points { get; set; } = 3;

        public float Speed { get; set; } = 0.5f;
    }
}
