#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>A world of entities with 2D physics, far faster than as many nodes.</summary>
/// <remarks>
/// Positions are relative to its node. Each step runs behaviours and systems, then physics, then the
/// collision events. Use it on the main thread.
/// </remarks>
public sealed partial class KitWorld2D : KitNode
{
    private const string Owner = nameof(KitWorld2D);

    private uint _id;

    private KitWorld2D(GodotObject native) : base(native) => Handshake.Require(Owner);

    /// <summary>Raised after a step for each pair that began to touch or overlap. Nothing is spent on collisions while nobody listens.</summary>
    public event Action<KitContact2D> CollisionStarted
    {
        add => Subscribe(EngineCalls.Name("collision_started"), value, Listener(value));
        remove => Unsubscribe(EngineCalls.Name("collision_started"), value);
    }

    /// <summary>Raised once for each started contact: when the two part, or just before one of them goes.</summary>
    public event Action<KitContact2D> CollisionEnded
    {
        add => Subscribe(EngineCalls.Name("collision_ended"), value, Listener(value));
        remove => Unsubscribe(EngineCalls.Name("collision_ended"), value);
    }

    /// <inheritdoc cref="KitNode.Node"/>
    public new Node2D Node => (Node2D)Native;

    /// <summary>What pulls on rigid bodies, in px/s².</summary>
    public Vector2 Gravity { get => Live().Read("gravity").AsVector2(); set => Live().Write("gravity", value); }

    /// <summary>How many pixels make a metre, for densities and the solver's tolerances. About the height of a character is right.</summary>
    public float PixelsPerMeter { get => Live().Read("pixels_per_meter").AsSingle(); set => Live().Write("pixels_per_meter", value); }

    /// <summary>More make tall stacks and long chains stiffer, and cost time in proportion.</summary>
    public int SolverIterations { get => Live().Read("solver_iterations").AsInt32(); set => Live().Write("solver_iterations", value); }

    /// <summary>How many threads physics uses. 0 picks a number that suits the count of awake bodies. The results are the same on any number.</summary>
    public int Threads { get => Live().Read("threads").AsInt32(); set => Live().Write("threads", value); }

    /// <summary>Whether it steps on each physics tick. Turn it off to call <see cref="Step"/> yourself.</summary>
    public bool AutoStep { get => Live().Read("auto_step").AsBool(); set => Live().Write("auto_step", value); }

    /// <summary>Draws the outlines of colliders, hit circles and joints.</summary>
    public bool DebugDraw { get => Live().Read("debug_draw").AsBool(); set => Live().Write("debug_draw", value); }

    /// <summary>How many entities there are.</summary>
    public int EntityCount => Live().Invoke("entity_count").AsInt32();

    /// <summary>How many bodies the last step simulated. The others sleep, and cost next to nothing.</summary>
    public int AwakeCount => Live().Invoke("awake_count").AsInt32();

    /// <summary>How many seconds the last step took, the game's callbacks included.</summary>
    public double StepTime => Live().Invoke("get_step_time").AsDouble();

    /// <summary>Makes a world as a child of <paramref name="parent"/>.</summary>
    public static KitWorld2D Create(Node parent) => Of(NewChild<KitWorld2D>(parent));

    /// <summary>Wraps a world that is in a scene.</summary>
    public static KitWorld2D From(Node node) => Cast(node, static native => new KitWorld2D(native));

    /// <summary>Advances the world by <paramref name="delta"/> seconds. It cannot be called from inside one of its callbacks.</summary>
    public void Step(double delta) => Live().Invoke("step", delta);

    /// <summary>Adds an entity with copies of <paramref name="components"/>, among which a <see cref="KitPrefab"/> stands for its own.</summary>
    /// <remarks>A <see cref="KitTransform2D"/> among them gives the rotation and scale, and its position is added to <paramref name="position"/>.</remarks>
    public KitEntity Spawn(ReadOnlySpan<IKitTemplate> components, Vector2 position = default)
    {
        uint world = Id();
        Span<ulong> ids = IdsOf(components, stackalloc ulong[16]);
        Table.Spawn(world, in MemoryMarshal.GetReference(ids), ids.Length, in position, out Handle entity).OrThrow(Owner);
        KeepAlive(components);
        return Entities.Get(entity);
    }

