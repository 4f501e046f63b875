using System;
using System.Collections.Generic;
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
}

public record Progress(int Level, Vector2 Position, float Health = 0);

[JsonSerializable(typeof(Progress))]
[JsonSerializable(typeof(Dictionary<Vector2I, Color>))]
[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.SnakeCaseLower)]
public partial class SaveContext : JsonSerializerContext;
