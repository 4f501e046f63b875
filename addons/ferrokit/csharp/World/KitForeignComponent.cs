#nullable enable
using Godot;

namespace Ferrokit;

using Interop;

/// <summary>A component that has no C# class: one in GDScript, one in Rust whose class was not generated, or a struct that was found by its <see cref="System.Type"/>.</summary>
public sealed class KitForeignComponent : KitObject, IKitComponent
{
    private KitForeignComponent(GodotObject native) : base(native) { }

    /// <inheritdoc/>
    public KitEntity Entity => Entities.Find(ComponentObjects.HandleOf(this)) ?? throw new KitException(NameOf(nameof(Entity)),
        "this is a template, which is in no world", "Use the component that GetComponent or AddComponent gives");

    Resource IKitTemplate.Native => (Resource)Native;

    /// <summary>One of its variables.</summary>
    public Variant this[string variable] { get => Native.Read(variable); set => Native.Write(variable, value.Copy()); }

    /// <summary>Makes a template from a script that extends <c>KitComponent</c>.</summary>
    public static KitForeignComponent Create(GDScript script) => From(script.New().Take<GodotObject>());

    /// <summary>Wraps one from the inspector or from GDScript.</summary>
    public static KitForeignComponent From(GodotObject component)
    {
        Handshake.Require($"{nameof(KitForeignComponent)}.From");
        RequireClass(component, nameof(KitComponent));
        return Wrap(component, native => new KitForeignComponent(native));
    }
}
