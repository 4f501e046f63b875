#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit;

/// <summary>
/// The C# side of one of Ferrokit's engine objects. Godot generates no C# for extension classes, so
/// each is wrapped by a class of the same name.
/// </summary>
/// <remarks>An engine object has one wrapper, so wrappers compare with <c>==</c>.</remarks>
public abstract class KitObject
{
    // Godot keeps an object's C# side alive while the engine refers to it, and so its wrapper too.
    private static readonly ConditionalWeakTable<GodotObject, KitObject> Wrappers = new();

    private List<(StringName Signal, Delegate Handler, Callable Callable)>? _subscriptions;

    private protected KitObject(GodotObject native)
    {
        Native = native;
        Wrappers.AddOrUpdate(native, this);
    }

    /// <summary>The engine's object, to hand to GDScript or to Godot's own methods.</summary>
    public GodotObject Native { get; }

    /// <summary>Whether the engine's object still exists. Only a node can be freed under its wrapper.</summary>
    public virtual bool IsValid => GodotObject.IsInstanceValid(Native);

    /// <summary>Gives the engine's object, so that a wrapper can be an argument of <c>Call</c> or <c>Set</c>.</summary>
    public static implicit operator Variant(KitObject? wrapper) => wrapper?.Native!;

    /// <summary>Gives the wrapper of an object that is known to be of its class.</summary>
    [return: NotNullIfNotNull(nameof(native))]
    internal static T? Wrap<T>(GodotObject? native, Func<GodotObject, T> create) where T : KitObject =>
        native is null ? null : Wrappers.TryGetValue(native, out var known) && known is T wrapper ? wrapper : create(native);

    /// <summary>Gives the wrapper of a user's object, which must be of the engine class named like <typeparamref name="T"/>.</summary>
    internal static T Cast<T>(GodotObject? native, Func<GodotObject, T> create) where T : KitObject
    {
        RequireClass(native, typeof(T).Name);
        return Wrap(native, create);
    }

    /// <summary>Checks the argument of a <c>From</c>.</summary>
    internal static void RequireClass([NotNull] GodotObject? native, string name)
    {
        if (!GodotObject.IsInstanceValid(native))
        {
            throw new KitException($"{name}.From", "the object is null or was freed", $"Pass a {name} that exists");
        }
        if (!native.IsClass(name))
        {
            throw new KitException($"{name}.From", $"the object is a {native.GetClass()}", $"Pass a {name}");
        }
    }

    /// <summary>Makes an object of one of the library's classes.</summary>
    internal static GodotObject Instantiate(string className)
    {
        if (!ClassDB.ClassExists(className))
        {
            throw new KitException(className, "Ferrokit's native library is not loaded",
                "Check that addons/ferrokit/bin holds the library for this system, and restart Godot");
        }
        using Variant made = ClassDB.Instantiate(className);
        return made.AsGodotObject();
    }

    /// <summary>The engine's object, once it is certain that this call may use it.</summary>
    private protected GodotObject Live([CallerMemberName] string member = "")
    {
        if (!MainThread.IsCurrent)
        {
            throw MainThread.Refusal(NameOf(member));
        }
        return GodotObject.IsInstanceValid(Native) ? Native : throw new KitException(NameOf(member), "its object was freed", "Check IsValid first");
    }

    /// <summary>Gives an argument back, unless it is null or was freed.</summary>
    private protected T Existing<T>(T? argument, [CallerArgumentExpression(nameof(argument))] string name = "", [CallerMemberName] string member = "")
        where T : GodotObject =>
        GodotObject.IsInstanceValid(argument) ? argument : throw new KitException(NameOf(member), $"the {name} is null or was freed", "Pass one that exists");

    /// <summary>Wraps the result of a call that gives null only after it has pushed an error.</summary>
    private protected T Made<T>(Variant result, Func<GodotObject, T> wrap, [CallerMemberName] string member = "") where T : class =>
        result.TakeOrNull(wrap) ?? throw Refused(member);

    /// <summary>Calls a static method of one of the library's classes, which gives null only after it has pushed an error.</summary>
    private protected static Variant InvokeStatic(string className, string method, string member, params Variant[] arguments)
    {
        MainThread.Require($"{className}.{member}");
        Interop.Handshake.Require($"{className}.{member}");
        Variant result = ClassDB.ClassCallStatic(EngineCalls.Name(className), EngineCalls.Name(method), arguments);
        Array.ForEach(arguments, argument => argument.Dispose());
        return result.VariantType is Variant.Type.Nil or Variant.Type.Object && result.AsGodotObject() is null
            ? throw new KitException($"{className}.{member}", "the call was refused", "See the error before this one")
            : result;
    }

    private protected KitException Refused([CallerMemberName] string member = "") =>
        new(NameOf(member), "the call was refused", "See the error before this one");

    private protected string NameOf(string member) => $"{GetType().Name.Split('`')[0]}.{member}";

    /// <summary>
    /// Adds a handler to an event. <paramref name="callable"/> calls it: where the arguments need no
    /// conversion, <c>Callable.From(handler)</c>, which Godot disconnects when its node is freed.
    /// Otherwise it asks <see cref="CanRun"/> first.
    /// </summary>
    private protected void Subscribe(StringName signal, Delegate handler, Callable callable, bool once = false, [CallerMemberName] string member = "")
    {
        GodotObject native = Live(member);
        ArgumentNullException.ThrowIfNull(handler);
        _subscriptions ??= [];
        // A pool's reset disconnects handlers too. Looking only before the list grows keeps this cheap.
        for (int i = _subscriptions.Count == _subscriptions.Capacity ? _subscriptions.Count - 1 : -1; i >= 0; i--)
        {
            var known = _subscriptions[i];
            if (!CanRun(known.Handler) || !native.IsConnected(known.Signal, known.Callable))
            {
                Disconnect(i);
            }
        }
        // A connection that ends with its only emission cannot keep a finished task alive.
        native.Connect(signal, callable, once ? (uint)GodotObject.ConnectFlags.OneShot : 0);
        _subscriptions.Add((signal, handler, callable));
        Subscribed(once);
    }

    private protected virtual void Subscribed(bool once) { }

    private protected void UnsubscribeAll()
    {
        while (_subscriptions is { Count: > 0 } && IsValid)
        {
            Disconnect(_subscriptions.Count - 1);
        }
    }

    private protected void Unsubscribe(StringName signal, Delegate handler, [CallerMemberName] string member = "")
    {
        MainThread.Require(NameOf(member));
        int index = _subscriptions?.FindLastIndex(known => known.Signal == signal && known.Handler.Equals(handler)) ?? -1;
        if (index >= 0 && IsValid)
        {
            Disconnect(index);
        }
    }

    /// <summary>False for a method of an engine object that was freed.</summary>
    private protected static bool CanRun(Delegate handler) =>
        handler.Target is not GodotObject target || GodotObject.IsInstanceValid(target);

    private void Disconnect(int index)
    {
        var (signal, handler, callable) = _subscriptions![index];
        _subscriptions.RemoveAt(index);
        bool goneWithItsNode = !CanRun(handler) && handler.Equals(callable.Delegate);
        if (!goneWithItsNode && Native.IsConnected(signal, callable))
        {
            Native.Disconnect(signal, callable);
        }
    }
}
