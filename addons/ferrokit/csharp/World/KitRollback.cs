#nullable enable
using System;
using Godot;

namespace Ferrokit;

public sealed partial class KitRollback
{
    private Func<Variant>? _inputSource;

    /// <summary>Returns the local player's input for a tick: plain data of at most 255 bytes, in which each value keeps its type. A peer without one only watches.</summary>
    /// <remarks>It is null also if GDScript has set one.</remarks>
    public Func<Variant>? InputSource
    {
        get => _inputSource;
        set
        {
            Live().Write("input_source", value is null ? new Callable() : Callable.From(value));
            _inputSource = value;
        }
    }

    /// <summary>Makes one as a child of <paramref name="world"/>, which it then steps.</summary>
    public static KitRollback Create(KitWorld2D world) => From(NewChild<KitRollback>(world?.Node!));

    /// <summary>The node that steps a world: the one that was last started, or else its child of this class.</summary>
    public static KitRollback Of(KitWorld2D world) => InvokeStatic(nameof(KitRollback), "of", nameof(Of), world).TakeOrNull<KitRollback>(Of)!;

    /// <summary>What <see cref="InputSource"/> returned on a player's peer for the tick that is being stepped, or a guess at that.</summary>
    /// <exception cref="KitException">That is no player in this tick.</exception>
    public T GetInput<[MustBeVariant] T>(int player)
    {
        Variant input = Live().Invoke("get_input", player);
        return input.VariantType == Variant.Type.Nil && Array.IndexOf(Players, player) < 0 ? throw Refused() : input.As<T>();
    }

    /// <summary>Calls <paramref name="effect"/> now, unless an earlier run of this tick has. Use it for sounds and particles.</summary>
    /// <remarks>Two effects count as one if they are the same method or lambda, also when a correction has moved the effect by up to 6 ticks.
    /// A component's own method counts for its entity alone. With a <paramref name="key"/>, that alone decides.</remarks>
    public void Once(Action effect, string key = "")
    {
        ArgumentNullException.ThrowIfNull(effect);
        if (Live().Invoke("_is_new", string.IsNullOrEmpty(key) ? KeyOf(effect) : key).AsBool())
        {
            effect();
        }
    }

    /// <summary>Calls <paramref name="effect"/> once the tick that is being stepped is confirmed, and never if it is undone. Outside a tick it calls it now.</summary>
    public void OnConfirmed(Action effect)
    {
        ArgumentNullException.ThrowIfNull(effect);
        Live().Invoke("on_confirmed", Callable.From(effect));
    }

    private static string KeyOf(Action effect) =>
        $"{effect.Method.DeclaringType}.{effect.Method.Name} {(effect.Target is KitComponent { Handle.IsInWorld: true } it ? it.Entity.Uuid : null)}";
}
