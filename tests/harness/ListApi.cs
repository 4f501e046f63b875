using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Godot;

/// <summary>Writes what a game can use of the Ferrokit namespace, one entry a line: ListApi.cs -- FILE</summary>
public partial class ListApi : SceneTree
{
    private const BindingFlags Declared =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    public override void _Initialize()
    {
        Quit();
        var types = typeof(Ferrokit.KitException).Assembly.GetExportedTypes()
            .Where(type => type.Namespace == "Ferrokit" && !IsHidden(type) && !IsGodotsNameTable(type));
        File.WriteAllLines(OS.GetCmdlineUserArgs()[0], types.SelectMany(Entries));
    }

    private static bool IsGodotsNameTable(Type type) =>
        type.IsNested && type.Name is "MethodName" or "PropertyName" or "SignalName";

    // Godot's source generators mark their members in this way.
    private static bool IsHidden(MemberInfo member) =>
        member.GetCustomAttribute<EditorBrowsableAttribute>()?.State == EditorBrowsableState.Never;

    private static bool IsVisible(MethodBase? method) =>
        method is { IsPublic: true } or { IsFamily: true } or { IsFamilyOrAssembly: true };

    private static IEnumerable<string> Entries(Type type)
    {
        string name = Name(type);
        yield return $"{name} is {Kind(type)}{Constraints(type.GetGenericArguments())}";
        foreach (var parent in type.GetInterfaces().Except(type.BaseType?.GetInterfaces() ?? []).Append(type.BaseType))
        {
            if (parent is { IsVisible: true } && parent != typeof(object) && parent != typeof(ValueType) && !type.IsEnum)
                yield return $"{name} : {Name(parent)}";
        }
        foreach (var member in type.GetMembers(Declared).Where(member => !IsHidden(member)))
        {
            foreach (string entry in Describe(member))
                yield return $"{name}.{entry}";
        }
    }

    private static string Kind(Type type) => type switch
    {
        { IsEnum: true } => "an enum",
        { IsInterface: true } => "an interface",
        { IsValueType: true } => "a struct",
        { IsAbstract: true, IsSealed: true } => "a static class",
        { IsAbstract: true } => "an abstract class",
        { IsSealed: true } => "a sealed class",
        _ => "a class",
    };

    // Each accessor is an entry, so that a new setter is no change to the getter.
    private static IEnumerable<string> Describe(MemberInfo member) => member switch
    {
        ConstructorInfo it when IsVisible(it) => [$"new({Parameters(it.GetParameters())}){Modifiers(it)}"],
        MethodInfo it when IsVisible(it) && (!it.IsSpecialName || it.Name.StartsWith("op_")) && it.GetBaseDefinition() == it =>
            [$"{it.Name}{Arguments(it.GetGenericArguments())}({Parameters(it.GetParameters())}) -> {Name(it.ReturnType)}"
                + Constraints(it.GetGenericArguments()) + Modifiers(it)],
        PropertyInfo it => it.GetAccessors(nonPublic: true).Where(IsVisible).Select(accessor =>
            $"{it.Name}{Indices(it)}: {Name(it.PropertyType)} {{ {Accessor(it, accessor)} }}{Modifiers(accessor)}"),
        EventInfo it when IsVisible(it.AddMethod) => [$"{it.Name}: event {Name(it.EventHandlerType!)}{Modifiers(it.AddMethod!)}"],
        FieldInfo { IsPublic: true, IsLiteral: true } it => [$"{it.Name} = {Literal(it.GetRawConstantValue())}"],
        FieldInfo { IsSpecialName: false } it when it.IsPublic || it.IsFamily =>
            [$"{it.Name}: {Name(it.FieldType)}{(it.IsStatic ? " (static)" : "")}{(it.IsInitOnly ? " (readonly)" : "")}"],
        _ => [],
    };

    private static string Indices(PropertyInfo property) =>
        property.GetIndexParameters() is { Length: > 0 } indices ? $"[{Parameters(indices)}]" : "";

    private static string Accessor(PropertyInfo property, MethodInfo accessor) =>
        accessor == property.GetMethod ? "get"
        : accessor.ReturnParameter.GetRequiredCustomModifiers().Contains(typeof(IsExternalInit)) ? "init"
        : "set";

    private static string Modifiers(MethodBase method) =>
        (method.IsPublic ? "" : " (protected)") + method switch
        {
            _ when method.IsDefined(typeof(ExtensionAttribute)) => " (extension)",
            { IsStatic: true } => " (static)",
            { IsAbstract: true } => " (abstract)",
            { IsVirtual: true, IsFinal: false } => " (virtual)",
            _ => "",
        };

    private static string Parameters(ParameterInfo[] parameters) => string.Join(", ", parameters.Select(it =>
        (it.IsOut ? "out " : it.IsDefined(typeof(ParamArrayAttribute)) ? "params " : "")
        + $"{Name(it.IsOut ? it.ParameterType.GetElementType()! : it.ParameterType)} {it.Name}"
        + (it.HasDefaultValue ? $" = {Literal(it.DefaultValue)}" : "")));

    private static string Constraints(Type[] parameters) => string.Concat(parameters.Select(parameter =>
    {
        var special = parameter.GenericParameterAttributes & GenericParameterAttributes.SpecialConstraintMask;
        var all = parameter.GetGenericParameterConstraints().Select(Name).Concat(special == 0 ? [] : [special.ToString()]);
        return all.Any() ? $" where {parameter.Name} : {string.Join(", ", all)}" : "";
    }));

    private static string Arguments(Type[] types) => types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Name))}>";

    private static string Name(Type type) => type switch
    {
        { IsByRef: true } => $"ref {Name(type.GetElementType()!)}",
        { IsArray: true } => $"{Name(type.GetElementType()!)}[]",
        { IsGenericParameter: true } => type.Name,
        _ => (type.IsNested ? Name(type.DeclaringType!) + "." : "") + type.Name.Split('`')[0] + Arguments(type.GetGenericArguments()),
    };

    private static string Literal(object? value) => value switch
    {
        null => "default",
        string text => $"\"{text}\"",
        _ => Convert.ToString(value, CultureInfo.InvariantCulture)!,
    };
}
