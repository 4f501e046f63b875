#nullable enable
using System;
using System.Reflection;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>A type of component that is known at run time. A <see cref="Type"/> and a <see cref="GDScript"/> convert to it.</summary>
public readonly struct KitComponentType
{
    private readonly Type? _type;
    private readonly GDScript? _script;

    private KitComponentType(Type? type, GDScript? script) => (_type, _script) = (type, script);

    internal ulong Key => _type is not null ? TypeKeys.Of(_type)
        : _script is not null && ClassDB.IsParentClass(_script.GetInstanceBaseType(), EngineCalls.Name(nameof(KitComponent))) ? _script.GetInstanceId()
        : throw new KitException(nameof(KitComponentType), "the type is null, or a script that is no component", "Pass a script that extends KitComponent");

    /// <summary>Whether it is a <c>[KitData]</c> struct.</summary>
    internal bool IsStruct => _type is { IsValueType: true };

    /// <summary>A component's class, a base of one, a <c>[KitData]</c> struct, or an interface that components in C# have.</summary>
    public static implicit operator KitComponentType(Type type) => new(type, null);

    /// <summary>A script that extends <c>KitComponent</c> or <c>KitData</c>.</summary>
    public static implicit operator KitComponentType(GDScript script) => new(null, script);

    /// <summary>What GDScript would pass for it: a script, or a name.</summary>
    internal Variant ToVariant()
    {
        _ = Key;
        string? path = _type?.GetCustomAttribute<ScriptPathAttribute>(inherit: false)?.Path;
        return _script ?? (path is null ? (Variant)_type!.Name : GD.Load<Script>(path));
    }

    /// <summary>The engine's name for a field. Only a class that extends <see cref="KitComponent"/> keeps those of C#.</summary>
    internal string FieldName(string name) => _type is null || _type.IsAssignableTo(typeof(KitComponent)) ? name : name.TrimStart('_').ToSnakeCase();
}
