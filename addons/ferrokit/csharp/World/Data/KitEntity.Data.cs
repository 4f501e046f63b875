#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Ferrokit;

using Interop;

public sealed partial class KitEntity
{
    /// <summary>A copy of the entity's <see cref="KitDataAttribute">[KitData]</see> struct of this type. Write it back with <see cref="Set"/>.</summary>
    /// <exception cref="KitException">The entity has none.</exception>
    public T Get<T>() where T : unmanaged => Read(out T value) ? value
        : throw new KitException($"{Owner}.Get", $"the entity has no {typeof(T).Name}", "Add one, or use TryGet");

    /// <summary>Like <see cref="Get"/>, but tells whether the entity has one.</summary>
    public bool TryGet<T>(out T value) where T : unmanaged => Read(out value);

    /// <summary>Overwrites the entity's <see cref="KitDataAttribute">[KitData]</see> struct of this type.</summary>
    /// <exception cref="KitException">The entity has none.</exception>
    public void Set<T>(T value) where T : unmanaged
    {
        Span<byte> record = DataStruct.BytesOf(ref value);
        Table.SetStruct(in Handle, DataStruct.Of<T>().Key, in record[0], record.Length).OrThrow(Owner);
    }

    /// <summary>Adds a <see cref="KitDataAttribute">[KitData]</see> struct to the entity. Unlike a template, it allocates nothing.</summary>
    /// <exception cref="KitException">The entity has one already.</exception>
    public void Add<T>(T value) where T : unmanaged
    {
        Span<byte> record = DataStruct.BytesOf(ref value);
        Table.AddStruct(in Handle, DataStruct.Of<T>().Key, in record[0], record.Length).OrThrow(Owner);
    }

    /// <summary>Adds a copy of the struct in <paramref name="template"/> to the entity. Read it with <see cref="Get"/>.</summary>
    public void AddComponent(KitData template) => AddComponent<IKitComponent>(template);

    private bool Read<T>(out T value, [CallerMemberName] string member = "") where T : unmanaged
    {
        value = default;
        Span<byte> record = DataStruct.BytesOf(ref value);
        Table.GetStruct(in Handle, DataStruct.Of<T>().Key, ref record[0], record.Length, out uint found).OrThrow(Owner, member);
        return found != 0;
    }
}
