#nullable enable
using System.Runtime.CompilerServices;

namespace Ferrokit;

using Interop;

/// <summary>One field of a component, such as <see cref="KitMotion2D.Fields.Velocity"/>, for a <see cref="KitQuery"/>.</summary>
public sealed class KitField<T> where T : unmanaged
{
    private readonly DeclaredClass _owner;
    private readonly uint _index;

    internal KitField(DeclaredClass owner, uint index) => (_owner, _index) = (owner, index);

    internal Column Column => new() { Key = _owner.Key, Field = _index, Size = (uint)Unsafe.SizeOf<T>() };
}
