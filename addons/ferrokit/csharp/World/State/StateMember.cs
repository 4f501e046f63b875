#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json.Serialization;
using Ferrokit.Codec;
using Godot;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2070, IL2075

namespace Ferrokit.Interop;

/// <summary>A member that is part of a world's state, and that the engine does not reach by itself.</summary>
/// <param name="Name">What files call it.</param>
/// <param name="Type">The type that it is declared with.</param>
/// <param name="Read">Gives a Variant that the caller owns.</param>
/// <param name="Write">Throws if the value does not fit.</param>
internal sealed record StateMember(string Name, Type Type, Func<object, Variant> Read, Action<object, Variant> Write)
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly Dictionary<Type, StateMember[]> Known = [];

    /// <summary>How a scene file spells it, if that is not as any other value.</summary>
    public string Kind { get; private init; } = "";

    /// <summary>The field that holds it, unless it is reached in another way.</summary>
    public FieldInfo? Field { get; private init; }

    public static StateMember[] Of(Type type) => Known.TryGetValue(type, out StateMember[]? known) ? known : Known[type] = Find(type);

    /// <summary>The fields of a type that can be state, those of its bases first.</summary>
    public static IEnumerable<FieldInfo> FieldsOf(Type type) => type.AndBases().Reverse()
        .Where(level => !level.IsLibrary() || type.IsValueType || StateTypes.IsGenerator(level))
        .SelectMany(level => level.GetFields(Declared).OrderBy(field => field.MetadataToken))
        .Where(field => !IsForeign(field.FieldType) && !Has<NonSerializedAttribute>(field) && !Has<JsonIgnoreAttribute>(field));

    private static StateMember[] Find(Type type)
    {
        bool isScript = type.IsAssignableTo(typeof(GodotObject)), isComponent = type.IsAssignableTo(typeof(KitComponent));
        var members = new List<StateMember>();
        foreach (EntityMember member in isComponent ? ScriptClass.Of(type).EntityMembers : [])
        {
            members.Add(new(member.Name, typeof(KitEntity), it => member.Get((KitComponent)it), (it, value) => member.Set((KitComponent)it, value))
            {
                Kind = member.IsList ? "entities" : "entity",
            });
        }
        foreach (FieldInfo field in FieldsOf(type).Where(field => !(isScript && Has<ExportAttribute>(field)) && !(isComponent && Has<ExportEntityAttribute>(field))))
        {
            // A subclass may have a private field of the same name as its base.
            string name = members.Exists(other => other.Name == NameOf(field)) ? $"{field.DeclaringType!.Name}.{NameOf(field)}" : NameOf(field);
            members.Add(new(name, field.FieldType,
                it => StateValues.ToVariant(field.GetValue(it), field.FieldType),
                (it, value) => field.SetValue(it, StateValues.FromVariant(value, field.FieldType, field.GetValue(it))))
            {
                Kind = field.FieldType == typeof(KitEntity) ? "entity" : "",
                Field = field,
            });
        }
        if (type.AndBases().FirstOrDefault(Collections.IsKnown) is { } known && Collections.Of(known) is MutableCollection items)
        {
            members.Add(new("@items", known, it => StateValues.ItemsToVariant(it, items), (it, value) => items.Fill(it, StateValues.ItemsFromVariant(value, items))));
        }
        return [.. members];
    }

    /// <summary>Whether nothing that it can hold is state, so that it is left alone while it is null too.</summary>
    private static bool IsForeign(Type type) =>
        type.IsPointer || type.IsAssignableTo(typeof(Delegate)) || type.IsAssignableTo(typeof(Node)) || type == typeof(Callable);

    /// <summary>The field of an automatic property is named <c>&lt;Name&gt;k__BackingField</c>.</summary>
    private static string NameOf(FieldInfo field) => field.Name.TrimStart('<').Split('>')[0];

    private static bool Has<T>(FieldInfo field) where T : Attribute => field.IsDefined(typeof(T))
        || (field.Name.StartsWith('<') && field.DeclaringType!.GetProperty(NameOf(field), Declared)?.IsDefined(typeof(T)) == true);
}
