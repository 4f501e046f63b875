using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public abstract partial class SaveCase : TestCase
{
    protected KitSaveSubsystem Subsystem { get; } = new() { Directory = $"user://{Guid.NewGuid()}" };

    protected T RoundTrip<T>(T data)
    {
        KitSaveResult saved = Subsystem.Save("slot", data);
        KitSaveResult<T> loaded = Subsystem.Load<T>("slot");
        Check(saved.Ok && loaded.Ok, saved.Message + loaded.Message);
        return loaded.Data!;
    }

    /// <summary>Passes when the data loads with the same <see cref="Structure"/>, and gives what was loaded.</summary>
    protected T CheckComesBack<T>(T data, [CallerLineNumber] int line = 0)
    {
        KitSaveResult saved = Subsystem.Save("slot", data);
        KitSaveResult<T> loaded = Subsystem.Load<T>("slot");
        string? fault = !saved.Ok ? saved.Message : !loaded.Ok ? loaded.Message : Structure.Difference(data, loaded.Data);
        Check(fault is null, $"{typeof(T).Name}: {fault}", line);
        return loaded.Data!;
    }

    protected void CheckRefused<T>(T data, string path, string cause, [CallerLineNumber] int line = 0)
    {
        KitSaveResult saved = Subsystem.Save("slot", data);
        Check(saved.Error == Error.InvalidData && saved.Message.Contains($"at {path}") && saved.Message.Contains(cause), saved.ToString(), line);
    }

    /// <summary>Loads data that is written as in GDScript, as if someone had edited a save.</summary>
    protected KitSaveResult<T> LoadText<T>(string text)
    {
        Check(Subsystem.Save("slot", GD.StrToVar(text.Replace('\'', '"'))).Ok);
        return Subsystem.Load<T>("slot");
    }

    /// <summary>What GDScript loads, on one line with its keys in order.</summary>
    protected string SeenByGDScript<T>(T data)
    {
        Check(Subsystem.Save("slot", data).Ok);
        return Json.Stringify(Subsystem.Load<Variant>("slot").Data, sortKeys: false).Replace('"', '\'');
    }
}

public record Progress(int Level, Vector2 Position, float Health = 0);

[JsonSerializable(typeof(Progress))]
[JsonSerializable(typeof(Dictionary<Vector2I, Color>))]
[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.SnakeCaseLower)]
public partial class SaveContext : JsonSerializerContext;
