#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>A thing in a <see cref="KitWorld2D"/>: a transform, and the components that were added to it.</summary>
/// <remarks>
/// It lives until it is despawned, whether or not a script holds it. After that its members throw, except
/// for <see cref="IsAlive"/>, <see cref="Uuid"/>, <see cref="Despawn"/> and the like. Two references to one entity are equal.
/// </remarks>
public sealed partial class KitEntity : IEquatable<KitEntity>
{
    private const string Owner = nameof(KitEntity);

    internal readonly Handle Handle;

    private Guid _uuid;
    private KitTransform2D? _transform;
    private List<KitNativeComponent>? _proxies;

    internal KitEntity(Handle handle, Guid uuid) => (Handle, _uuid) = (handle, uuid);

    /// <summary>What identifies it in saves and scene files. Empty if it was already gone when C# first saw it.</summary>
    public Guid Uuid => _uuid == Guid.Empty ? _uuid = Entities.UuidOf(Handle) : _uuid;

    /// <summary>A name for <see cref="KitWorld2D.FindByName"/>. It need not be unique.</summary>
    public string Name
    {
        get
        {
            Table.GetName(in Handle, out Cell name).OrThrow(Owner);
            return name.TakeText();
        }
        set => Table.SetName(in Handle, Cell.Of(value)).OrThrow(Owner);
    }

    /// <summary>
    /// Whether it is in its world. From the call of <see cref="Despawn"/> on it is not, though its
    /// components can be read until its last callbacks have run.
    /// </summary>
    public bool IsAlive
    {
        get
        {
            Table.IsAlive(in Handle, out uint alive).OrThrow(Owner);
            return alive != 0;
        }
    }

    /// <summary>The entity's position, rotation and scale.</summary>
    public KitTransform2D Transform => _transform ??= (KitTransform2D)DeclaredClasses.KitTransform2D.Create(new Origin(Handle));

    /// <summary>The world that the entity was spawned in.</summary>
    public KitWorld2D World => Entities.WorldOf(Handle, Owner);

    /// <summary>The node that placed it, if one did.</summary>
    public KitEntity2D? Node
    {
        get
        {
            Table.EntityNode(in Handle, out ulong node).OrThrow(Owner);
            return node == 0 ? null : KitEntity2D.From((Node)GodotObject.InstanceFromId(node)!);
        }
    }

    /// <summary>The engine's object, to hand to GDScript.</summary>
    public RefCounted Native
    {
        get
        {
            Table.EntityObject(in Handle, out Cell result).OrThrow(Owner);
            return (RefCounted)result.TakeObject()!;
        }
    }

    /// <summary>Gives the engine's object, so that an entity can be an argument of <c>Call</c> or <c>Set</c>.</summary>
    public static implicit operator Variant(KitEntity? entity) => entity?.Native!;

    /// <summary>Whether both are the same entity.</summary>
    public static bool operator ==(KitEntity? left, KitEntity? right) => left?.Equals(right) ?? right is null;

    /// <summary>Whether they are different entities.</summary>
    public static bool operator !=(KitEntity? left, KitEntity? right) => !(left == right);

    /// <summary>Wraps an entity from GDScript.</summary>
    public static KitEntity From(GodotObject entity)
    {
        KitObject.RequireClass(entity, Owner);
        return Of(entity);
    }

    /// <summary>The entity's first component of a type, or null.</summary>
    /// <typeparam name="T">A component's class, a base of one, or an interface that components in C# have.</typeparam>
    public T? GetComponent<T>() where T : class => Typed<T>(Find(TypeKeys.Of<T>(), 0));

    /// <summary>The entity's first component of a type that is known at run time, such as a GDScript, or null.</summary>
    public IKitComponent? GetComponent(KitComponentType type) => Resolve(Find(type.Key, 0));

    /// <summary>The entity's first component of a GDScript's class, or null.</summary>
    public KitForeignComponent? GetComponent(GDScript script) => (KitForeignComponent?)GetComponent((KitComponentType)script);

    /// <summary>Like <see cref="GetComponent{T}"/>, for a component that must be there.</summary>
    /// <exception cref="KitException">The entity has none.</exception>
    public T GetRequiredComponent<T>() where T : class => Typed<T>(Find(TypeKeys.Of<T>(), 0))
        ?? throw new KitException($"{Owner}.GetRequiredComponent", $"the entity has no {typeof(T).Name}", "Add one, or use GetComponent");

    /// <summary>All of the entity's components of a type, in the order in which they were added. <see cref="IKitComponent"/> gives every one.</summary>
    public T[] GetComponents<T>() where T : class
    {
        var components = new List<T>();
        while (Typed<T>(Find(TypeKeys.Of<T>(), (uint)components.Count)) is { } component)
        {
            components.Add(component);
        }
        return [.. components];
    }

    /// <summary>Whether the entity has a component of a type, which may be a <c>[KitData]</c> struct.</summary>
    public bool HasComponent<T>() => Find(TypeKeys.Of<T>(), 0).Handle.IsInWorld;

