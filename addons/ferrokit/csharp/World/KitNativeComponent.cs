#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>The base of the components that are declared in Rust: the built-in ones, and a game's own.</summary>
/// <remarks>
/// Made with <c>new</c>, one is a template, which <see cref="KitWorld2D.Spawn"/> copies. Given by
/// <see cref="KitEntity.GetComponent{T}"/>, it is a proxy: each read and write goes to the world and
/// allocates nothing, and throws once the component is gone. Two proxies of one component are equal.
/// </remarks>
public abstract class KitNativeComponent : IKitComponent, IEquatable<KitNativeComponent>
{
    internal readonly Handle Handle;

    private readonly Resource? _template;

    private protected KitNativeComponent(Origin origin) => (Handle, _template) = origin;

    /// <summary>Whether it is a template, which is in no world.</summary>
    public bool IsTemplate => _template is not null;

    /// <inheritdoc/>
    public KitEntity Entity => Entities.Find(Handle) ?? throw new KitException($"{GetType().Name}.Entity",
        "this is a template, which is in no world", "Use the component that GetComponent or AddComponent gives");

    /// <inheritdoc/>
    public Resource Native => _template ?? ComponentObjects.Native(Handle, GetType().Name);

    /// <summary>Gives the engine's object, so that a component can be an argument of <c>Call</c> or <c>Set</c>.</summary>
    public static implicit operator Variant(KitNativeComponent? component) => component?.Native!;

    /// <summary>Whether both stand for the same component.</summary>
    public static bool operator ==(KitNativeComponent? left, KitNativeComponent? right) => left?.Equals(right) ?? right is null;

    /// <summary>Whether they stand for different components.</summary>
    public static bool operator !=(KitNativeComponent? left, KitNativeComponent? right) => !(left == right);

    /// <inheritdoc/>
    public bool Equals(KitNativeComponent? other) => other is not null && Handle.Is(other.Handle);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => Equals(obj as KitNativeComponent);

    /// <inheritdoc/>
    public override int GetHashCode() => Handle.Component.GetHashCode();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private protected Cell ReadField(uint field, [CallerMemberName] string member = "")
    {
        Check(Table.GetField(in Handle, field, out Cell value), member);
        return value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private protected void WriteField(uint field, in Cell value, [CallerMemberName] string member = "") =>
        Check(Table.SetField(in Handle, field, in value), member);

    private protected Cell InvokeMethod(DeclaredClass owner, uint method, ReadOnlySpan<Cell> arguments, [CallerMemberName] string member = "")
    {
        Check(Table.CallMethod(in Handle, owner.Key, method, in MemoryMarshal.GetReference(arguments), arguments.Length, out Cell result), member);
        return result;
    }

    private protected uint LayerBit(int layerNumber, [CallerMemberName] string member = "") => layerNumber is >= 1 and <= 32
        ? 1u << (layerNumber - 1)
        : throw new KitException($"{GetType().Name}.{member}", $"there is no layer {layerNumber}", "Pass a number from 1 to 32");

    /// <summary>Its use of <c>this</c> also keeps a template's resource alive during the call.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Check(uint status, string member)
    {
        if (status != 0)
        {
            throw Refusal.Take(GetType().Name, member);
        }
    }
}
