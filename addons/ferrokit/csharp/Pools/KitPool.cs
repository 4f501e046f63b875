#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Godot;
using Godot.Collections;

namespace Ferrokit;

public sealed partial class KitPool
{
    /// <summary>Makes a pool for <paramref name="scene"/> as a child of <paramref name="parent"/>.</summary>
    public static KitPool Create(Node parent, PackedScene scene) => new(NewChild<KitPool>(parent)) { Scene = scene };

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
