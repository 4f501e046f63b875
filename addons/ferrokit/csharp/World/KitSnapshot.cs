#nullable enable
namespace Ferrokit;

public sealed partial class KitSnapshot : System.IDisposable
{
    /// <summary>Whether it can be restored. If not, <see cref="Message"/> says why.</summary>
    public override bool IsValid => base.IsValid && Native.Invoke("is_valid").AsBool();

    /// <summary>Frees its memory now, unless GDScript holds it too.</summary>
    /// <remarks>The garbage collector does not see its size, so dispose of the snapshots that you take on each frame.</remarks>
    public void Dispose() => Native.Dispose();
}
