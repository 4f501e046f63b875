#nullable enable
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json.Serialization;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2070, IL2072, IL2077

namespace Ferrokit.Codec;

/// <summary>
/// Makes an object in two steps. A constructor with parameters runs on an instance that exists already,
/// so that its arguments may refer back to that instance.
/// </summary>
internal sealed class Constructor
{
    private readonly Type _type;
    private readonly Func<object>? _create;
    private readonly ConstructorInfo? _chosen;
    private readonly ParameterInfo[] _parameters = [];

    /// <summary>For each parameter, the indices of the members that can give its argument.</summary>
    private readonly int[][] _sources = [];

    /// <summary>Chooses as System.Text.Json does. Where that has no choice, any constructor will do.</summary>
    public Constructor(Type type, Member[] members, Func<object>? create)
    {
        _type = type;
        ConstructorInfo[] all = type.GetConstructors(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
        _chosen = Array.Find(all, each => each.IsDefined(typeof(JsonConstructorAttribute))) ?? all
            .Where(each => each.GetParameters() is var parameters && (type.IsValueType ? parameters.Length == 0 : parameters.All(CanPass)))
            .OrderBy(each => each.GetParameters().Count(parameter => SourcesOf(parameter).Length == 0 && !parameter.HasDefaultValue))
            .ThenBy(each => !each.IsPublic)
            .ThenBy(each => each.GetParameters().Length > 0)
            .ThenByDescending(each => each.GetParameters().Length)
            .FirstOrDefault();
        _parameters = _chosen?.GetParameters() ?? [];
        _create = create ?? (_chosen is not null && _parameters.Length == 0 ? () => _chosen.Invoke(null) : null);
        _sources = _create is null ? Array.ConvertAll(_parameters, SourcesOf) : [];
        HasChoices = all.Any(each => each.GetParameters().Length > 0);

        // A record's copy constructor is of no use without an original.
        bool CanPass(ParameterInfo parameter) =>
            parameter.ParameterType is { IsByRefLike: false, IsPointer: false } && !parameter.Member.IsDefined(typeof(CompilerGeneratedAttribute));

        int[] SourcesOf(ParameterInfo parameter) =>
            [.. Enumerable.Range(0, members.Length).Where(at => members[at].IsCalled(parameter.Name ?? "") && parameter.ParameterType.IsAssignableFrom(members[at].Type))];
    }

    /// <summary>Whether <see cref="Allocate"/> leaves a constructor for <see cref="Run"/>.</summary>
    public bool NeedsArguments => _sources.Length > 0;

    /// <summary>Whether instances can have been made in different ways.</summary>
    public bool HasChoices { get; }

    public bool Takes(int member) => _sources.Any(sources => sources.Contains(member));

    /// <summary>The constructor and the field that gives each argument, if there is one of just its type for each.</summary>
    public (ConstructorInfo Chosen, FieldInfo[] Sources)? ExactSources(Member[] members)
    {
        FieldInfo[] fields = [.. _sources.Select(sources => sources is [var first, ..] ? members[first].Field : null).OfType<FieldInfo>()];
        return fields.Select(field => field.FieldType).SequenceEqual(_parameters.Select(parameter => parameter.ParameterType)) ? (_chosen!, fields) : null;
    }

    public object Allocate() => _create?.Invoke() ?? RuntimeHelpers.GetUninitializedObject(_type);

    /// <param name="instance">What <see cref="Allocate"/> gave.</param>
    /// <param name="values">The members' values, with <see cref="Composite.Absent"/> where the save has none.</param>
    /// <param name="isComplete">Whether the save has a value for every member that is stored.</param>
    /// <param name="leavesFieldsOut">Whether the type has fields that are not saved.</param>
    public void Run(object instance, object?[] values, bool isComplete, bool leavesFieldsOut)
    {
        bool isGuessed = false;
        object?[] arguments = [.. _parameters.Select((parameter, at) =>
        {
            int source = _sources[at].FirstOrDefault(member => values[member] != Composite.Absent, -1);
            isGuessed |= source < 0 && !parameter.HasDefaultValue;
            return source >= 0 ? values[source] : parameter.HasDefaultValue ? parameter.DefaultValue : null;
        })];
        if (isGuessed && isComplete && !leavesFieldsOut)
        {
            return;
        }
        try
        {
            _chosen!.Invoke(instance, arguments);
        }
        catch (TargetInvocationException) when (isComplete || isGuessed)
        {
            // An object can reach a state that its constructor refuses, such as no health. The fields'
            // initializers have run by now, and the save gives the rest.
        }
    }
}
