#nullable enable
using System;
using Godot;

namespace Ferrokit;

/// <summary>The C# side of one of Ferrokit's nodes.</summary>
public abstract class KitNode : KitObject
{
    private protected KitNode(GodotObject native) : base(native) { }

    /// <summary>The node itself, to name, move or free it.</summary>
    public Node Node => (Node)Native;

    /// <summary>Makes a node of the engine class named like <typeparamref name="T"/>, as a child of <paramref name="parent"/>.</summary>
    private protected static Node NewChild<T>(Node parent, Action<Node>? prepare = null) where T : KitNode
    {
        string name = typeof(T).Name;
        MainThread.Require($"{name}.Create");
        if (!GodotObject.IsInstanceValid(parent))
        {
            throw new KitException($"{name}.Create", "the parent is null or was freed", "Pass a node that exists");
        }
        var node = (Node)Instantiate(name);
        prepare?.Invoke(node);
        parent.AddChild(node, forceReadableName: true);
        if (node.GetParent() is null)
        {
            node.Free();
            throw new KitException($"{name}.Create", "the parent cannot take a child now", "Call it from the parent's own _Ready, or later");
        }
        return node;
    }
}
