#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Ferrokit.Codec;

/// <summary>
/// Builds the objects of a graph of <see cref="Part"/>s, each after what it holds, so that constructors,
/// setters and hash sets see complete values. Parts that lead to each other are built together.
/// </summary>
internal static class Builder
{
    /// <summary>Finds the circles with Tarjan's algorithm, on stacks of its own.</summary>
    public static object? Build(object? root)
    {
        if (Part.Of(root) is not { } first)
        {
            return root;
        }
        var (path, unfinished, visits) = (new Stack<(Part Part, int Next, bool IsInCircle)>(), new List<Part>(), 0);
        Enter(first);
        while (path.TryPop(out var step))
        {
            var (part, next, isInCircle) = step;
            Part? unvisited = null;
            for (; next < part.ValueCount && unvisited is null; next += unvisited is null ? 1 : 0)
            {
                Part? inner = Part.Of(part.ValueAt(next));
                unvisited = inner is { Visit: 0 } ? inner : null;
                if (inner is { Visit: > 0, IsAvailable: false })
                {
                    (part.Reach, isInCircle) = (Math.Min(part.Reach, inner.Reach), true);
                }
            }
            if (unvisited is not null)
            {
                path.Push((part, next, isInCircle));
                Enter(unvisited);
            }
            else if (part.Reach == part.Visit)
            {
                int start = unfinished.LastIndexOf(part);
                if (isInCircle)
                {
                    BuildCircle([.. unfinished[start..].AsEnumerable().Reverse()]);
                }
                InstanceOf(part);
                unfinished.RemoveRange(start, unfinished.Count - start);
            }
        }
        return first.Instance;

        void Enter(Part part)
        {
            part.Reach = part.Visit = ++visits;
            unfinished.Add(part);
            path.Push((part, 0, false));
        }
    }

    /// <summary>Makes the part's instance, with nothing of the save in it yet.</summary>
    public static object Allocate(Part part)
    {
        var shape = (Composite)part.Shape;
        if (part.Instance is not null)
        {
            return part.Instance;
        }
        if (shape.Constructor is null)
        {
            return part.Instance = shape.Items is ArrayCollection array ? array.Create(part.Size, part.Items.Length) : ((MutableCollection)shape.Items!).Create(Resolved(part.Comparers));
        }
        part.Instance = shape.Constructor.Allocate();
        if (shape.Constructor.NeedsArguments)
        {
            (shape.Items as MutableCollection)?.Initialize(part.Instance, Resolved(part.Comparers));
        }
        else
        {
            Callbacks.BeforeLoading(shape, part.Instance);
        }
        return part.Instance;
    }

    /// <summary>Builds a part whose contents are available, or are themselves values that can be built now.</summary>
    private static object? InstanceOf(Part part)
    {
        if (part.IsAvailable)
        {
            return part.Instance;
        }
        if (part.IsUnderWay || !RuntimeHelpers.TryEnsureSufficientExecutionStack())
        {
            throw part.Place.Unfit("a struct or an immutable collection contains itself, or nests too deeply");
        }
        part.IsUnderWay = true;
        Run(part, BuildAlone);
        part.IsAvailable = true;
        return part.Instance;
    }

    private static void BuildAlone(Part part)
    {
        if (part.Shape is Wrapper wrapper)
        {
            part.Instance = wrapper.Wrap(Resolved(part.Items)[0]);
            return;
        }
        if (part.Shape is Composite { Items: FixedCollection items })
        {
            part.Instance = items.Build(Resolved(part.Comparers), Resolved(part.Items));
            return;
        }
        Allocate(part);
        Resolved(part.Members);
        Construct(part);
        Fill(part);
        if (MemberLoader.HasSetters(part))
        {
            MemberLoader.Store(part, onlyPublic: true);
            MemberLoader.CallSetters(part);
        }
        MemberLoader.Store(part);
        Finish(part);
    }

    /// <summary>
    /// Makes all the objects first, and then gives them their contents. Constructors and setters run once
    /// the circle is whole, and what they change in it, as by adding a child to its parent, is put back.
    /// </summary>
    private static void BuildCircle(Part[] parts)
    {
        Part[] shells = [.. parts.Where(part => part.Shape is Composite { CanBeEmpty: true }).OrderBy(part => ((Composite)part.Shape).Items is { } items ? items.IsKeyed ? 2 : 1 : 0)];
        ForEach(shells, part =>
        {
            Allocate(part);
            part.IsAvailable = true;
        });
        // Keys must have their numbers and names before an immutable set of them is made.
        ForEach(shells, part => MemberLoader.Store(part));
        ForEach(shells, part => Resolved(part.Members));
        Settle(shells);
        if (shells.Any(part => part.StatesComparers || ((Composite)part.Shape).Constructor?.NeedsArguments == true))
        {
            ForEach(shells, Construct);
            Settle(shells);
        }
        if (shells.Any(MemberLoader.HasSetters))
        {
            ForEach(shells, MemberLoader.CallSetters);
            Settle(shells);
        }
        ForEach(parts, part => InstanceOf(part));
        ForEach([.. parts.Where(part => part.Shape is Composite { CanBeEmpty: true })], Finish);
    }

    private static void Settle(Part[] shells)
    {
        ForEach(shells, part => MemberLoader.Store(part));
        ForEach(shells, Fill);
        // Adding an item may have run the game's code.
        ForEach(shells, part => MemberLoader.Store(part));
    }

    private static void Construct(Part part)
    {
        var shape = (Composite)part.Shape;
        if (shape.Constructor is { NeedsArguments: true } && !part.IsAdopted)
        {
            shape.Constructor.Run(part.Instance!, part.Members, MemberLoader.IsComplete(part), shape.LeavesFieldsOut);
            Callbacks.BeforeLoading(shape, part.Instance!);
        }
        // The game's code has made this collection, with a comparer of its own choice.
        if (part.StatesComparers && (shape.Constructor is not null || part.IsAdopted) && shape.Items is MutableCollection items)
        {
            items.Initialize(part.Instance!, Resolved(part.Comparers));
        }
    }

    private static void Fill(Part part)
    {
        switch (((Composite)part.Shape).Items)
        {
            case MutableCollection items:
                items.Fill(part.Instance!, Resolved(part.Items));
                break;
            case ArrayCollection:
                ArrayCollection.Fill((System.Array)part.Instance!, Resolved(part.Items));
                break;
        }
    }

    private static void Finish(Part part)
    {
        var shape = (Composite)part.Shape;
        if (part.Extension.Length > 0)
        {
            shape.SetExtensionEntries(part.Instance!, Resolved(part.Extension));
        }
        MemberLoader.ApplyEdits(part);
        Callbacks.AfterLoading(shape, part.Instance!);
    }

    /// <summary>Puts the instances in place of their parts.</summary>
    private static object?[] Resolved(object?[] values)
    {
        for (int at = 0; at < values.Length; at++)
        {
            if (Part.Of(values[at]) is { } part)
            {
                values[at] = InstanceOf(part);
            }
        }
        return values;
    }

    private static void ForEach(Part[] parts, Action<Part> step) => Array.ForEach(parts, part => Run(part, step));

    private static void Run(Part part, Action<Part> step)
    {
        try
        {
            step(part);
        }
        catch (Exception exception) when (exception is not UnfitDataException)
        {
            throw part.Place.Unfit(exception);
        }
    }
}
