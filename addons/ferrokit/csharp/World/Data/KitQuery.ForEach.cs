#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Ferrokit;

using Interop;

public sealed partial class KitQuery
{
    /// <summary>The body of a <c>ForEach</c> over one struct.</summary>
    public delegate void Body<T>(ref T value);

    /// <summary>The body of a <c>ForEach</c> over two structs.</summary>
    public delegate void Body<T1, T2>(ref T1 first, ref T2 second);

    /// <summary>The body of a <c>ForEach</c> over three structs.</summary>
    public delegate void Body<T1, T2, T3>(ref T1 first, ref T2 second, ref T3 third);

    /// <summary>The body of a <c>ForEach</c> over one struct, which also gets its entity.</summary>
    public delegate void EntityBody<T>(KitEntity entity, ref T value);

    /// <summary>The body of a <c>ForEach</c> over two structs, which also gets their entity.</summary>
    public delegate void EntityBody<T1, T2>(KitEntity entity, ref T1 first, ref T2 second);

    /// <summary>The body of a <c>ForEach</c> over three structs, which also gets their entity.</summary>
    public delegate void EntityBody<T1, T2, T3>(KitEntity entity, ref T1 first, ref T2 second, ref T3 third);

    /// <summary>Calls <paramref name="body"/> for each entity in spawn order, with a reference to its <see cref="KitDataAttribute">[KitData]</see> struct in the world's own memory.</summary>
    /// <remarks>
    /// Until the world's outermost loop ends, also by an exception, nothing joins or leaves its columns. A spawned entity gets its
    /// components then, an added component arrives then, and what was removed or despawned goes then. The world cannot step, be
    /// restored or load meanwhile.
    /// </remarks>
    /// <exception cref="KitException">An entity of the query lacks the struct. The loop does not start then.</exception>
    public void ForEach<T>(Body<T> body) where T : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T>().Key]);
        LoopCopies<Singles<T>>.Run(new(body), body, loop);
    }

    /// <inheritdoc cref="ForEach{T}(Body{T})"/>
    public void ForEach<T1, T2>(Body<T1, T2> body) where T1 : unmanaged where T2 : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T1>().Key, DataStruct.Of<T2>().Key]);
        LoopCopies<Pairs<T1, T2>>.Run(new(body), body, loop);
    }

    /// <inheritdoc cref="ForEach{T}(Body{T})"/>
    public void ForEach<T1, T2, T3>(Body<T1, T2, T3> body) where T1 : unmanaged where T2 : unmanaged where T3 : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T1>().Key, DataStruct.Of<T2>().Key, DataStruct.Of<T3>().Key]);
        LoopCopies<Triples<T1, T2, T3>>.Run(new(body), body, loop);
    }

    /// <inheritdoc cref="ForEach{T}(Body{T})"/>
    public void ForEach<T>(EntityBody<T> body) where T : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T>().Key]);
        var rows = loop.Rows<T>(0);
        for (int row = 0; row < loop.Count; row++)
        {
            body(loop.EntityAt(row), ref rows.Take());
        }
    }

    /// <inheritdoc cref="ForEach{T}(Body{T})"/>
    public void ForEach<T1, T2>(EntityBody<T1, T2> body) where T1 : unmanaged where T2 : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T1>().Key, DataStruct.Of<T2>().Key]);
        var first = loop.Rows<T1>(0);
        var second = loop.Rows<T2>(1);
        for (int row = 0; row < loop.Count; row++)
        {
            body(loop.EntityAt(row), ref first.Take(), ref second.Take());
        }
    }

    /// <inheritdoc cref="ForEach{T}(Body{T})"/>
    public void ForEach<T1, T2, T3>(EntityBody<T1, T2, T3> body) where T1 : unmanaged where T2 : unmanaged where T3 : unmanaged
    {
        using DataLoop loop = Begin(body, [DataStruct.Of<T1>().Key, DataStruct.Of<T2>().Key, DataStruct.Of<T3>().Key]);
        var first = loop.Rows<T1>(0);
        var second = loop.Rows<T2>(1);
        var third = loop.Rows<T3>(2);
        for (int row = 0; row < loop.Count; row++)
        {
            body(loop.EntityAt(row), ref first.Take(), ref second.Take(), ref third.Take());
        }
    }

    private DataLoop Begin(Delegate body, scoped ReadOnlySpan<ulong> keys, [CallerMemberName] string member = "")
    {
        ArgumentNullException.ThrowIfNull(body);
        Check(Table.BeginLoop(Id, in keys[0], keys.Length, out Loop loop), member);
        return new DataLoop(loop);
    }

    private readonly struct Singles<T>(Body<T> body) : ILoop where T : unmanaged
    {
        public void Run<TCopy>(DataLoop loop) where TCopy : struct
        {
            for (var rows = loop.Rows<T>(0); rows.HasMore;)
            {
                Visit<TCopy>(rows.TakeRun(), body);
            }
        }

        private static void Visit<TCopy>(Span<T> run, Body<T> body) where TCopy : struct
        {
            foreach (ref T value in run)
            {
                body(ref value);
            }
        }
    }

    private readonly struct Pairs<T1, T2>(Body<T1, T2> body) : ILoop where T1 : unmanaged where T2 : unmanaged
    {
        public void Run<TCopy>(DataLoop loop) where TCopy : struct
        {
            var first = loop.Rows<T1>(0);
            var second = loop.Rows<T2>(1);
            Body<T1, T2> visit = body;
            for (int left = loop.Count; left > 0; left--)
            {
                visit(ref first.Take(), ref second.Take());
            }
        }
    }

    private readonly struct Triples<T1, T2, T3>(Body<T1, T2, T3> body) : ILoop where T1 : unmanaged where T2 : unmanaged where T3 : unmanaged
    {
        public void Run<TCopy>(DataLoop loop) where TCopy : struct
        {
            var first = loop.Rows<T1>(0);
            var second = loop.Rows<T2>(1);
            var third = loop.Rows<T3>(2);
            Body<T1, T2, T3> visit = body;
            for (int left = loop.Count; left > 0; left--)
            {
                visit(ref first.Take(), ref second.Take(), ref third.Take());
            }
        }
    }
}
