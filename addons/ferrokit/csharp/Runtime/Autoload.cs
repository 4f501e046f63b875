#nullable enable
using System;
using System.Linq;
using Godot;

namespace Ferrokit;

/// <summary>Finds one of the five autoloads, also when the project has given it another name.</summary>
internal sealed class Autoload<T>(string name, Func<GodotObject, T> wrap) where T : KitObject
{
    private T? _found;

    public T Get()
    {
        if (_found is { IsValid: true })
        {
            return _found;
        }
        MainThread.Require(name);
        Node? root = (Engine.GetMainLoop() as SceneTree)?.Root;
        Node? node = root?.GetChildren()
            .Where(child => child.IsClass(typeof(T).Name))
            .MinBy(child => child.Name == name ? 0 : 1);
        return _found = node is not null ? wrap(node) : throw new KitException(name, "the autoload is not in the tree",
            "Enable the Ferrokit plugin in Project Settings, and call it from _EnterTree or later");
    }
}
