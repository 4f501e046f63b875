#nullable enable
using System;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>Extend it for a component of your own. Each entity gets its own object, with the template's fields.</summary>
/// <remarks>
/// Its fields are kept in snapshots and scene files, except for those that hold a node or a delegate, or
/// have <c>[NonSerialized]</c>. A scene file can only name a class that has <c>[GlobalClass]</c>.
/// </remarks>
// The native library and the editor plugin recognise a component by the name of this file.
public abstract partial class KitComponent : Resource, IKitComponent
{
    /// <inheritdoc/>
    public KitEntity Entity => EntityFor();

    Resource IKitTemplate.Native => this;

    internal Handle Handle { get; set; }

    /// <summary>Gives the engine <c>entity</c>, and the members with <see cref="ExportEntityAttribute"/>. An override must call it.</summary>
    public override Variant _Get(StringName property) =>
        EntityMemberNamed(property)?.Get(this) ?? (Handle.IsInWorld && property == EngineCalls.Name("entity") ? (Variant)Entity : default);

    /// <summary>Lets the engine set the members with <see cref="ExportEntityAttribute"/>. An override must call it.</summary>
    public override bool _Set(StringName property, Variant value)
    {
        EntityMember? member = EntityMemberNamed(property);
        member?.Set(this, value);
        return member is not null;
    }

    private protected KitEntity EntityFor([CallerMemberName] string member = "") => Entities.Find(Handle) ?? throw new KitException(
        $"{GetType().Name}.{member}", "this component is on no entity: it is a template, or still in its constructor",
        "Do this in OnCreate, or on the component that GetComponent gives");

    private EntityMember? EntityMemberNamed(StringName property) =>
        Array.Find(ScriptClass.Of(GetType()).EntityMembers, member => EngineCalls.Name(member.Name) == property);

    /// <summary>The native library calls it by name, before it spawns the first of a class.</summary>
    private Godot.Collections.Dictionary DescribeClass()
    {
        ScriptHooks.Install();
        return ScriptClass.Of(GetType()).Describe();
    }
}
