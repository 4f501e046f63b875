#nullable enable
using System;

namespace Ferrokit.Codec;

/// <summary>
/// The subsystem's limits, counted while the data is walked. An endless sequence would fill the memory
/// before the subsystem saw it.
/// </summary>
internal sealed class Budget
{
    public const int MaxDepth = 128;

    private const int MaxValues = 10_000_000;
    private const int MaxMebibytes = 256;

    private long _values;
    private long _bytes;

    public void Spend(long values, long bytes = 0)
    {
        if ((_values += values) > MaxValues)
        {
            throw new NotSupportedException($"the data passes the limit of {MaxValues} values");
        }
        CheckSize(_bytes += bytes);
    }

    public static void CheckSize(long bytes)
    {
        if (bytes > MaxMebibytes << 20)
        {
            throw new NotSupportedException($"the data passes the size limit of {MaxMebibytes} MiB");
        }
    }
}
