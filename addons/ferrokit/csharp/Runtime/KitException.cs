#nullable enable
using System;

namespace Ferrokit;

/// <summary>
/// A mistake in how Ferrokit was called. The message names the call, the cause and the fix.
/// </summary>
/// <remarks>An expected failure, such as a missing save, is a returned value and throws nothing.</remarks>
public sealed class KitException : InvalidOperationException
{
    /// <summary>The cause starts in lower case and the fix is a sentence. Neither ends with a full stop.</summary>
    internal KitException(string call, string cause, string fix) : base($"{call}: {cause}. {fix}.") { }

    /// <summary>For a message that the native library has put together.</summary>
    internal KitException(string message) : base(message) { }
}
