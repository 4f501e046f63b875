#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization.Metadata;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2026, IL2055, IL2070, IL2075, IL3050

namespace Ferrokit.Codec;

/// <summary>
/// The names of the types that a save may choose from. A name is looked up only among built-in types,
/// enums, registered classes, and what the member's declared type leads to. So a file cannot bring in a
/// class that the game's code does not allow in that place.
/// </summary>
internal sealed class TypeNames
{
    /// <summary>The runtime never frees a generic type that it has made, so a file may not ask for any number.</summary>
    public const int MaxPerSave = 4096;

    private const int MaxLength = 500;

    private static readonly Dictionary<Type, string> Keywords = new()
    {
        [typeof(object)] = "object",
        [typeof(bool)] = "bool",
        [typeof(char)] = "char",
        [typeof(string)] = "string",
        [typeof(sbyte)] = "sbyte",
        [typeof(byte)] = "byte",
        [typeof(short)] = "short",
        [typeof(ushort)] = "ushort",
        [typeof(int)] = "int",
        [typeof(uint)] = "uint",
        [typeof(long)] = "long",
        [typeof(ulong)] = "ulong",
        [typeof(float)] = "float",
        [typeof(double)] = "double",
        [typeof(decimal)] = "decimal",
    };

    private static readonly Lazy<Type[]> BuiltIn = new(() =>
    [
        .. Scalars.All.Keys,
        .. GodotValues.All.Keys,
        .. Collections.Definitions,
        typeof(object),
        typeof(Nullable<>),
        typeof(KeyValuePair<,>),
        typeof(JsonElement),
        typeof(JsonNode),
        typeof(JsonObject),
        typeof(JsonArray),
        typeof(ValueTuple<>),
        typeof(ValueTuple<,>),
        typeof(ValueTuple<,,>),
        typeof(ValueTuple<,,,>),
        typeof(ValueTuple<,,,,>),
        typeof(ValueTuple<,,,,,>),
        typeof(ValueTuple<,,,,,,>),
        typeof(ValueTuple<,,,,,,,>),
        typeof(Tuple<>),
        typeof(Tuple<,>),
        typeof(Tuple<,,>),
        typeof(Tuple<,,,>),
        typeof(Tuple<,,,,>),
        typeof(Tuple<,,,,,>),
        typeof(Tuple<,,,,,,>),
        typeof(Tuple<,,,,,,,>),
    ]);

    private static readonly ConcurrentDictionary<Assembly, Type[]> AssemblyTypes = new();

    private readonly List<(string Name, Type Type)> _registered = [];
    private readonly ConcurrentDictionary<(Type Declared, JsonPolymorphismOptions? Listed), Type[]> _scopes = new();
    private readonly ConcurrentDictionary<(Type Declared, JsonPolymorphismOptions? Listed, Type Actual), string?> _names = new();

    /// <summary>The type as C# spells it, without namespaces.</summary>
    public static string Display(Type type) => Spell(type, ShortName);

    /// <summary>Allows a class under a name. Earlier names still load, and the latest one is saved. Gives the cause of a refusal.</summary>
    public string? Register(Type type, string name)
    {
        name = name.Length > 0 ? name : ShortName(type.Definition());
        if (name.Length > MaxLength / 4 || !name.All(IsNameLetter))
        {
            return $"\"{name}\" cannot name a class";
        }
        if (_registered.Exists(known => known.Name == name && known.Type != type.Definition()) || BuiltIn.Value.Any(known => Matches(known, name, type.GenericTypeArguments.Length)))
        {
            return $"another class is called {name}";
        }
        _registered.RemoveAll(known => known.Name == name);
        _registered.Add((name, type.Definition()));
        _scopes.Clear();
        _names.Clear();
        return null;
    }

    /// <summary>The name that <see cref="Find"/> takes back to the type, or null if the type is not allowed here.</summary>
    public string? NameOf(Type actual, Type declared, JsonPolymorphismOptions? listed) => _names.GetOrAdd((declared, listed, actual), static (key, names) =>
    {
        Type[] scope = names.ScopeOf(key.Declared, key.Listed);
        string name = Spell(key.Actual, part => names._registered.FindLast(known => known.Type == part).Name
            ?? (names.Lookup(ShortName(part), part.GetGenericArguments().Length, scope) == part ? ShortName(part) : LongName(part)));
        return names.Find(name, key.Declared, key.Listed) == key.Actual ? name : null;
    }, this);

    public Type? Find(string name, Type declared, JsonPolymorphismOptions? listed)
    {
        int at = 0;
        Type? found = name.Length <= MaxLength ? Parse(name, ref at, ScopeOf(declared, listed)) : null;
        return at == name.Length && declared.IsAssignableFrom(found) ? found : null;
    }

    public bool HasHeirs(Type type) => ScopeOf(type, null).Any(other => other.IsSubclassOf(type));

