#nullable enable
using System;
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

    /// <summary>A component's class, a base of one, or an interface that components in C# have.</summary>
    public static implicit operator KitComponentType(Type type) => new(type, null);

    /// <summary>A script that extends <c>KitComponent</c>.</summary>
    public static implicit operator KitComponentType(GDScript script) => new(null, script);
}
