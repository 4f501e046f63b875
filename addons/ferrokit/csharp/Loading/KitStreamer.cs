#nullable enable
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public sealed partial class KitStreamer
{
    /// <summary>Completes once <see cref="IsSettled"/>, also if it is now.</summary>
    public async Task WaitAsync()
    {
        using Variant pending = Live().Invoke("wait");
        if (pending.VariantType == Variant.Type.Signal)
        {
            await Native.ToSignal(Native, EngineCalls.Name("settled"));
        }
    }
}
