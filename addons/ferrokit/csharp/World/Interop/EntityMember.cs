#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Godot;

namespace Ferrokit.Interop;

/// <summary>A field or property with <see cref="ExportEntityAttribute"/>, as the engine reads and writes it.</summary>
internal sealed class EntityMember
{
    private readonly Type _type;
    private readonly Func<object?, object?> _get;
    private readonly Action<object?, object?> _set;

    public EntityMember(MemberInfo member)
    {
        Name = member.Name;
        (_type, _get, _set) = member switch
        {
            FieldInfo field => (field.FieldType, field.GetValue, field.SetValue),
            PropertyInfo { CanRead: true, CanWrite: true } property =>
                (property.PropertyType, (Func<object?, object?>)property.GetValue, (Action<object?, object?>)property.SetValue),
            _ => throw Unfit(member),
        };
        IsList = _type == typeof(KitEntity[]) || _type == typeof(List<KitEntity>);
        if (!IsList && _type != typeof(KitEntity))
        {
            throw Unfit(member);
        }
    }

    public string Name { get; }

    public bool IsList { get; }

    public Variant Get(KitComponent component) => IsList
        ? new Godot.Collections.Array(((IEnumerable<KitEntity?>?)_get(component) ?? []).Select(ToVariant))
        : ToVariant((KitEntity?)_get(component));

    public void Set(KitComponent component, Variant value)
    {
        if (!IsList)
        {
            _set(component, ToEntity(value));
            return;
        }
        IEnumerable<KitEntity?> entities = value.AsGodotArray().Select(ToEntity);
        _set(component, _type.IsArray ? entities.ToArray() : entities.ToList());
    }

    /// <summary>An entity whose world is gone has no object in the engine.</summary>
    public static Variant ToVariant(KitEntity? entity) =>
        entity is not null && Table.EntityObject(in entity.Handle, out Cell result) == 0 ? result.TakeObject()! : default(Variant);

    private static KitEntity? ToEntity(Variant value) => value.AsGodotObject() is { } entity ? KitEntity.From(entity) : null;

    private static KitException Unfit(MemberInfo member) => new($"{member.DeclaringType!.Name}.{member.Name}",
        "[ExportEntity] does not fit it", "Make it a KitEntity, KitEntity[] or List<KitEntity> that can be read and written");
}