    /// <summary>Adds an entity at each of <paramref name="positions"/>, many times faster than <see cref="Spawn"/> in a loop.</summary>
    /// <returns>A query of just these entities, for setting a field of each at once.</returns>
    public KitQuery SpawnBatch(ReadOnlySpan<IKitTemplate> components, ReadOnlySpan<Vector2> positions)
    {
        uint world = Id();
        Span<ulong> ids = IdsOf(components, stackalloc ulong[16]);
        Table.SpawnBatch(world, in MemoryMarshal.GetReference(ids), ids.Length, in MemoryMarshal.GetReference(positions), positions.Length, out Cell query)
            .OrThrow(Owner);
        KeepAlive(components);
        return KitQuery.From(query.TakeObject()!);
    }

    /// <summary>Despawns every entity.</summary>
    public void Clear() => Live().Invoke("clear");

    /// <summary>The entity with this UUID, or null.</summary>
    public KitEntity? FindByUuid(Guid uuid)
    {
        Span<byte> bytes = stackalloc byte[16];
        uuid.TryWriteBytes(bytes, bigEndian: true, out _);
        Table.FindByUuid(Id(), in bytes[0], bytes.Length, out Handle entity).OrThrow(Owner);
        return Entities.Find(entity);
    }

    /// <inheritdoc cref="FindByUuid(Guid)"/>
    public KitEntity? FindByUuid(string uuid) => Guid.TryParse(uuid, out Guid parsed) ? FindByUuid(parsed) : null;

    /// <summary>The oldest entity with this name, or null.</summary>
    public KitEntity? FindByName(string name)
    {
        Table.FindByName(Id(), Cell.Of(name), out Handle entity).OrThrow(Owner);
        return Entities.Find(entity);
    }

    /// <summary>The entities that have a component of each type. The query stays up to date, so keep it.</summary>
    public KitQuery Query(params KitComponentType[] types)
    {
        uint world = Id();
        Span<ulong> keys = Array.ConvertAll(types, type => type.Key);
        Table.NewQuery(world, in MemoryMarshal.GetReference(keys), keys.Length, out Cell query).OrThrow(Owner);
        return KitQuery.From(query.TakeObject()!);
    }

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T>() where T : class => Query(typeof(T));

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T1, T2>() where T1 : class where T2 : class => Query(typeof(T1), typeof(T2));

    /// <inheritdoc cref="Query(KitComponentType[])"/>
    public KitQuery Query<T1, T2, T3>() where T1 : class where T2 : class where T3 : class => Query(typeof(T1), typeof(T2), typeof(T3));

    internal static KitWorld2D Of(GodotObject native) => Wrap(native, static native => new KitWorld2D(native));

    /// <summary>Calls a handler of a collision signal.</summary>
    internal static Callable Listener(Action<KitContact2D> handler) => Callable.From((GodotObject contact) =>
    {
        if (CanRun(handler))
        {
            handler(KitContact2D.Read(contact));
        }
    });

    private static Span<ulong> IdsOf(ReadOnlySpan<IKitTemplate> components, Span<ulong> room, [CallerMemberName] string member = "")
    {
        Span<ulong> ids = components.Length <= room.Length ? room[..components.Length] : new ulong[components.Length];
        for (int i = 0; i < ids.Length; i++)
        {
            ids[i] = ComponentObjects.TemplateOf(components[i], Owner, member).GetInstanceId();
        }
        return ids;
    }

    /// <summary>The library has only their instance ids.</summary>
    private static void KeepAlive(ReadOnlySpan<IKitTemplate> components)
    {
        foreach (IKitTemplate component in components)
        {
            GC.KeepAlive(component);
        }
    }

    /// <summary>What the table knows it by.</summary>
    private uint Id([CallerMemberName] string member = "")
    {
        GodotObject native = Live(member);
        if (_id == 0)
        {
            Table.OpenWorld(native.GetInstanceId(), out _id).OrThrow(Owner, member);
        }
        return _id;
    }
}
