#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>One value of a <see cref="KitDataAttribute">[KitData]</see> struct as a template, for a spawn, a prefab or the inspector.</summary>
/// <remarks>To the engine it is a resource with a property for each field, named in <c>snake_case</c>.</remarks>
// The native library and the editor plugin recognise it by the name of this file.
[Tool]
public sealed partial class KitData : Resource, IKitComponent
{
    /// <summary>What a file holds for a struct that the game lacks. It is kept, so that saving the file again loses nothing.</summary>
    private readonly Dictionary<string, Variant> _unknown = [];

    private string _structName = "";
    private DataStruct? _struct;
    private byte[] _record = [];

    /// <summary>The name of the struct, without its namespace. Setting it gives each field its default.</summary>
    [Export]
    public string StructName
    {
        get => _structName;
        set
        {
            // A struct that is refused throws, and then counts as unknown.
            (_structName, _struct, _record) = (value, null, []);
            _struct = DataStruct.Named(value);
            _record = [.. _struct?.Defaults ?? []];
            foreach (var (name, held) in _struct is null ? [] : _unknown.ToArray())
            {
                _unknown.Remove(name);
                _Set(name, held);
            }
            NotifyPropertyListChanged();
        }
    }

    KitEntity IKitComponent.Entity => throw new KitException($"{nameof(KitData)}.Entity",
        "this is a template, which is in no world", "Use the entity's Get and Set");

    Resource IKitTemplate.Native => this;

    /// <summary>Makes a template that holds a copy of <paramref name="value"/>. It is an engine resource, so make it once and keep it.</summary>
    public static KitData Of<T>(T value) where T : unmanaged =>
        new() { _struct = DataStruct.Of<T>(), _structName = typeof(T).Name, _record = DataStruct.BytesOf(ref value).ToArray() };

    /// <summary>Names one field of a struct for a <see cref="KitQuery"/>, as in <c>KitData.Field&lt;Health, int&gt;(nameof(Health.Points))</c>.</summary>
    /// <exception cref="KitException">The struct has no such field of type <typeparamref name="TField"/>.</exception>
    public static KitField<TField> Field<T, TField>(string name) where T : unmanaged where TField : unmanaged
    {
        DataStruct owner = DataStruct.Of<T>();
        int index = owner.IndexOf(name);
        return index >= 0 && owner.Fields[index].Type == typeof(TField) ? new(() => owner.Key, (uint)index)
            : throw new KitException($"{nameof(KitData)}.Field", $"{typeof(T).Name} has no {typeof(TField).Name} named {name}", "Pass the name of a field of that type");
    }

    /// <summary>A copy of its value.</summary>
    /// <exception cref="KitException">It holds another struct.</exception>
    public T As<T>() where T : unmanaged => _struct?.Type == typeof(T) ? MemoryMarshal.Read<T>(_record)
        : throw new KitException($"{nameof(KitData)}.As", $"the template holds {_structName}, not {typeof(T).Name}", "Check StructName first");

    /// <inheritdoc/>
    public override Godot.Collections.Array<Godot.Collections.Dictionary> _GetPropertyList() =>
        [.. _struct?.Fields.Select(field => field.Describe()) ?? _unknown.Select(it => new Godot.Collections.Dictionary
        {
            ["name"] = it.Key,
            ["type"] = (long)it.Value.VariantType,
            ["usage"] = (long)(PropertyUsageFlags.Default | PropertyUsageFlags.ReadOnly),
        })];

    /// <inheritdoc/>
    public override Variant _Get(StringName property) => FieldNamed(property)?.Read(_record) ?? _unknown.GetValueOrDefault(property);

    /// <inheritdoc/>
    public override bool _Set(StringName property, Variant value)
    {
        if (FieldNamed(property) is { } field)
        {
            if (!field.TryWrite(_record, value))
            {
                GD.PushError($"{_structName}.{field.Name}: {GD.VarToStr(value)} does not fit a {field.Type.Name}. Nothing was changed; give it a value that fits.");
            }
            return true;
        }
        string name = property;
        bool isUnknown = _struct is null && name != "script" && !name.StartsWith("resource_") && !name.Contains('/');
        if (isUnknown)
        {
            _unknown[name] = value;
        }
        return isUnknown;
    }

    /// <inheritdoc/>
    public override bool _PropertyCanRevert(StringName property) => FieldNamed(property) is not null;

    /// <inheritdoc/>
    public override Variant _PropertyGetRevert(StringName property) => FieldNamed(property)?.Read(_struct!.Defaults) ?? default;

    /// <summary>Shows the struct's name only while it needs correcting.</summary>
    public override void _ValidateProperty(Godot.Collections.Dictionary property)
    {
        if (_struct is not null && property["name"].AsStringName() == PropertyName.StructName)
        {
            property["usage"] = (long)PropertyUsageFlags.Storage;
        }
    }

    /// <summary>For the editor's Add Component menu, which calls it by name.</summary>
    internal static string[] ListStructs() => [.. DataStruct.Names.Order()];

    private DataField? FieldNamed(string name) => Array.Find(_struct?.Fields ?? [], field => field.Name == name);

    /// <summary>The native library calls it by name.</summary>
    private byte[] GetRecord() => _record;
}
