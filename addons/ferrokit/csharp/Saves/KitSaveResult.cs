#nullable enable
using System;
using System.Diagnostics.CodeAnalysis;
using Godot;

namespace Ferrokit;

public partial class KitSaveResult
{
    private readonly Error _error;
    private readonly string _message;
    private UnnoticedFailure? _failure;

    private protected KitSaveResult(Error error, string message) => (_error, _message) = (error, message);

    private protected KitSaveResult(GodotObject native) : this(native.Read("error").Take<Error>(), native.Read("message").Take<string>()) =>
        CopyProperties(native);

    /// <summary>Whether it worked.</summary>
    public bool Ok => Error == Error.Ok;

    /// <summary>
    /// The cause of a failure, such as <see cref="Error.FileNotFound"/>, <see cref="Error.Unauthorized"/>
    /// (another password), <see cref="Error.FileCorrupt"/> or <see cref="Error.InvalidData"/> (the data
    /// cannot be saved, or does not fit the type).
    /// </summary>
    public Error Error => Noticed()._error;

    /// <summary>The failure in words. After a recovery it says what was wrong with the save. Otherwise it is empty.</summary>
    public string Message => Noticed()._message;

    /// <summary>The <see cref="Message"/>, or "OK" if there is none.</summary>
    public override string ToString() => Message.Length == 0 ? "OK" : Message;

    internal static KitSaveResult Of(GodotObject native) => new(native);

    internal static KitSaveResult Unfit(string verb, string slot, Exception cause) => new(Error.InvalidData, $"Cannot {verb} \"{slot}\": {cause.Message}");

    /// <summary>Makes this the result of a save, whose failure must not go unnoticed.</summary>
    internal KitSaveResult Watched()
    {
        _failure = _error == Error.Ok ? null : new(this, _message);
        return this;
    }

    private KitSaveResult Noticed()
    {
        _failure?.Notice();
        return this;
    }
}

/// <summary>How a load ended, with its data.</summary>
public sealed class KitSaveResult<T> : KitSaveResult
{
    private KitSaveResult(GodotObject native, Func<Variant, T?> decode) : base(native) => Data = base.Ok ? decode(native.Read("data")) : default;

    private KitSaveResult(KitSaveResult failure) : base(failure.Error, failure.Message) { }

    /// <summary>Whether it worked, so that there is <see cref="Data"/>.</summary>
    [MemberNotNullWhen(true, nameof(Data))]
    public new bool Ok => base.Ok;

    /// <summary>What was loaded. The default after a failure.</summary>
    public T? Data { get; }

    internal static KitSaveResult<T> Of(GodotObject native, string slot, Func<Variant, T?> decode)
    {
        try
        {
            return new(native, decode);
        }
        catch (Exception exception) when (SaveCodec.IsAboutTheData(exception))
        {
            return new(Unfit("load", slot, exception));
        }
    }
}
