using System;
using Godot;

namespace Ferrokit.Tests;

public partial class StructBench : Benchmark
{
    private const int Rows = 100_000;

    /// <summary>Adds to one field of 100,000 structs, against the same loop over a C# array of them.</summary>
    public void BenchForEach()
    {
        var world = KitWorld2D.Create(this);
        world.SpawnBatch([KitData.Of(new Energy()), KitData.Of(new Elite()), new KitMotion2D()], new Vector2[Rows]);
        var array = new Energy[Rows];
        void Ours() => world.Query<Energy, KitMotion2D>().ForEach((ref Energy energy) => energy.Points += 1);
        void OverArray()
        {
            foreach (ref Energy energy in array.AsSpan())
            {
                energy.Points += 1;
            }
        }
        var (ours, baseline) = BestOf(Ours, OverArray);
        ReportCost("C# ForEach over 100,000 structs, against a loop over an array", ours, baseline, 3);
        ReportFigure("C# ForEach over 100,000 structs allocates", AllocatedBy(Ours), "bytes");
        (ours, baseline) = BestOf(() => world.Query<Energy>().ForEach((ref Energy energy) => energy.RegenerationRate += 1), OverArray);
        ReportCost("a second C# ForEach over the same struct, with another lambda", ours, baseline, 3);
        ReportFigure("C# ForEach over 100,000 pairs of structs", Best(() => world.Query<Energy>().ForEach((ref Energy energy, ref Elite _) => energy.Points += 1)));
        ReportFigure("C# ForEach over 100,000 structs with their entities", Best(() => world.Query<Energy>().ForEach((KitEntity _, ref Energy energy) => energy.Points += 1)));
    }

    /// <summary>Spawns 100,000 entities into a new world with a struct, against the same without it.</summary>
    public void BenchSpawn()
    {
        var (positions, template) = (new Vector2[Rows], KitData.Of(new Energy()));
        double Spawn(params IKitTemplate[] components)
        {
            var world = KitWorld2D.Create(this);
            double time = MedianMs(() => world.SpawnBatch(components, positions), 1);
            world.Node.Free();
            return time;
        }
        double ours = double.MaxValue, bare = double.MaxValue;
        for (int turn = 0; turn < 15; turn++)
        {
            (ours, bare) = (Math.Min(ours, Spawn(template)), Math.Min(bare, Spawn()));
        }
        ReportCost("spawning 100,000 entities with a C# struct, against none", ours, bare, 2);

        var full = KitWorld2D.Create(this);
        full.SpawnBatch([template], positions);
        ReportFigure("the checksum of 100,000 entities with a C# struct", MedianMs(() => full.Checksum()));
    }
}
