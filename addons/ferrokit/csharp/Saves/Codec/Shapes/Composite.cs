#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;

#pragma warning disable IL2070, IL2075

namespace Ferrokit.Codec;

/// <summary>A type that is saved as members, as items, or, for a game's subclass of a collection, as both.</summary>
internal sealed class Composite : Shape
{
    /// <summary>Stands for a member that a save does not have.</summary>
    public static readonly object Absent = new();

    private readonly Dictionary<string, int> _indices = [];
    private readonly Dictionary<string, int>? _indicesOfAnyCase;

    /// <summary>One of .NET's or Godot's collections.</summary>
    public Composite(Type type, Collection items) : base(type) => Items = items;

    /// <summary>Any other class or struct.</summary>
    public Composite(Type type, JsonTypeInfo? contract, JsonSerializerOptions options) : base(type)
    {
        Type? inherited = type.AndBases().FirstOrDefault(level => level.IsLibrary() && !type.IsLibrary() && Collections.IsKnown(level));
        Items = inherited is null ? null : Collections.Of(inherited);
        Contract = contract;
        // A context that was generated for writing only lists no members.
        bool listsMembers = contract?.Kind == JsonTypeInfoKind.Object && (contract.Properties.Count > 0 || contract.OriginatingResolver is not JsonSerializerContext);
        var found = new MemberFinder(type.AndBases().TakeWhile(level => level != inherited), listsMembers ? contract : null, options);
        Members = [.. found.Members];
        LeavesFieldsOut = found.LeavesFieldsOut;
        ExtensionData = Array.Find(Members, member => member.IsExtensionData);
        Constructor = new(type, Members, contract?.Kind == JsonTypeInfoKind.Object ? contract.CreateObject : null);
        RefusesUnknown = ExtensionData is null && (contract?.UnmappedMemberHandling ?? options.UnmappedMemberHandling) == JsonUnmappedMemberHandling.Disallow;
        AsItems = Items is null && Collections.ByInterface(type) is { } items ? new(type, items, Constructor) : null;
        Refusal = found.HidesState ? HiddenState(type)
            : Array.Find(Members, member => Marks.IsOwn(member.Name)) is { } reserved ? $"the name {reserved.Name} is reserved. Give the member another one"
            : null;
        _indicesOfAnyCase = options.PropertyNameCaseInsensitive ? new(StringComparer.OrdinalIgnoreCase) : null;
        foreach (int at in Enumerable.Range(0, Members.Length).Where(at => !Members[at].IsExtensionData))
        {
            _indices[Members[at].Name] = at;
            _indicesOfAnyCase?.TryAdd(Members[at].Name, at);
        }
    }

    /// <summary>The fields of a script class that the engine does not save. It is never constructed.</summary>
    private Composite(Type type, Member[] members) : base(type)
    {
        (Members, Constructor) = (members, new(type, [], () => throw new InvalidOperationException("Only the subsystem makes engine objects.")));
        _indices = Enumerable.Range(0, members.Length).ToDictionary(at => members[at].Name);
    }

    private Composite(Type type, Collection items, Constructor constructor) : base(type) => (Items, Constructor) = (items, constructor);

    public Member[] Members { get; } = [];

    public Collection? Items { get; }

    /// <summary>Null for one of .NET's or Godot's collections.</summary>
    public Constructor? Constructor { get; }

    public JsonTypeInfo? Contract { get; }

    /// <summary>The dictionary that takes the entries which are no member.</summary>
    public Member? ExtensionData { get; }

    /// <summary>The shape with which a game's own collection is read from a list of its items.</summary>
    public Composite? AsItems { get; }

    /// <summary>Why it cannot be saved. It can still be loaded from what its public members show.</summary>
    public string? Refusal { get; }

    public bool LeavesFieldsOut { get; }

    public bool RefusesUnknown { get; }

    /// <summary>Whether one that appears twice loads as one. Godot's arrays and dictionaries are values, as in GDScript.</summary>
    public bool HasIdentity => !Type.IsValueType && Type.Namespace != "Godot.Collections";

    /// <summary>Whether it can exist before its contents do.</summary>
    public bool CanBeEmpty => !Type.IsValueType && Items is not FixedCollection;

    /// <summary>A subclass whose constructor takes nothing has the comparer that the constructor chose.</summary>
    public int SavedComparers => Constructor is { HasChoices: false } ? 0 : Items?.Comparers.Length ?? 0;

    /// <summary>The declared type of the values in <see cref="ExtensionData"/>.</summary>
    public Type ExtensionType => ExtensionDictionary.GenericTypeArguments[1];

    private Type ExtensionDictionary => ExtensionData!.Type.GetInterfaces().Prepend(ExtensionData.Type).First(face => face.Definition() == typeof(IDictionary<,>));

    /// <summary>Set by <see cref="Catalog.FlatOf"/>, since the members' own shapes must exist first.</summary>
    public StrongBox<Flat?>? Flat { get; set; }

    /// <summary>The shape of what a class that extends one of Godot's holds besides its exported members and its signals.</summary>
    public static Composite OfUnexported(Type type, JsonSerializerOptions options)
    {
        Type[] levels = [.. type.AndBases().TakeWhile(level => !level.IsLibrary())];
        const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
        MemberInfo[] exported = [.. levels.SelectMany(level => level.GetMembers(Declared)).Where(member => member.IsDefined(typeof(Godot.ExportAttribute)))];
        return new(type, Array.FindAll(new MemberFinder(levels, null, options).Members, member =>
            member.Kind == MemberKind.Stored && !member.Type.IsDefined(typeof(Godot.SignalAttribute))
            && !exported.Any(other => other.Name == member.SourceName || (other is PropertyInfo && !member.IsPublic && member.IsCalled(other.Name)))));
    }

    /// <summary>The index of the member with this name in a save, or -1.</summary>
    public int IndexOf(string? name) => name is null ? -1 : _indices.TryGetValue(name, out int at) ? at : _indicesOfAnyCase?.GetValueOrDefault(name, -1) ?? -1;

    public IEnumerable<KeyValuePair<string, object?>> ExtensionEntries(object owner) =>
        (ExtensionData?.Get?.Invoke(owner) as IEnumerable)?.Cast<object>().Select(pair =>
            KeyValuePair.Create((string)pair.GetType().GetProperty("Key")!.GetValue(pair)!, pair.GetType().GetProperty("Value")!.GetValue(pair))) ?? [];

    public void SetExtensionEntries(object owner, object?[] entries)
    {
        if (ExtensionData!.Get?.Invoke(owner) is not { } dictionary)
        {
            Type type = Collections.UsualFor(ExtensionData.Type) ?? ExtensionData.Type;
            dictionary = type == typeof(System.Text.Json.Nodes.JsonObject) ? new System.Text.Json.Nodes.JsonObject() : Activator.CreateInstance(type)!;
            ExtensionData.Set?.Invoke(owner, dictionary);
        }
        Collections.ByInterface(dictionary.GetType())!.Fill(dictionary, entries);
    }

    private static string HiddenState(Type type) => $"a {TypeNames.Display(type)} cannot be saved, since .NET does not show its state. " + (
        type.IsAssignableTo(typeof(System.Random)) ? "Save a seed, or the State of a RandomNumberGenerator, and mark the member with [JsonIgnore]"
        : type.GetInterfaces().Any(Comparers.IsInterface) ? "Use a comparer class of your own"
        : "Give it a JsonConverter, or mark the member with [JsonIgnore]");
}
