#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Code that runs once a step over many entities. Extend it, and make it a child of a world.</summary>
/// <remarks>Systems run in tree order, after the behaviours and before physics. One that cannot process is skipped.</remarks>
// The native library recognises a system by the name of this file.
public abstract partial class KitSystem : Node
{
    private KitWorld2D? _world;
    private KitQuery? _query;

    /// <summary>Its parent.</summary>
    /// <exception cref="KitException">That is no world.</exception>
    public KitWorld2D World
    {
        get
        {
            Node? parent = GetParent();
            if (parent is null || (parent != _world?.Native && !parent.IsClass(nameof(KitWorld2D))))
            {
                throw new KitException($"{GetType().Name}.World", "its parent is no KitWorld2D", "Make it a child of a world, and call this from _Ready or later");
            }
            return _world = KitWorld2D.Of(parent);
        }
    }

    /// <summary>The entities that it works on. Set it in <c>_Ready</c>, for example to <c>World.Query&lt;Health&gt;()</c>.</summary>
    public KitQuery Query
    {
        get => _query ?? throw new KitException($"{GetType().Name}.Query", "it was never set", "Set it in _Ready");
        set => _query = value;
    }

    /// <summary>Called once a step.</summary>
    public abstract void OnUpdate(double delta);

    /// <summary>The native library calls it by name.</summary>
    private void _on_update(double delta) => OnUpdate(delta);
}
