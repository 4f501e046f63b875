#nullable enable
namespace Ferrokit;

public sealed partial class KitRandom
{
    /// <summary>The generator of a world.</summary>
    public static KitRandom Of(KitWorld2D world) => InvokeStatic(nameof(KitRandom), "of", nameof(Of), world).TakeOrNull<KitRandom>(Of)!;
}
