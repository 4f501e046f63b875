#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Ferrokit;

using Interop;

/// <summary>One field of a component, such as <see cref="KitMotion2D.Fields.Velocity"/>, for a <see cref="KitQuery"/>. <see cref="KitData.Field"/> gives one of a struct.</summary>
public sealed class KitField<T> where T : unmanaged
{
    private readonly Func<ulong> _key;
    private readonly uint _index;

    internal KitField(DeclaredClass owner, uint index) : this(() => owner.Key, index) { }

    /// <summary>Its class's key is asked for on each use, since that throws for a class that is stale.</summary>
    internal KitField(Func<ulong> key, uint index) => (_key, _index) = (key, index);

    internal Column Column => new() { Key = _key(), Field = _index, Size = (uint)Unsafe.SizeOf<T>() };
}
