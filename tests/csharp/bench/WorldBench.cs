using Ferrokit.Interop;
using Godot;

namespace Ferrokit.Tests;

public partial class WorldBench : Benchmark
{
    private const int Calls = 1_000_000;

    /// <summary>A million times `Position += d` on a proxy, against the same two calls made on the table itself.</summary>
    public void BenchProxyGetAndSet()
    {
        KitTransform2D transform = KitWorld2D.Create(this).Spawn([]).Transform;
        Handle handle = transform.Handle;
        void ThroughProxy()
        {
            for (int i = 0; i < Calls; i++)
            {
                transform.Position += Vector2.One;
            }
        }
        void Bare()
        {
            for (int i = 0; i < Calls; i++)
            {
                Table.GetField(in handle, 0, out Cell value);
                Table.SetField(in handle, 0, Cell.Of(value.AsVector() + Vector2.One));
            }
        }
        ReportFigure("a million C# proxy gets and sets allocate", AllocatedBy(ThroughProxy), "bytes");
        double nanoseconds = 1e6 / Calls;
        double ours = double.MaxValue, bare = double.MaxValue;
        for (int turn = 0; turn < 9; turn++)
        {
            ours = System.Math.Min(ours, MedianMs(ThroughProxy, 1));
            bare = System.Math.Min(bare, MedianMs(Bare, 1));
        }
        ReportCost("a C# proxy get and set, against two bare calls through the table", ours * nanoseconds, bare * nanoseconds, 1.5, "ns");
    }

    /// <summary>The positions of 100,000 entities into a span and back, against the same copies from and to a C# array of transforms.</summary>
    public void BenchBulkAccess()
    {
        var (positions, transforms) = (new Vector2[100_000], new Transform2D[100_000]);
        KitQuery query = KitWorld2D.Create(this).SpawnBatch([], positions);
        void Ours()
        {
            query.Read(KitTransform2D.Fields.Position, positions);
            query.Write(KitTransform2D.Fields.Position, positions);
        }
        void OverArray()
        {
            for (int i = 0; i < positions.Length; i++)
            {
                positions[i] = transforms[i].Origin;
            }
            for (int i = 0; i < positions.Length; i++)
            {
                transforms[i].Origin = positions[i];
            }
        }
        var (ours, baseline) = BestOf(Ours, OverArray);
        ReportCost("reading and writing 100,000 positions from C#, against copies from and to an array", ours, baseline, 2.4);
        ReportFigure("reading and writing 100,000 positions from C# allocates", AllocatedBy(Ours), "bytes");
        ReportFigure("reading 100,000 positions from C#", Best(() => query.Read(KitTransform2D.Fields.Position, positions)));
    }

    /// <summary>One step of a world in which each of 10,000 behaviours moves its entity.</summary>
    public void BenchBehaviours()
    {
        var world = KitWorld2D.Create(this);
        world.SpawnBatch([new Walker()], new Vector2[10_000]);
        ReportFigure("a step with 10,000 C# behaviours", MedianMs(() => world.Step(1.0 / 60), 21));
    }

    private partial class Walker : KitBehaviour
    {
        public override void OnUpdate(double delta) => Transform.Position += Vector2.Right;
    }
}
