#nullable enable
using System;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit;

/// <summary>
/// What a menu shows of a slot, or of a file that it keeps aside. Unless it is <see cref="KitSaveResult.Ok"/>, the
/// details are empty, except that a kept file has its size, and its time and version as far as they can be seen.
/// </summary>
public sealed class KitSlotInfo : KitSaveResult
{
    private readonly SaveCodec _codec;

    internal KitSlotInfo(GodotObject native, KitSaveResult outcome, SaveCodec codec) : base(outcome.Error, outcome.Message, outcome.Recovered)
    {
        _codec = codec;
        Slot = native.Read("slot").Take<string>();
        double latest = DateTimeOffset.MaxValue.ToUnixTimeSeconds(), seconds = native.Read("time").AsDouble();
        Time = DateTimeOffset.UnixEpoch.AddSeconds(seconds > 0 ? Math.Min(seconds, latest) : 0);
        Size = native.Read("size").AsInt64();
        Version = native.Read("version").AsInt64();
        Summary = native.Read("summary");
        Thumbnail = native.Read("thumbnail").Take<Image>();
        KeptId = native.Read("kept_id").AsInt64();
        KeptReason = (KeptReason)native.Read("kept_reason").AsInt64();
    }

    /// <summary>The slot's name.</summary>
    public string Slot { get; }

    /// <summary>When it was saved, in UTC.</summary>
    public DateTimeOffset Time { get; }

    /// <summary>The size of the file, in bytes.</summary>
    public long Size { get; }

    /// <summary>The <see cref="KitSaveSubsystem.Version"/> that it was saved with.</summary>
    public long Version { get; }

    /// <summary>The summary that it was saved with, or nil. Migrations are not applied to it.</summary>
    public Variant Summary { get; }

    /// <summary>The picture that it was saved with, or null.</summary>
    public Image? Thumbnail { get; }

    /// <summary>Names a kept file for <c>LoadKept</c>; -1 for the slot's own save.</summary>
    public long KeptId { get; }

    /// <summary>Why the file is kept.</summary>
    public KeptReason KeptReason { get; }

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