    /// <inheritdoc cref="HasComponent{T}"/>
    public bool HasComponent(KitComponentType type) => Find(type.Key, 0).Handle.IsInWorld;

    /// <summary>Adds a copy of <paramref name="template"/> to the entity, and gives that copy.</summary>
    /// <remarks>Inside a query's <c>ForEach</c>, the copy arrives and can be used once the loop has ended.</remarks>
    public T AddComponent<T>(T template) where T : class, IKitComponent
    {
        Resource native = ComponentObjects.TemplateOf(template, Owner);
        Table.AddComponent(in Handle, native.GetInstanceId(), out Cell added).OrThrow(Owner);
        GC.KeepAlive(native);
        return Added(template, added);
    }

    /// <summary>Adds a component with its defaults, and gives it.</summary>
    public T AddComponent<T>() where T : class, IKitComponent, new() => AddComponent(new T());

    /// <summary>Removes the entity's first component of a type, and tells whether there was one.</summary>
    public bool RemoveComponent<T>()
    {
        Table.RemoveType(in Handle, TypeKeys.Of<T>(), out uint removed).OrThrow(Owner);
        return removed != 0;
    }

    /// <summary>Removes a component that the entity has.</summary>
    public void RemoveComponent(IKitComponent component)
    {
        Handle handle = component is null ? default : ComponentObjects.HandleOf(component);
        if (!handle.Owner.Is(Handle))
        {
            throw new KitException($"{Owner}.RemoveComponent", "the component is not this entity's", "Remove it through its own entity");
        }
        Table.RemoveComponent(in handle).OrThrow(Owner);
    }

    /// <summary>
    /// Removes it from its world: its contacts end, and its behaviours get <see cref="KitBehaviour.OnDestroy"/>.
    /// Inside a collision callback, the collision reaches its other listeners first. For one that is gone already, it does nothing.
    /// </summary>
    public void Despawn() => Table.Despawn(in Handle).OrThrow(Owner);

    /// <inheritdoc/>
    public bool Equals(KitEntity? other) => other is not null && Handle.Is(other.Handle);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as KitEntity);

    /// <inheritdoc/>
    public override int GetHashCode() => Handle.Entity.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => $"{Owner} {Uuid}";

    internal static KitEntity Of(GodotObject native)
    {
        Handshake.Require($"{Owner}.From");
        Table.ReadEntity(native.GetInstanceId(), out Handle handle).OrThrow(Owner, nameof(From));
        GC.KeepAlive(native);
        return Entities.Get(handle);
    }

    /// <summary>The proxy of a collider or a mover, or null once that is gone.</summary>
    internal static KitNativeComponent? ProxyOf(in Handle component, string owner, [CallerMemberName] string member = "")
    {
        Table.Identify(in component, out Found found).OrThrow(owner, member);
        return Entities.Get(component).Resolve(found) as KitNativeComponent;
    }

    /// <summary>The engine's object, for the generated members. It throws for an entity that is gone.</summary>
    private RefCounted Live([CallerMemberName] string member = "")
    {
        Find(TypeKeys.Any, 0, member);
        return Native;
    }

    private static T Added<T>(T template, Cell added) where T : class, IKitComponent
    {
        GodotObject copy = added.TakeObject()!;
        return (T)(template is KitForeignComponent ? KitForeignComponent.From(copy) : ComponentObjects.Wrap(copy));
    }

    private Found Find(ulong key, uint index, [CallerMemberName] string member = "")
    {
        Table.FindComponent(in Handle, key, index, out Found found).OrThrow(Owner, member);
        return found;
    }

    private T? Typed<T>(in Found found) where T : class => Resolve(found) switch
    {
        null => null,
        T component => component,
        var other => throw new KitException(typeof(T).Name, $"{other.Native.GetClass()} has no C# class", "Run `cargo xtask codegen`"),
    };

    private IKitComponent? Resolve(in Found found)
    {
        if (!found.Handle.IsInWorld)
        {
            return null;
        }
        if (found.ObjectId != 0)
        {
            return ComponentObjects.Wrap(GodotObject.InstanceFromId(found.ObjectId)!);
        }
        if (found.Handle.Is(Handle))
        {
            return Transform;
        }
        foreach (KitNativeComponent known in _proxies ??= [])
        {
            if (known.Handle.Is(found.Handle))
            {
                return known;
            }
        }
        if (DeclaredClasses.WithKey(found.Key) is not { } declared)
        {
            return KitForeignComponent.From(ComponentObjects.Native(found.Handle, Owner));
        }
        if (_proxies.Count == _proxies.Capacity)
        {
            _proxies.RemoveAll(static known => Table.Identify(in known.Handle, out Found now) != 0 || !now.Handle.IsInWorld);
        }
        _proxies.Add(declared.Create(new Origin(found.Handle)));
        return _proxies[^1];
    }
}
