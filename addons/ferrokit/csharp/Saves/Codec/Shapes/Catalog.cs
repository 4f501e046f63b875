#nullable enable
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

#pragma warning disable IL2055, IL2070, IL2075, IL3050

namespace Ferrokit.Codec;

/// <summary>The <see cref="Shape"/> of each type under one set of options.</summary>
internal sealed class Catalog
{
    private readonly JsonConverter[] _gamesConverters;
    private readonly ConcurrentDictionary<Type, Shape> _shapes = new();
    private readonly ConcurrentDictionary<Type, JsonTypeInfo?> _contracts = new();
    private readonly ConcurrentDictionary<Type, Type> _savedTypes = new();
    private readonly ConcurrentDictionary<Type, bool> _isData = new();
    private readonly ConcurrentDictionary<Type, Composite> _unexported = new();

    /// <summary>Whether a resolver of the game's may have changed how members are read and set.</summary>
    private readonly bool _hasOwnResolver;

    public Catalog(JsonSerializerOptions given)
    {
        _gamesConverters = [.. given.Converters];
        _hasOwnResolver = given.TypeInfoResolver is not (null or JsonSerializerContext or DefaultJsonTypeInfoResolver { Modifiers.Count: 0 })
            || given.TypeInfoResolver?.GetType().IsSubclassOf(typeof(DefaultJsonTypeInfoResolver)) == true;
        Options = new(given) { IncludeFields = true, MaxDepth = JsonBridge.MaxDepth };
        Options.NumberHandling |= JsonNumberHandling.AllowReadingFromString;
        // This resolver, which emits code, is used only where no source-generated context was given.
#pragma warning disable IL2026
        Options.TypeInfoResolver ??= new DefaultJsonTypeInfoResolver { Modifiers = { SaveConverters.LoadWhatIsSaved } };
#pragma warning restore IL2026
        SaveConverters.AddTo(Options);
        Options.MakeReadOnly();
    }

    /// <summary>The game's options, with the converters that its own converters may need.</summary>
    public JsonSerializerOptions Options { get; }

    /// <summary>The shape of a type. That of a nullable struct is the struct's.</summary>
    public Shape Of(Type type) => _shapes.GetOrAdd(type, static (type, catalog) => catalog.Find(type), this);

    public Flat? FlatOf(Composite shape) => (shape.Flat ??= new(_hasOwnResolver ? null : Flat.Of(shape, this))).Value;

    /// <inheritdoc cref="Composite.OfUnexported"/>
    public Composite UnexportedOf(Type type) => _unexported.GetOrAdd(type, Composite.OfUnexported, Options);

    /// <summary>The type that a value is saved as. A class that only .NET or the compiler can name counts as what it stands for.</summary>
    public Type SavedType(Type actual) => _savedTypes.GetOrAdd(actual, static (type, catalog) => catalog.Of(type) is Leaf { IsOpaque: true } && !type.IsLibrary() ? type : StandIn(type), this);

    /// <summary>The subclasses that <see cref="JsonDerivedTypeAttribute"/> lists for a type.</summary>
    public JsonPolymorphismOptions? PolymorphismOf(Shape shape) => shape is Composite { Constructor: not null } or Open { Usual: null } ? ContractOf(shape.Type)?.PolymorphismOptions : null;

    /// <summary>Whether it is a class of the game's that the options' context does not list.</summary>
    public bool IsOutsideContext(Type type) => Of(type) is Composite { Items: null, Contract: null } && !type.IsLibrary();

    /// <summary>Whether its values hold no objects: they are leaves, or collections and structs of those.</summary>
    public bool IsData(Type type) => _isData.GetOrAdd(type, static (type, catalog) => catalog.IsData(type, []), this);

    private static Type StandIn(Type type)
    {
        if (type.IsAssignableTo(typeof(JsonValue)))
        {
            return typeof(JsonNode);
        }
        bool isUnnamed = type.Name.StartsWith('<') || (type.IsLibrary() && (!type.IsPublic || type.BaseType?.Namespace == "System.Collections.Frozen"));
        if (type.IsArray || !isUnnamed || !type.IsAssignableTo(typeof(IEnumerable)))
        {
            return type;
        }
        return type.AndBases().FirstOrDefault(level => level is { IsPublic: true, Namespace: "System.Collections.Frozen" } && Collections.IsKnown(level))
            ?? (type.IsAssignableTo(typeof(IDictionary)) ? type
                : typeof(List<>).MakeGenericType(Array.Find(type.GetInterfaces(), face => face.Definition() == typeof(IEnumerable<>))?.GenericTypeArguments ?? [typeof(object)]));
    }

