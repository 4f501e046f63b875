#nullable enable
using System.Runtime.CompilerServices;

namespace Ferrokit;

public sealed partial class KitPrewarmTask
{
    /// <summary>Lets <c>await</c> wait for <see cref="WaitAsync"/>.</summary>
    public TaskAwaiter<bool> GetAwaiter() => WaitAsync().GetAwaiter();
}
