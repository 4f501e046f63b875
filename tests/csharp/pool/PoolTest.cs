using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class PoolTest : TestCase
{
    private PackedScene _scene = null!;
    private KitPool _pool = null!;

    protected override void BeforeEach() => _pool = Pools.Register(_scene = Shell.NewScene(), this, initialSize: 1);

    protected override void AfterEach() => Pools.UnregisterAll();

    public async Task TestReusedNodeGetsItsHooksAndItsFieldsBack()
    {
        Shell first = _scene.AcquireWith<Shell>(new() { [Shell.PropertyName.Damage] = 5 });
        first.Position = Vector2.One;
        first.Hits.Add(first.Bounce());
        first.VisibilityChanged += () => first.Calls.Add(first.Visible ? "stale handler" : "");
        first.ReleaseToPool();
        Check(!Pools.IsActive(first));
        await Frames(2);
        Shell second = _scene.Acquire<Shell>();
        Check(second == first && Pools.IsActive(second) && second.GetParent() == this);
        CheckEq((second.Position, second.Damage, second.Hits.Count, second.Bounce()), (Vector2.Zero, 1, 0, 1));
        CheckEq(second.Calls.FindAll(call => call != ""), ["ready", "acquire 5", "release", "acquire 1"]);
    }

    public async Task TestFieldsThatTheEngineCannotSeeAreResetToo()
    {
        _scene.Acquire<Shell>();
        Shell shell = _scene.Acquire<Shell>();
        for (int use = 0; use < 2; use++)
        {
            shell.Burst += () => Check(false, "a handler of the last use ran");
            (shell.Cells[0], shell.Marks["a"], shell.Target) = (shell.Ammo.Pop(), 1, new Node());
            shell.Target.Free();
            shell.Shared.Add(use);
            shell.ReleaseToPool();
            await Frames(2);
            Check(_scene.Acquire<Shell>() == shell);
            shell.EmitSignal(Shell.SignalName.Burst);
            CheckEq((shell.Cells[0], shell.Marks.Count, shell.Target, shell.Shared), (0, 0, null, Shell.Inventory));
            CheckEq(shell.Ammo.ToArray(), [2, 1]);
            CheckEq(shell.Marks.Comparer, System.StringComparer.OrdinalIgnoreCase);
        }
        CheckEq(Shell.Inventory, [0, 1]);
    }

    public async Task TestReleaseEndsTheNodesCoroutines()
    {
        Shell shell = _scene.Acquire<Shell>();
        CancellationToken token = shell.StartCoroutine(async co => await co.Seconds(9)).Token;
        shell.ReleaseToPoolAfter(0.1);
        await Frames(3);
        Check(!token.IsCancellationRequested);
        await Frames(6);
        Check(token.IsCancellationRequested);
    }

    public void TestFullPoolRefusesOrRecycles()
    {
        (_pool.MaxSize, _pool.Overflow) = (1, PoolOverflow.Refuse);
        Check(_scene.TryAcquire(out Shell? only));
        Check(!_pool.TryAcquire(out Shell? _));
        CheckThrows<KitException>(() => _scene.Acquire<Shell>(), "TryAcquire");
        _pool.Overflow = PoolOverflow.RecycleOldest;
        _pool.Acquire<IPoolable>();
        Check(only!.Calls.Contains("release"));
    }

    public async Task TestEventsFireUntilTheyAreRemoved()
    {
        var heard = new List<Node>();
        _pool.Acquired += heard.Add;
        _scene.GetPool().Released += heard.Add;
        Shell shell = _pool.Acquire<Shell>();
        _pool.Release(shell);
        await Frames(2);
        _scene.GetPool().Acquired -= heard.Add;
        _pool.Acquire<Shell>();
        CheckEq(heard, [shell, shell]);
    }

    public void TestHandlerOfAFreedNodeIsDropped()
    {
        var listener = new Node();
        _pool.Acquired += listener.RemoveChild;
        listener.Free();
        _pool.Acquired += node => node.Name = "Heard";
        _pool.Acquired -= listener.RemoveChild;
        CheckEq(_pool.Acquire<Shell>().Name.ToString(), "Heard");
    }

    public async Task TestLocalPoolPrewarms()
    {
        var pool = KitPool.Create(this, _scene);
        (pool.InitialSize, pool.Container, pool.DetachIdle, pool.ResetMode, pool.PrewarmBudgetMsec) = (0, this, true, PoolResetMode.None, 5);
        CheckEq((pool.Scene, pool.InitialSize, pool.Container, pool.DetachIdle, pool.ResetMode, pool.PrewarmBudgetMsec), (_scene, 0, this, true, PoolResetMode.None, 5));
        KitPrewarmTask task = pool.Prewarm(12);
        bool announced = false;
        task.Finished += completed => announced = completed;
        Check(await task && await task && task.IsFinished && announced);
        pool.ReleaseAfter(pool.AcquireWith<Shell>([]), 9);
        CheckEq((pool.ActiveCount, pool.IdleCount), (1, 11));
        pool.ReleaseAll();
        CheckEq(pool.ActiveCount, 0);
    }

    public void TestMistakesAreNamedAndLoseNoNode()
    {
        CheckThrows<KitException>(() => _scene.Acquire<Control>(), "is a Shell, not a Control");
        CheckEq(_pool.ActiveCount, 0);
        CheckThrows<KitException>(() => Pools.Acquire<Shell>(null!), "the scene is null");
        CheckThrows<KitException>(() => OnAnotherThread(() => _scene.Acquire<Shell>()), "Acquire: called from another thread");
        Shell freed = _scene.Acquire<Shell>();
        freed.Free();
        CheckThrows<KitException>(freed.ReleaseToPool, "was freed");
        Check(!Pools.IsActive(freed));
        this.ReleaseToPool();
        CheckError("Pools.release");
    }
}
