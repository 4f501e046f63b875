#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Converts between components in C# and the engine's objects.</summary>
internal static class ComponentObjects
{
    /// <summary>The C# object for the engine's template, proxy or script object.</summary>
    public static IKitComponent Wrap(GodotObject component)
    {
        if (component is IKitComponent own)
        {
            return own;
        }
        Table.IdentifyObject(component.GetInstanceId(), out Found found).OrThrow(nameof(IKitComponent));
        return DeclaredClasses.WithKey(found.Key) switch
        {
            null => KitForeignComponent.From(component),
            { } declared => declared.Create(new Origin(found.Handle, found.Handle.IsInWorld ? null : (Resource)component)),
        };
    }

    /// <summary>Like <see cref="Wrap"/>, for a user's object.</summary>
    public static T Cast<T>(GodotObject? component) where T : KitNativeComponent
    {
        string name = typeof(T).Name;
        Handshake.Require($"{name}.From");
        KitObject.RequireClass(component, name);
        return Wrap(component) as T ?? throw new KitException($"{name}.From", $"{component.GetClass()} has no C# class", "Run `cargo xtask codegen`");
    }

    /// <summary>The engine's proxy, or script object, of a component in a world.</summary>
    public static Resource Native(in Handle component, string owner)
    {
        Table.ComponentObject(in component, out Cell result).OrThrow(owner);
        return (Resource)result.TakeObject()!;
    }

    /// <summary>The handle of any component.</summary>
    public static Handle HandleOf(IKitComponent component)
    {
        if (component is KitNativeComponent declared)
        {
            return declared.Handle;
        }
        Table.IdentifyObject(component.Native.GetInstanceId(), out Found found).OrThrow(nameof(IKitComponent));
        return found.Handle;
    }

    /// <summary>The engine's object, for a call that copies it.</summary>
    public static Resource TemplateOf(IKitTemplate? template, string owner, [CallerMemberName] string member = "")
    {
        if (template is KitComponent own && !ScriptClass.Of(own.GetType()).CanBeMade)
        {
            throw new KitException($"{owner}.{member}", $"{own.GetType().Name} has no constructor without parameters", "Add one, so that the component can be copied");
        }
        return template?.Native ?? throw new KitException($"{owner}.{member}", "a component is null", "Pass one that exists");
    }

    /// <summary>For an exported array of components.</summary>
    public static Godot.Collections.Array<Resource> ToArray(IEnumerable<IKitComponent> components, string owner, [CallerMemberName] string member = "")
    {
        var array = new Godot.Collections.Array<Resource>();
        foreach (IKitComponent component in components)
        {
            array.Add(TemplateOf(component, owner, member));
        }
        return array;
    }

    /// <summary>The reverse, without the empty slots that the inspector leaves.</summary>
    public static IKitComponent[] FromArray(Variant array) =>
        [.. array.Take<Godot.Collections.Array<GodotObject>>().Where(each => each is not null).Select(Wrap)];
}
