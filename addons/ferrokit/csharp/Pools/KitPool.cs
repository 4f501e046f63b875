#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>What a pool does when <see cref="KitPool.MaxSize"/> nodes are active and another is wanted.</summary>
public enum PoolOverflow
{
    /// <summary>Makes another node, and frees the surplus as it comes back.</summary>
    Grow,

    /// <summary>Releases the node that has been active the longest.</summary>
    RecycleOldest,

    /// <summary>Gives nothing. Use <see cref="KitPool.TryAcquire"/>.</summary>
    Refuse,
}

/// <summary>Whether a reused node gets back its state after <c>_Ready</c>.</summary>
public enum PoolResetMode
{
    /// <summary>Every node of the scene gets back its properties, fields, connections and groups, with the objects that are its own.</summary>
    Default = 0,

    /// <summary>Nothing: a node comes back as it was released.</summary>
    None = 2,
}

/// <summary>Keeps instances of one scene for reuse.</summary>
public sealed class KitPool : KitNode
{
    private KitPool(GodotObject native) : base(native) { }

    /// <summary>Raised when a node has been handed out, after its <see cref="IPoolable.OnPoolAcquire"/>.</summary>
    public event Action<Node> Acquired
    {
        add => Subscribe(EngineCalls.Name("acquired"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("acquired"), value);
    }

    /// <summary>Raised when a node has become idle.</summary>
    public event Action<Node> Released
    {
        add => Subscribe(EngineCalls.Name("released"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("released"), value);
    }

    /// <summary>The scene to make instances of. Changing it frees the idle nodes.</summary>
    public PackedScene? Scene { get => Live().Read("scene").Take<PackedScene>(); set => Live().Write("scene", value!); }

    /// <summary>The parent of the acquired nodes. Null means the current scene.</summary>
    public Node? Container { get => Live().Read("container").Take<Node>(); set => Live().Write("container", value!); }

    /// <summary>How many nodes are made ahead of their use.</summary>
    public int InitialSize { get => Live().Read("initial_size").Take<int>(); set => Live().Write("initial_size", value); }

    /// <summary>How many nodes can be active before <see cref="Overflow"/> applies. 0 means no limit.</summary>
    public int MaxSize { get => Live().Read("max_size").Take<int>(); set => Live().Write("max_size", value); }

    /// <summary>What happens at <see cref="MaxSize"/>.</summary>
    public PoolOverflow Overflow { get => (PoolOverflow)Live().Read("overflow").AsInt32(); set => Live().Write("overflow", (int)value); }

    /// <summary>Whether a reused node is reset. Changing it replaces the nodes that were made before.</summary>
    public PoolResetMode ResetMode { get => (PoolResetMode)Live().Read("reset_mode").AsInt32(); set => Live().Write("reset_mode", (int)value); }

    /// <summary>Whether idle nodes leave the tree. That is slower, but they then outlive their container.</summary>
    public bool DetachIdle { get => Live().Read("detach_idle").Take<bool>(); set => Live().Write("detach_idle", value); }

    /// <summary>How many milliseconds of each frame the pool may spend on making nodes ahead of their use.</summary>
    public double PrewarmBudgetMsec { get => Live().Read("prewarm_budget_msec").Take<double>(); set => Live().Write("prewarm_budget_msec", value); }

    /// <summary>How many nodes are in use.</summary>
    public int ActiveCount => Live().Invoke("active_count").AsInt32();

    /// <summary>How many nodes wait for their next use.</summary>
    public int IdleCount => Live().Invoke("idle_count").AsInt32();

    /// <summary>Makes a pool for <paramref name="scene"/> as a child of <paramref name="parent"/>.</summary>
    public static KitPool Create(Node parent, PackedScene scene) => new(NewChild<KitPool>(parent)) { Scene = scene };

    /// <summary>Wraps a pool that is in a scene.</summary>
    public static KitPool From(Node node) => Cast(node, Adopt);

    /// <summary>Gives an idle node, or a new one, in the tree under <see cref="Container"/>.</summary>
    /// <exception cref="KitException">The pool refuses, or the scene's root is no <typeparamref name="T"/>.</exception>
    public T Acquire<T>() where T : class => Required(Typed<T>(Live().Invoke("acquire"), Native));

    /// <summary>Like <see cref="Acquire"/>, but gives false if the pool is full and set to refuse.</summary>
    public bool TryAcquire<T>([NotNullWhen(true)] out T? node) where T : class =>
        (node = Typed<T>(Live().Invoke("acquire"), Native)) is not null;

    /// <summary>Like <see cref="Acquire"/>, but sets the properties before <see cref="IPoolable.OnPoolAcquire"/> runs.</summary>
    public T AcquireWith<T>(Dictionary properties) where T : class => Required(Typed<T>(Live().Invoke("acquire_with", properties), Native));

    /// <summary>Like <see cref="Acquire"/>, but calls <paramref name="setUp"/> on the node before <see cref="IPoolable.OnPoolAcquire"/> runs.</summary>
    /// <remarks>
    /// If <paramref name="setUp"/> throws, the node goes back to the pool and the exception reaches the caller.
    /// Leave <paramref name="argument"/> out. It is also what makes <c>AcquireWith(new() { … })</c> mean a dictionary.
    /// </remarks>
    public T AcquireWith<T>(Action<T> setUp, [CallerArgumentExpression(nameof(setUp))] string? argument = null) where T : class
    {
        ArgumentNullException.ThrowIfNull(setUp, argument);
        ExceptionDispatchInfo? failure = null;
        var call = Callable.From((Node node) =>
        {
            try
            {
                if (node is T typed)
                {
                    setUp(typed);
                }
            }
            catch (Exception exception)
            {
                failure = ExceptionDispatchInfo.Capture(exception);
            }
        });
        T? acquired = Typed<T>(Live().Invoke("_acquire_and_call", call), Native);
        if (failure is not null && acquired is Node unwanted)
        {
            Release(unwanted);
        }
        failure?.Throw();
        return Required(acquired);
    }

    /// <summary>Takes back a node of this pool, in place of <c>QueueFree</c>. Safe inside physics callbacks.</summary>
    public void Release(Node node) => Live().Invoke("release", Existing(node));

    /// <summary>Releases the node after that much of its own processing time, unless it is released earlier.</summary>
    public void ReleaseAfter(Node node, double seconds) => Live().Invoke("release_after", Existing(node), seconds);

    /// <summary>Releases every active node.</summary>
    public void ReleaseAll() => Live().Invoke("release_all");

    /// <summary>Makes nodes, a few in each frame, until the pool has <paramref name="count"/>.</summary>
    public KitPrewarmTask Prewarm(int count) => Made(Live().Invoke("prewarm", count), native => new KitPrewarmTask(native));

    internal static KitPool Adopt(GodotObject native) => new(native);

    /// <summary>Casts an acquired node. One of another type goes back to <paramref name="lender"/>.</summary>
    internal static T? Typed<T>(Variant acquired, GodotObject lender) where T : class
    {
        GodotObject? node = acquired.Take<GodotObject>();
        if (node is null or T)
        {
            return node as T;
        }
        string actual = node.GetType().Name;
        lender.Invoke("release", node);
        throw new KitException("Acquire", $"the scene's root is a {actual}, not a {typeof(T).Name}", "Ask for the root's own type");
    }

    internal static T Required<T>(T? node) where T : class => node ?? throw new KitException("Acquire",
        "the pool gave no node", "Use TryAcquire on a pool that is set to refuse, or see the error before this one");
}
