#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2067, IL2070, IL2072, IL2075

namespace Ferrokit;

/// <summary>Saves and restores the fields of a pooled node. The native library loads this script by its path.</summary>
internal sealed partial class PooledFields : RefCounted
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly Dictionary<Type, Field[]> Layouts = [];

    /// <summary>Gives a callable that restores the node's events when passed true, and otherwise its other fields.</summary>
    internal static Callable Capture(Node node)
    {
        if (!Layouts.TryGetValue(node.GetType(), out Field[]? fields))
        {
            Layouts[node.GetType()] = fields = FieldsOf(node.GetType()).Select(info => new Field(info)).ToArray();
        }
        SavedField[] saved = Array.ConvertAll(fields, field => new SavedField(field, node));
        return Callable.From((bool events) =>
        {
            foreach (SavedField each in saved)
            {
                if (each.IsEvent == events)
                {
                    each.Restore();
                }
            }
        });
    }

    private static IEnumerable<FieldInfo> FieldsOf(Type type) =>
        type.Assembly == typeof(Node).Assembly ? [] : type.GetFields(Declared).Concat(FieldsOf(type.BaseType!));

    /// <summary>A field of all nodes of one class.</summary>
    private sealed class Field(FieldInfo info)
    {
        public FieldInfo Info { get; } = info;

        /// <summary>The collection that the latest instance started with.</summary>
        public WeakReference Latest { get; } = new(null);

        /// <summary>Two instances started with the very same collection, so it belongs to the game.</summary>
        public bool IsShared { get; set; }
    }

    private sealed class SavedField
    {
        private readonly Field _field;
        private readonly Node _node;
        private readonly object? _contents;
        private object? _value;

        public SavedField(Field field, Node node)
        {
            (_field, _node, _value) = (field, node, field.Info.GetValue(node));
            IsEvent = field.Info.FieldType.IsAssignableTo(typeof(Delegate));
            if (!field.IsShared && (_contents = Containers.CopyOf(_value)) is not null)
            {
                field.IsShared = field.Latest.Target == _value;
                field.Latest.Target = _value;
            }
        }

        public bool IsEvent { get; }

        public void Restore()
        {
            if (_contents is not null && !_field.IsShared && !(_contents is ICollection { Count: 0 } && _value is ICollection { Count: 0 }))
            {
                _value = Containers.CopyOf(_contents);
            }
            _field.Info.SetValue(_node, _value is GodotObject native && !IsInstanceValid(native) ? null : _value);
        }
    }
}
