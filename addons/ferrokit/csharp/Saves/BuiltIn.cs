#nullable enable
using System.Linq;
using Godot;

namespace Ferrokit;

/// <summary>The addon's own serializers and ciphers, which are GDScript classes.</summary>
internal static class BuiltIn
{
    public static GodotObject New(string className)
    {
        var entry = ProjectSettings.GetGlobalClassList().FirstOrDefault(entry => entry["class"].AsString() == className)
            ?? throw new KitException(className, "the project does not know this class", "Open the project in the editor, so that it finds the addon's scripts");
        return GD.Load<GDScript>(entry["path"].AsString()).New().Take<GodotObject>();
    }

    public static string? NameOf(GodotObject native) => native.GetScript().Take<Script>()?.GetGlobalName();
}
