#nullable enable
using System;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

public sealed partial class KitSlotInfo
{
    private readonly SaveCodec _codec;

    internal KitSlotInfo(GodotObject native, SaveCodec codec) : base(native)
    {
        _codec = codec;
        CopyProperties(native);
        double latest = DateTimeOffset.MaxValue.ToUnixTimeSeconds(), seconds = native.Read("time").AsDouble();
        Time = DateTimeOffset.UnixEpoch.AddSeconds(seconds > 0 ? Math.Min(seconds, latest) : 0);
    }

    /// <summary>When it was saved, in UTC.</summary>
    public DateTimeOffset Time { get; }

    /// <summary>The <see cref="Summary"/> as a C# type. The default if there is none, or if it does not fit the type.</summary>
    public T? SummaryAs<T>(JsonTypeInfo<T>? typeInfo = null)
    {
        try
        {
            return _codec.Decode(Summary, typeInfo);
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            return default;
        }
    }

    /// <summary>A new texture of the <see cref="Thumbnail"/>, or null without one.</summary>
    public ImageTexture? ThumbnailTexture() => Thumbnail is null ? null : ImageTexture.CreateFromImage(Thumbnail);
}
