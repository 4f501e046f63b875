#nullable enable
using System;
using Godot;

namespace Ferrokit.Interop;

/// <summary>What the library's <c>state/csharp.rs</c> calls by name, to reach the fields that the engine does not list.</summary>
internal sealed partial class StateBridge : RefCounted
{
    public static StateBridge Instance { get; } = new();

    private static object TargetOf(GodotObject holder) => holder is KitStandIn standIn ? standIn.Target : holder;

    private string ClassOf(GodotObject holder) => TargetOf(holder).GetType().ToString();

    private Godot.Collections.Dictionary Describe(GodotObject? holder)
    {
        var kinds = new Godot.Collections.Dictionary();
        foreach (StateMember member in holder is null ? [] : StateMember.Of(TargetOf(holder).GetType()))
        {
            kinds[member.Name] = member.Kind;
        }
        return kinds;
    }

    private Godot.Collections.Array Read(GodotObject holder, uint world)
    {
        StateValues.World = world;
        object target = TargetOf(holder);
        var values = new Godot.Collections.Array();
        foreach (StateMember member in StateMember.Of(target.GetType()))
        {
            try
            {
                using Variant value = member.Read(target);
                values.Add(value);
            }
            catch (Exception exception)
            {
                GD.PushError($"{target.GetType().Name}.{member.Name} is left out of the world's state: {exception.Message}");
                values.Add(StateValues.Foreign);
            }
        }
        StateValues.World = 0;
        return values;
    }

    /// <summary>Gives why the value does not fit, or else nothing.</summary>
    private string Write(GodotObject holder, int member, Variant value)
    {
        try
        {
            object target = TargetOf(holder);
            StateMember.Of(target.GetType())[member].Write(target, value);
            return "";
        }
        catch (Exception exception)
        {
            return exception.Message.TrimEnd('.');
        }
    }

    private GodotObject? Make(string name, GodotObject? like)
    {
        try
        {
            return StateTypes.Make(name, (like as KitStandIn)?.Target) is { } made ? KitStandIn.Of(made) : null;
        }
        catch (Exception exception)
        {
            GD.PushError($"Making a {name} threw {exception}");
            return null;
        }
    }

    private string[] ListScripts() => [.. StateTypes.Scripts];
}
