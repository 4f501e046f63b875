#nullable enable
namespace Ferrokit;

/// <summary>The hooks of any node in a pooled scene. Its <c>_Ready</c> runs only once in its life.</summary>
/// <remarks>The engine finds them by name, so implement them as public methods, not explicitly.</remarks>
public interface IPoolable
{
    /// <summary>Runs each time that the node is handed out.</summary>
    void OnPoolAcquire() { }

    /// <summary>Runs each time that the node is given back.</summary>
    void OnPoolRelease() { }
}
