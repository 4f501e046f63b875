#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2070, IL2075, IL2080

namespace Ferrokit.Interop;

/// <summary>What is known about a class that extends <see cref="KitComponent"/>.</summary>
internal sealed class ScriptClass
{
    private const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly Dictionary<Type, ScriptClass> Known = [];

    private readonly Type _type;
    private readonly (FieldInfo Info, bool IsExported)[] _fields;

    /// <summary>Nothing tells which field is behind such a property, unless it is an automatic one.</summary>
    private readonly PropertyInfo[] _exportedObjects;

    private ScriptClass(Type type)
    {
        _type = type;
        MemberInfo[] members = [.. Lineage(type).SelectMany(each => each.GetMembers(Any | BindingFlags.DeclaredOnly))];
        EntityMembers = [.. members.Where(member => member.IsDefined(typeof(ExportEntityAttribute))).Select(member => new EntityMember(member))];
        var exported = members.Where(member => member.IsDefined(typeof(ExportAttribute))).Select(member => member.Name).ToHashSet();
        // The field of an automatic property is named "<Name>k__BackingField".
        _fields = [.. members.OfType<FieldInfo>().Select(field => (field, exported.Contains(field.Name.TrimStart('<').Split('>')[0])))];
        _exportedObjects = [.. members.OfType<PropertyInfo>().Where(it => exported.Contains(it.Name) && it.PropertyType.IsAssignableTo(typeof(GodotObject)))];
        CanBeMade = type.GetConstructor(Any, Type.EmptyTypes) is not null;
    }

    public bool CanBeMade { get; }

    public EntityMember[] EntityMembers { get; }

    /// <summary>Loader threads make templates too.</summary>
    public static ScriptClass Of(Type type)
    {
        lock (Known)
        {
            return Known.TryGetValue(type, out ScriptClass? known) ? known : Known[type] = new ScriptClass(type);
        }
    }

    /// <summary>The answer that <c>Description</c> in the library's <c>script.rs</c> reads.</summary>
    public Godot.Collections.Dictionary Describe()
    {
        bool IsOverridden(MethodInfo callback) =>
            _type.GetMethods().Any(method => method.DeclaringType != typeof(KitBehaviour) && method.GetBaseDefinition().HasSameMetadataDefinitionAs(callback));
        var callbacks = typeof(KitBehaviour).GetMethods(Any | BindingFlags.DeclaredOnly).Where(method => method.IsVirtual && method.Name.StartsWith("On"));
        return new()
        {
            ["keys"] = TypeKeys.OfScript(_type).Select(key => (long)key).ToArray(),
            ["is_behaviour"] = _type.IsAssignableTo(typeof(KitBehaviour)),
            ["callbacks"] = callbacks.Where(IsOverridden).Select(method => "_" + method.Name.ToSnakeCase()).ToArray(),
            ["entities"] = EntityMembers.Where(member => !member.IsList).Select(member => member.Name).ToArray(),
            ["entity_lists"] = EntityMembers.Where(member => member.IsList).Select(member => member.Name).ToArray(),
        };
    }

    /// <summary>
    /// Collections are copied and objects shared. But an unexported field keeps the objects that the
    /// constructor made, since those of the template may refer to the template.
    /// </summary>
    public void Copy(KitComponent template, KitComponent copy)
    {
        foreach (var (field, isExported) in _fields)
        {
            object? value = field.GetValue(template);
            Containers.RequireEnd(value, field.Name);
            Containers.RequireEnd(field.GetValue(copy), field.Name);
            if (isExported || value is null || IsPlain(field.GetValue(copy)))
            {
                field.SetValue(copy, Containers.DeepCopyOf(value) ?? value);
            }
        }
        foreach (PropertyInfo property in _exportedObjects)
        {
            if (property.GetValue(template) is GodotObject value && !ReferenceEquals(value, property.GetValue(copy)))
            {
                property.SetValue(copy, value);
            }
        }
    }

    /// <summary>Whether it is a value, or a collection of nothing but values.</summary>
    private static bool IsPlain(object? value) => value switch
    {
        null or ValueType or string or StringName or NodePath => true,
        IDictionary dictionary => IsPlain(dictionary.Values),
        IEnumerable items => Containers.IsCollection(items) && items.Cast<object?>().All(IsPlain),
        _ => false,
    };

    private static IEnumerable<Type> Lineage(Type type) =>
        type == typeof(KitComponent) || type == typeof(KitBehaviour) ? [] : Lineage(type.BaseType!).Append(type);
}
