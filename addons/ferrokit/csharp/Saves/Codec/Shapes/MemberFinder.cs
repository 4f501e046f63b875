#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2070, IL2075

namespace Ferrokit.Codec;

/// <summary>
/// Lists what an object consists of. System.Text.Json's contract gives the public members their names
/// and converters. The fields that it passes over are added, so that none is lost.
/// </summary>
internal sealed class MemberFinder
{
    private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private readonly JsonSerializerOptions _options;
    private readonly JsonTypeInfo? _contract;
    private readonly List<JsonPropertyInfo> _unmatched;
    private readonly List<Member> _members = [];
    private readonly HashSet<string> _propertyNames = [];
    private readonly List<string> _ignoredProperties = [];

    /// <param name="levels">The type, and those of its base classes that no collection accounts for.</param>
    /// <param name="contract">Null if System.Text.Json does not take the type for an object.</param>
    /// <param name="options">The game's options.</param>
    public MemberFinder(IEnumerable<Type> levels, JsonTypeInfo? contract, JsonSerializerOptions options)
    {
        (_options, _contract, _unmatched) = (options, contract, [.. contract?.Properties ?? []]);
        foreach (Type level in levels)
        {
            AddLevel(level);
        }
        // What is left was made by a game's resolver.
        foreach (JsonPropertyInfo made in _unmatched.Where(made => made.Get is not null || made.Set is not null))
        {
            Add(Describe(new(made.Name, made.Name, made.PropertyType, made.Set is null ? MemberKind.Computed : MemberKind.Accessor, made.Get, made.Set) { IsPublic = true }, null, made), "");
        }
        Member[] members = [.. _members.OrderBy(member => member.Order).ThenBy(member => !member.IsPublic)];
        Members = Array.ConvertAll(members, member => member.Kind == MemberKind.Stored ? member : member with { Twin = Array.FindIndex(members, field => IsTwin(member, field)) });
    }

    public Member[] Members { get; }

    /// <summary>Whether some field is not saved, so that it needs the constructor to give it a value.</summary>
    public bool LeavesFieldsOut { get; private set; }

    /// <summary>Whether a library's type keeps state that no public member shows.</summary>
    public bool HidesState { get; private set; }

    private bool IsGenerated => _contract?.OriginatingResolver is JsonSerializerContext;

    /// <summary>The fields behind a type's events, whose handlers are no data.</summary>
    public static IEnumerable<FieldInfo> EventFields(Type level) =>
        level.GetEvents(Declared).Select(declared => level.GetField(declared.Name, Declared)).OfType<FieldInfo>();

    private static bool IsTwin(Member property, Member field) =>
        field is { IsPublic: false, Kind: MemberKind.Stored, Converter: null, Type.IsValueType: false } && property is { Get: not null, Converter: null }
        && field.Type != typeof(string) && field.IsCalled(property.SourceName) && property.Type.IsAssignableFrom(field.Type);

    private static bool IsIgnored(MemberInfo member) => member.GetCustomAttribute<JsonIgnoreAttribute>(inherit: false)?.Condition == JsonIgnoreCondition.Always;

    /// <summary>The name in the source of what the compiler has called <c>&lt;Gold&gt;k__BackingField</c>.</summary>
    private static string SourceName(MemberInfo member) => member.Name is ['<', ..] ? member.Name[1..member.Name.IndexOf('>')] : member.Name;

    private static bool IsAutomatic(PropertyInfo property) =>
        property.GetAccessors(nonPublic: true).All(accessor => accessor.IsDefined(typeof(CompilerGeneratedAttribute)) || property.DeclaringType!.IsDefined(typeof(CompilerGeneratedAttribute)));

    private void AddLevel(Type level)
    {
        bool isLibrary = level.IsLibrary();
        List<FieldInfo> fields = [.. level.GetFields(Declared).Except(EventFields(level))];
        LeavesFieldsOut |= EventFields(level).Any();
        foreach (PropertyInfo property in level.GetProperties(Declared).Where(property => property.GetIndexParameters().Length == 0))
        {
            // A library's field is only trusted to last where a public property shows it.
            FieldInfo? field = isLibrary
                ? fields.Find(field => !field.IsPublic && property.GetMethod?.IsPublic == true && field.FieldType == property.PropertyType && Member.AreAlike(SourceName(field), property.Name))
                : fields.Find(field => field.Name.StartsWith($"<{property.Name}>", StringComparison.Ordinal) && IsAutomatic(property));
            // The field behind a property that a subclass overrides or hides is left for the loop below.
            if (_propertyNames.Add(property.Name))
            {
                fields.Remove(field!);
                AddProperty(property, field, isLibrary);
            }
        }
        foreach (FieldInfo field in fields)
        {
            if (isLibrary && !field.IsPublic)
            {
                HidesState = true;
            }
            else
            {
                AddField(field);
            }
        }
    }

