#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2070, IL2072, IL2075

namespace Ferrokit;

/// <summary>
/// Saves and restores the C# fields of one pooled instance: those of its scripts, and of the plain objects that they hold.
/// The native library loads this script by its path, and restores the engine's objects itself.
/// </summary>
/// <remarks>An object is restored in place, since delegates refer to it. A collection comes back as a copy.</remarks>
internal sealed partial class PooledFields : RefCounted
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly Dictionary<Type, FieldInfo[]> Layouts = [];

    /// <summary>Every object and collection that some instance has started with.</summary>
    private static readonly ConditionalWeakTable<object, Claim> Claims = [];

    private readonly Dictionary<ulong, SavedObject> _scripts = [];
    private readonly List<SavedObject> _objects = [];
    private readonly HashSet<object> _visited = new(ReferenceEqualityComparer.Instance);
    private readonly SavedCollections _collections = new();

    /// <summary>Saves the fields of one more script, and gives the engine's objects that they lead to.</summary>
    internal Godot.Collections.Array Add(GodotObject script)
    {
        var found = new Godot.Collections.Array();
        SavedObject saved = _scripts[script.GetInstanceId()] = new SavedObject(script, null);
        var unvisited = new Stack<object?>(saved.Values);
        while (unvisited.TryPop(out object? value))
        {
            if (value is GodotObject native)
            {
                if (IsInstanceValid(native))
                {
                    found.Add(native);
                }
                continue;
            }
            foreach (object? held in Save(value))
            {
                unvisited.Push(held);
            }
        }
        return found;
    }

    /// <summary>Whether a plain object has changed that only this instance is known to have started with.</summary>
    internal bool HasChangedObjects() => _objects.Exists(saved => !saved.IsShared && saved.IsChanged(_collections));

    /// <summary>The first step of a reuse, for each script.</summary>
    internal void RestoreEvents(GodotObject script) => _scripts[script.GetInstanceId()].Restore(_collections, onlyEvents: true);

    internal void RestoreFields(GodotObject script) => _scripts[script.GetInstanceId()].Restore(_collections);

    /// <summary>The last step of a reuse.</summary>
    internal void RestoreObjects()
    {
        foreach (SavedObject saved in _objects)
        {
            if (!saved.IsShared)
            {
                saved.Restore(_collections);
            }
        }
        _collections.EndReuse();
    }

    private static FieldInfo[] FieldsOf(Type type)
    {
        if (!Layouts.TryGetValue(type, out FieldInfo[]? fields))
        {
            Layouts[type] = fields = IsGames(type) ? [.. type.GetFields(Declared), .. FieldsOf(type.BaseType!)] : [];
        }
        return fields;
    }

    /// <summary>The types of .NET, Godot and Ferrokit may stand for files, tasks and other things that cannot be turned back.</summary>
    private static bool IsGames(Type type) => type.Namespace is not { } name
        || (name != nameof(Ferrokit) && name.Split('.')[0] is not (nameof(System) or nameof(Microsoft) or nameof(Godot)));

    /// <summary>Saves an object or a collection, and gives what it holds.</summary>
    private IEnumerable<object?> Save(object? value)
    {
        if (value is null or Delegate or Enum)
        {
            return [];
        }
        bool isCollection = SavedCollections.IsCollection(value);
        if (!(isCollection || IsGames(value.GetType())) || !_visited.Add(value))
        {
            return [];
        }
        if (value is ValueType)
        {
            return Array.ConvertAll(FieldsOf(value.GetType()), field => field.GetValue(value));
        }
        if (Claims.TryGetValue(value, out Claim? claim))
        {
            Share(claim);
            return [];
        }
        Claims.Add(value, claim = new Claim());
        if (isCollection)
        {
            return claim.Held = _collections.Add(value, claim);
        }
        _objects.Add(new SavedObject(value, claim));
        return claim.Held = _objects[^1].Values;
    }

    /// <summary>Two instances started with the very same data, so it belongs to the game, with all that it holds.</summary>
    private static void Share(Claim first)
    {
        var unvisited = new Stack<Claim>([first]);
        while (unvisited.TryPop(out Claim? claim))
        {
            claim.IsShared = true;
            foreach (object? value in claim.Held)
            {
                if (value is not null && Claims.TryGetValue(value, out Claim? held) && !held.IsShared)
                {
                    unvisited.Push(held);
                }
            }
            claim.Held = [];
        }
    }

    /// <summary>Says that an instance started with some object or collection.</summary>
    internal sealed class Claim
    {
        public bool IsShared { get; set; }

        public object?[] Held { get; set; } = [];
    }

    private sealed class SavedObject(object target, Claim? claim)
    {
        private readonly FieldInfo[] _fields = FieldsOf(target.GetType());

        public object?[] Values { get; } = Array.ConvertAll(FieldsOf(target.GetType()), field => field.GetValue(target));

        public bool IsShared => claim?.IsShared == true;

        public bool IsChanged(SavedCollections collections) =>
            _fields.Where((field, at) => !collections.IsAsSaved(Values[at], field.GetValue(target))).Any();

        public void Restore(SavedCollections collections, bool onlyEvents = false)
        {
            for (int at = 0; at < _fields.Length; at++)
            {
                if (!onlyEvents || _fields[at].FieldType.IsAssignableTo(typeof(Delegate)))
                {
                    _fields[at].SetValue(target, collections.ForNextUse(Values[at]));
                }
            }
        }
    }
}
