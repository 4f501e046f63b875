#nullable enable
using System;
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

    private ScriptClass(Type type)
    {
        _type = type;
        MemberInfo[] members = [.. Lineage(type).SelectMany(each => each.GetMembers(Any | BindingFlags.DeclaredOnly))];
        EntityMembers = [.. members.Where(member => member.IsDefined(typeof(ExportEntityAttribute))).Select(member => new EntityMember(member))];
        var exported = members.Where(member => member.IsDefined(typeof(ExportAttribute))).Select(member => member.Name).ToHashSet();
        // The field of an automatic property is named "<Name>k__BackingField".
        _fields = [.. members.OfType<FieldInfo>().Select(field => (field, exported.Contains(field.Name.TrimStart('<').Split('>')[0])))];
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

    /// <summary>Collections are copied and objects shared, but an unexported field keeps an object that the constructor made.</summary>
    public void Copy(KitComponent template, KitComponent copy)
    {
        foreach (var (field, isExported) in _fields)
        {
            object? value = field.GetValue(template);
            object? copied = Containers.DeepCopyOf(value);
            if (copied is not null || isExported || value is null or ValueType or string or StringName or NodePath or KitEntity || field.GetValue(copy) is null)
            {
                field.SetValue(copy, copied ?? value);
            }
        }
    }

    private static IEnumerable<Type> Lineage(Type type) =>
        type == typeof(KitComponent) || type == typeof(KitBehaviour) ? [] : Lineage(type.BaseType!).Append(type);
}