    private bool IsData(Type type, HashSet<Type> open) => open.Count < 16 && !open.Contains(type) && Of(type) switch
    {
        Leaf leaf => !leaf.Type.IsAssignableTo(typeof(GodotObject)),
        Wrapper wrapper => IsData(wrapper.Inner, [.. open, type]),
        Open { Usual: { } usual } => IsData(usual, [.. open, type]),
        Composite { Constructor: null, Items: { } items } => IsData(items.Key ?? items.Item, [.. open, type]) && IsData(items.Item, [.. open, type]),
        Composite { Type.IsValueType: true, Refusal: null } value => value.Members.All(member => member.Kind != MemberKind.Stored || IsData(member.Type, [.. open, type])),
        _ => false,
    };

    /// <summary>Asks the resolver itself, since the options would also check, and refuse, what only System.Text.Json cannot do.</summary>
    private JsonTypeInfo? ContractOf(Type type) => _contracts.GetOrAdd(type, static (type, options) => options.TypeInfoResolver!.GetTypeInfo(type, options), Options);

    private Shape Find(Type type)
    {
        try
        {
            return Choose(type);
        }
        catch (Exception exception) when (exception is InvalidOperationException or NotSupportedException or ArgumentException)
        {
            return new Unsupported(type, $"the type {TypeNames.Display(type)} cannot be used: {exception.Message}");
        }
    }

    private Shape Choose(Type type)
    {
        if (Array.Exists(_gamesConverters, converter => converter.CanConvert(type)) && !type.IsEnum)
        {
            return Converters.ForType(type, Options);
        }
        if (Nullable.GetUnderlyingType(type) is { } underlying)
        {
            return Of(underlying);
        }
        if ((Scalars.All.GetValueOrDefault(type) ?? GodotValues.All.GetValueOrDefault(type)) is { } leaf)
        {
            return leaf;
        }
        if (type.IsAssignableTo(typeof(GodotObject)))
        {
            return GodotValues.Object(type);
        }
        if (type.IsAssignableTo(typeof(Delegate)) || type.IsPointer || type.IsFunctionPointer || type.IsPrimitive || HasUnnamedFields(type))
        {
            return new Unsupported(type, $"a {TypeNames.Display(type)} cannot be saved. Mark the member with [JsonIgnore]");
        }
        if (type == typeof(KitWorldCapture))
        {
            return new Unsupported(type, "a KitWorldCapture loads as a Dictionary. Declare the member as a Variant");
        }
        if (Collections.WrapperOf(type) is { } wrapper)
        {
            return wrapper;
        }
        return Collections.Of(type) is { } items && !(type.IsAbstract && items is MutableCollection) ? new Composite(type, items) : ChooseByContract(type);
    }

    private Shape ChooseByContract(Type type)
    {
        JsonTypeInfo? contract = ContractOf(type);
        if (type.IsEnum)
        {
            return contract is null || Converters.WritesNumbers(type, Options) ? Scalars.Enum(type, Options) : Converters.ForType(type, Options);
        }
        if (contract is null && Converters.FromAttribute(type, type) is not null)
        {
            return new Unsupported(type, NotInContext(type));
        }
        if (type != typeof(object) && (Converters.IsCustom(contract?.Converter) || type.Assembly == typeof(JsonNode).Assembly))
        {
            return Converters.ForType(type, Options);
        }
        if (type.IsAbstract || type == typeof(object))
        {
            return new Open(type, Collections.UsualFor(type));
        }
        // Trimming may have removed the fields of another assembly's class.
        bool mayBeTrimmed = contract is null && !type.IsLibrary() && type.Assembly != typeof(Catalog).Assembly;
        return mayBeTrimmed ? new Unsupported(type, NotInContext(type)) : new Composite(type, contract, Options);
    }

    public static string NotInContext(Type type) =>
        $"the source-generated context does not list {TypeNames.Display(type)}. Add a [JsonSerializable] for it";

    /// <summary>An inline array or a fixed buffer, of which reflection sees only the first item.</summary>
    private static bool HasUnnamedFields(Type type) => type.IsDefined(typeof(InlineArrayAttribute), false) || type.IsDefined(typeof(UnsafeValueTypeAttribute), false);
}