    private void AddProperty(PropertyInfo property, FieldInfo? field, bool isLibrary)
    {
        JsonPropertyInfo? info = Match(property);
        bool isPublic = property.GetAccessors().Length > 0 || property.IsDefined(typeof(JsonIncludeAttribute));
        if (IsIgnored(property) || (isPublic && info is null && _contract is not null && property.GetMethod?.IsPublic == true) || field?.IsDefined(typeof(NonSerializedAttribute)) == true)
        {
            _ignoredProperties.Add(property.Name);
            LeavesFieldsOut |= field is not null;
            return;
        }
        if ((!isPublic && field is null && info is null) || property.PropertyType is { IsByRefLike: true } or { IsByRef: true })
        {
            return;
        }
        // A generated contract has accessors that throw in place of those that are init-only or not public.
        bool isInitOnly = property.SetMethod?.ReturnParameter.GetRequiredCustomModifiers().Contains(typeof(IsExternalInit)) == true;
        Action<object, object?>? set = IsGenerated && (isInitOnly || property.SetMethod?.IsPublic != true) ? null : info?.Set;
        Func<object, object?>? get = IsGenerated && property.GetMethod?.IsPublic != true ? null : info?.Get;
        bool isReadable = property.GetMethod?.IsPublic == true || (property.CanRead && property.IsDefined(typeof(JsonIncludeAttribute)));
        Member member = field is null
            ? new(NameOf(property), property.Name, property.PropertyType, property.CanWrite ? MemberKind.Accessor : MemberKind.Computed,
                get ?? (isReadable ? property.GetValue : null), set ?? (property.CanWrite ? property.SetValue : null))
            : new(NameOf(property), property.Name, property.PropertyType, MemberKind.Stored,
                (isLibrary ? null : get) ?? field.GetValue, (isLibrary ? null : set) ?? field.SetValue);
        Add(Describe(member with { Field = field, IsPublic = isPublic, IsReadOnly = field?.IsInitOnly == true }, property, info), property.DeclaringType!.Name);
    }

    private void AddField(FieldInfo field)
    {
        JsonPropertyInfo? info = Match(field);
        bool isBehindIgnored = !field.IsPublic && !field.IsDefined(typeof(JsonIncludeAttribute)) && _ignoredProperties.Exists(name => Member.AreAlike(name, SourceName(field)));
        bool isRemoved = field.IsPublic && info is null && _contract is not null && !IsGenerated;
        if (IsIgnored(field) || isBehindIgnored || isRemoved || (!field.IsPublic && field.IsDefined(typeof(NonSerializedAttribute))))
        {
            LeavesFieldsOut = true;
            return;
        }
        var member = new Member(NameOf(field), SourceName(field), field.FieldType, MemberKind.Stored, info?.Get ?? field.GetValue, info?.Set ?? field.SetValue)
        {
            Field = field,
            IsPublic = field.IsPublic || info is not null,
            IsReadOnly = field.IsInitOnly,
        };
        Add(Describe(member, field, info), field.DeclaringType!.Name);
    }

    private string NameOf(MemberInfo member) =>
        member.GetCustomAttribute<JsonPropertyNameAttribute>(inherit: false)?.Name ?? _options.PropertyNamingPolicy?.ConvertName(SourceName(member)) ?? SourceName(member);

    /// <summary>Takes the contract's entry for a member. A generated contract only tells its entries' names.</summary>
    private JsonPropertyInfo? Match(MemberInfo member)
    {
        bool canBeListed = member is FieldInfo { IsPublic: true } || (member is PropertyInfo property && property.GetAccessors().Length > 0) || member.IsDefined(typeof(JsonIncludeAttribute));
        JsonPropertyInfo? info = _unmatched.Find(info => info.AttributeProvider is MemberInfo source
            ? source.Name == member.Name && source.DeclaringType == member.DeclaringType
            : canBeListed && info.Name == NameOf(member) && (info.Get is not null || info.Set is not null));
        _unmatched.Remove(info!);
        return info;
    }

    private Member Describe(Member member, MemberInfo? source, JsonPropertyInfo? info)
    {
        JsonConverter? converter = info is null ? Converters.FromAttribute(source!, member.Type) : info.CustomConverter;
        JsonObjectCreationHandling handling = info?.ObjectCreationHandling ?? _contract?.PreferredPropertyObjectCreationHandling ?? _options.PreferredObjectCreationHandling;
        return member with
        {
            Name = info?.Name ?? member.Name,
            Order = info?.Order ?? 0,
            IsRequired = info?.IsRequired == true,
            IsExtensionData = info?.IsExtensionData == true,
            Populates = handling == JsonObjectCreationHandling.Populate,
            Converter = converter is null ? null : Converters.ForMember(member.Type, converter, _options),
            // A null or a zero that an attribute left out would load as the member's initial value.
            ShouldSave = source?.IsDefined(typeof(JsonIgnoreAttribute)) == true ? null : info?.ShouldSerialize,
        };
    }

    /// <summary>Of two members with one name, the public one keeps it, and the other gets its class's name in front.</summary>
    private void Add(Member member, string level)
    {
        int taken = _members.FindIndex(other => other.Name == member.Name);
        if (taken >= 0 && member.IsPublic && !_members[taken].IsPublic)
        {
            (member, _members[taken]) = (_members[taken], member);
        }
        while (_members.Exists(other => other.Name == member.Name))
        {
            member = member with { Name = $"{level}.{member.Name}" };
        }
        _members.Add(member);
        LeavesFieldsOut |= member.MayBeALock;
    }
}
