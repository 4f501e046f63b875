#nullable enable
namespace Ferrokit;

/// <summary>A component with code. Override the callbacks that you need; the others cost nothing.</summary>
/// <remarks>An exception in a callback is printed, and the step goes on. For thousands of entities a <see cref="KitSystem"/> is faster.</remarks>
public abstract partial class KitBehaviour : KitComponent
{
    /// <inheritdoc cref="KitEntity.Transform"/>
    public KitTransform2D Transform => EntityFor().Transform;

    /// <inheritdoc cref="KitEntity.World"/>
    public KitWorld2D World => EntityFor().World;

    /// <summary>Called once it is on its entity, together with the rest of the components of a spawn. Get your proxies here.</summary>
    public virtual void OnCreate() { }

    /// <summary>Called at the start of each step, in spawn order, before systems and physics.</summary>
    public virtual void OnUpdate(double delta) { }

    /// <summary>Called once when it is removed, its entity is despawned or its world is freed. Components can still be read.</summary>
    public virtual void OnDestroy() { }

    /// <summary>Called when its entity begins to touch something. The contact is seen from this entity's side.</summary>
    public virtual void OnCollisionStarted(KitContact2D contact) { }

    /// <summary>Called when such a contact is over, also when one of the two is being despawned.</summary>
    public virtual void OnCollisionEnded(KitContact2D contact) { }

    /// <summary>Called in place of <see cref="OnCreate"/> when a restore has made this object anew, as it does for a player who joins.</summary>
    /// <remarks>Its fields are back by then, except for those that held nodes or delegates. Get those again here, and leave the world as it is.</remarks>
    public virtual void OnSnapshotRestored() { }

    /// <inheritdoc cref="KitEntity.GetComponent{T}"/>
    public T? GetComponent<T>() where T : class => EntityFor().GetComponent<T>();

    /// <inheritdoc cref="KitEntity.GetRequiredComponent{T}"/>
    public T GetRequiredComponent<T>() where T : class => EntityFor().GetRequiredComponent<T>();

    /// <inheritdoc cref="KitEntity.GetComponents{T}"/>
    public T[] GetComponents<T>() where T : class => EntityFor().GetComponents<T>();

    /// <inheritdoc cref="KitEntity.HasComponent{T}"/>
    public bool HasComponent<T>() where T : class => EntityFor().HasComponent<T>();

    /// <inheritdoc cref="KitEntity.AddComponent{T}(T)"/>
    public T AddComponent<T>(T template) where T : class, IKitComponent => EntityFor().AddComponent(template);

    /// <inheritdoc cref="KitEntity.AddComponent{T}()"/>
    public T AddComponent<T>() where T : class, IKitComponent, new() => EntityFor().AddComponent<T>();

    /// <inheritdoc cref="KitEntity.RemoveComponent{T}"/>
    public bool RemoveComponent<T>() where T : class => EntityFor().RemoveComponent<T>();

    /// <inheritdoc cref="KitEntity.RemoveComponent(IKitComponent)"/>
    public void RemoveComponent(IKitComponent component) => EntityFor().RemoveComponent(component);
}