    private static string Spell(Type type, Func<Type, string> nameOf) =>
        type.IsArray ? $"{Spell(type.GetElementType()!, nameOf)}[{new string(',', type.GetArrayRank() - 1)}]"
        : type.IsConstructedGenericType ? $"{nameOf(type.Definition())}<{string.Join(",", type.GenericTypeArguments.Select(argument => Spell(argument, nameOf)))}>"
        : nameOf(type);

    private static string ShortName(Type type) =>
        Keywords.GetValueOrDefault(type) ?? (type.Namespace == "Godot.Collections" ? "Godot." : "") + type.Name.Split('`')[0];

    private static string LongName(Type type) =>
        (type.DeclaringType is { } outer ? LongName(outer) + "+" : type.Namespace is { } space ? space + "." : "global.") + type.Name.Split('`')[0];

    private static bool IsNameLetter(char letter) => char.IsLetterOrDigit(letter) || letter is '_' or '.' or '+';

    private static bool Matches(Type type, string name, int arity) =>
        !type.IsArray && type.GetGenericArguments().Length == arity && (ShortName(type) == name || LongName(type) == name);

    private static Type? Only(IEnumerable<Type> types, string name, int arity) =>
        types.Where(type => Matches(type, name, arity)).Distinct().ToArray() is [var only] ? only : null;

    private static Type[] TypesIn(Assembly assembly) => AssemblyTypes.GetOrAdd(assembly, static assembly =>
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return [.. partly.Types.OfType<Type>()];
        }
    });

    /// <summary>The definitions that a type is spelled with.</summary>
    private static IEnumerable<Type> PartsOf(Type type) =>
        type.IsArray ? PartsOf(type.GetElementType()!) : type.GenericTypeArguments.SelectMany(PartsOf).Prepend(type.Definition());

    /// <summary>Nearly any class is an <c>object</c> or an <c>IDisposable</c>, so of a library's types only the comparers have heirs.</summary>
    private static IEnumerable<Type> HeirsOf(Type definition) => definition.IsSealed || (definition.IsLibrary() && !Comparers.IsInterface(definition)) ? []
        : new[] { definition.Assembly, typeof(TypeNames).Assembly }.Distinct().SelectMany(TypesIn)
            .Where(type => !type.IsLibrary() && type.AndBases().Concat(type.GetInterfaces()).Any(parent => parent.Definition() == definition));

    private Type[] ScopeOf(Type declared, JsonPolymorphismOptions? listed) => _scopes.GetOrAdd((declared, listed), static (key, names) =>
    {
        // A base that lists its subclasses allows no others.
        IEnumerable<Type> heirs = key.Listed?.DerivedTypes.SelectMany(derived => PartsOf(derived.DerivedType)) ?? PartsOf(key.Declared).SelectMany(HeirsOf);
        return [.. PartsOf(key.Declared).Concat(heirs).Concat(names._registered.SelectMany(known => HeirsOf(known.Type))).Distinct()];
    }, this);

    private Type? Parse(string text, ref int at, Type[] scope)
    {
        int start = at;
        while (at < text.Length && IsNameLetter(text[at]))
        {
            at++;
        }
        string name = text[start..at];
        var arguments = new List<Type?>();
        if (Skip(text, ref at, '<'))
        {
            do
            {
                arguments.Add(Parse(text, ref at, scope));
            }
            while (Skip(text, ref at, ','));
            if (!Skip(text, ref at, '>') || arguments.Contains(null))
            {
                return null;
            }
        }
        Type? type = Lookup(name, arguments.Count, scope);
        try
        {
            type = arguments.Count > 0 ? type?.MakeGenericType([.. arguments!]) : type;
            while (Skip(text, ref at, '['))
            {
                int rank = 1;
                for (; Skip(text, ref at, ','); rank++) { }
                type = !Skip(text, ref at, ']') ? null : rank == 1 ? type?.MakeArrayType() : type?.MakeArrayType(rank);
            }
            return type;
        }
        catch (Exception exception) when (exception is ArgumentException or TypeLoadException or NotSupportedException)
        {
            return null;
        }
    }

    private static bool Skip(string text, ref int at, char wanted)
    {
        bool isThere = at < text.Length && text[at] == wanted;
        at += isThere ? 1 : 0;
        return isThere;
    }

    private Type? Lookup(string name, int arity, Type[] scope) =>
        _registered.Find(known => known.Name == name && known.Type.GetGenericArguments().Length == arity).Type
        ?? Only(BuiltIn.Value, name, arity)
        ?? Only(scope, name, arity)
        ?? Only(Inert(name), name, arity);

    /// <summary>Enums are only numbers, and engine objects are only ever built by the subsystem.</summary>
    private static IEnumerable<Type> Inert(string name) =>
        TypesIn(typeof(TypeNames).Assembly)
            .Concat(new[] { typeof(object), typeof(Godot.GodotObject) }.Select(anchor => name.Contains('.') ? anchor.Assembly.GetType(name) : null).OfType<Type>())
            .Where(type => type.IsEnum || type.IsAssignableTo(typeof(Godot.GodotObject)));
}
