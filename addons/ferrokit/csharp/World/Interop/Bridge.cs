#nullable enable
using System;
using System.Reflection;
using Godot;
using Godot.Collections;

// Godot keeps all of a game's own assembly when it trims.
#pragma warning disable IL2026

namespace Ferrokit.Interop;

/// <summary>What the native library asks of C# by name. It loads this script by its path.</summary>
internal sealed partial class Bridge : RefCounted
{
    /// <summary>Runs when the game starts.</summary>
    internal static void ReportMismatches()
    {
        if (Handshake.Fault is not null)
        {
            GD.PushError($"Ferrokit: {Handshake.Fault}");
            return;
        }
        foreach (DeclaredClass declared in DeclaredClasses.All)
        {
            if (declared.IsStale)
            {
                GD.PushError(declared.Fault().Message);
            }
        }
    }

    internal static GodotObject GetStateBridge() => StateBridge.Instance;

    internal static string[] ListStructs() => KitData.ListStructs();

    /// <summary>Declares the <c>[KitData]</c> struct with this name to the library, if the game has one.</summary>
    internal static void DeclareStruct(string name)
    {
        try
        {
            _ = DataStruct.Named(name)?.Key;
        }
        catch (KitException refusal)
        {
            GD.PushError(refusal.Message);
        }
    }

    /// <summary>The paths of the components that a scene file can name, by those names.</summary>
    internal static Dictionary ListGlobalComponents()
    {
        var paths = new Dictionary();
        foreach (Type type in typeof(Bridge).Assembly.GetTypes())
        {
            if (type.IsSubclassOf(typeof(KitComponent)) && type.IsDefined(typeof(GlobalClassAttribute), inherit: false)
                && type.GetCustomAttribute<ScriptPathAttribute>(inherit: false) is { } script)
            {
                paths[type.Name] = script.Path;
            }
        }
        return paths;
    }
}
