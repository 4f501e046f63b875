#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;

namespace Ferrokit.Codec;

/// <summary>Where a value is in the data: under a name or key of its holder, or else at an index.</summary>
internal readonly record struct Place(Holder? Holder, object? Key, int Index = 0)
{
    private const int LongestPath = 24, LongestKey = 60;

    public bool IsRoot => Holder is null;

    public UnfitDataException Unfit(string cause, Exception? inner = null) => new($"at {this}: {cause.TrimEnd('.')}.", inner);

    /// <summary>Gives the path to an exception of the game's code, of a converter or of a collection.</summary>
    public UnfitDataException Unfit(Exception exception) => exception switch
    {
        UnfitDataException placed => placed,
        TargetInvocationException { InnerException: { } inner } => Unfit(inner),
        JsonException or NotSupportedException => Unfit(exception.Message, exception),
        _ => Unfit($"{exception.GetType().Name}: {exception.Message}", exception),
    };

    /// <summary>A path such as <c>$.Bag[2].Owner</c>.</summary>
    public override string ToString()
    {
        var steps = new List<string>();
        for (Place place = this; place.Holder is not null; place = place.Holder.Place)
        {
            steps.Add(place.Step());
        }
        steps.Reverse();
        return "$" + string.Concat(steps.Count > LongestPath ? [.. steps.Take(LongestPath / 2), "…", .. steps.TakeLast(LongestPath / 2)] : steps);
    }

    private string Step() => Key switch
    {
        _ when Holder!.Shape is Wrapper => "",
        null => $"[{Index}]",
        string { Length: > LongestKey } text => $"[\"{text[..LongestKey].Replace("\0", "\\0")}…\"]",
        string text when text.Length > 0 && text.All(letter => char.IsLetterOrDigit(letter) || letter is '_' or '@') => $".{text}",
        string text => $"[\"{text.Replace("\0", "\\0")}\"]",
        _ => $"[{Key}]",
    };
}

/// <summary>An object or a collection in the data.</summary>
internal abstract class Holder
{
    /// <param name="shape">Its shape.</param>
    /// <param name="place">Its place in the game's data.</param>
    /// <param name="isApart">Whether the file has it elsewhere, so that its nesting starts anew.</param>
    protected Holder(Shape shape, Place place, bool isApart)
    {
        (Shape, Place, Depth) = (shape, place, (isApart ? 0 : place.Holder?.Depth ?? 0) + 1);
        if (Depth > Budget.MaxDepth)
        {
            throw place.Unfit($"the data passes the nesting limit of {Budget.MaxDepth} levels");
        }
    }

    public Shape Shape { get; }

    public Place Place { get; }

    public int Depth { get; }
}

/// <summary>The data cannot be saved, or does not fit the type that is loaded. The message has the path to the value.</summary>
internal sealed class UnfitDataException(string message, Exception? inner) : JsonException(message, inner);
