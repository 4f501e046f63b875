#nullable enable
using System;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit;

using Interop;

public sealed partial class KitEntity
{
    /// <summary>Why it is going or gone, such as to drop loot in <see cref="KitBehaviour.OnDestroy"/> only after a death.</summary>
    /// <remarks>Read it in a callback of the despawn. Later, the world may no longer know, and answers with a death.</remarks>
    public DespawnReason DespawnReason => Native.Read("despawn_reason").Take<DespawnReason>();

    /// <summary>Calls <paramref name="method"/> at the end of the step in which <paramref name="seconds"/> have passed, and gives the timer's id.</summary>
    /// <param name="seconds">The time in the world's steps, which waits while the entity is disabled.</param>
    /// <param name="method">A method of one of the entity's components, and no lambda: snapshots and saves hold its name.</param>
    public long After(double seconds, Action method) => StartTimer(seconds, method, repeats: false);

    /// <summary>Like <see cref="After"/>, again and again until <see cref="CancelTimer"/>. It calls <paramref name="method"/> at most once in a step.</summary>
    public long Every(double seconds, Action method) => StartTimer(seconds, method, repeats: true);

    /// <summary>Ends a timer of this entity, and tells whether it was still waiting. It is no mistake to cancel one that has ended.</summary>
    public bool CancelTimer(long id)
    {
        Table.CancelTimer(in Handle, (ulong)id, out uint wasWaiting).OrThrow(Owner);
        return wasWaiting != 0;
    }

    /// <summary>The seconds until a timer of this entity next calls its method. 0 for one that has ended.</summary>
    public double GetTimerTimeLeft(long id)
    {
        Table.TimerTimeLeft(in Handle, (ulong)id, out double seconds).OrThrow(Owner);
        return seconds;
    }

    /// <summary>Like <see cref="AddComponent{T}(T)"/>, and removes the component again after <paramref name="seconds"/>.</summary>
    /// <remarks>If the entity has one of that type from an earlier call, that one keeps its values, gets the new time and is returned.</remarks>
    public T AddComponentFor<T>(T template, double seconds) where T : class, IKitComponent
    {
        Resource native = ComponentObjects.TemplateOf(template, Owner);
        Table.AddComponentFor(in Handle, native.GetInstanceId(), seconds, out Cell added).OrThrow(Owner);
        GC.KeepAlive(native);
        return Added(template, added);
    }

    /// <summary>Like <see cref="AddComponentFor{T}"/>, for the struct in <paramref name="template"/>.</summary>
    public void AddComponentFor(KitData template, double seconds) => AddComponentFor<IKitComponent>(template, seconds);

    private long StartTimer(double seconds, Action method, bool repeats, [CallerMemberName] string member = "")
    {
        // The compiler gives a lambda a name that starts with "<".
        if (method?.Target is not KitComponent component || method.Method.Name.StartsWith('<') || method.GetInvocationList().Length > 1)
        {
            throw new KitException($"{Owner}.{member}", "`method` is a lambda, or no method of a component",
                "Pass a method of one of the entity's components, and keep its arguments in fields");
        }
        Table.StartTimer(in Handle, component.GetInstanceId(), Cell.Of(method.Method.Name), seconds, repeats ? 1u : 0u, out ulong id).OrThrow(Owner, member);
        return (long)id;
    }
}
