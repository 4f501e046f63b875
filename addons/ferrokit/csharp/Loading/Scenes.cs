#nullable enable
using System.Collections.Generic;
using Godot;
using Dictionary = Godot.Collections.Dictionary;

namespace Ferrokit;

/// <summary>The Scenes autoload: loads resources on a thread, and changes scenes without freezing the game.</summary>
public static class Scenes
{
    private static readonly Autoload<KitScenes> Autoload = new(nameof(Scenes), nameof(KitScenes), native => new(native));

    /// <summary>The autoload itself.</summary>
    public static KitScenes Instance => Autoload.Get();

    /// <inheritdoc cref="KitScenes.Arguments"/>
    public static Dictionary Arguments { get => Instance.Arguments; set => Instance.Arguments = value; }

    /// <inheritdoc cref="KitScenes.Load{T}"/>
    public static KitLoadTask<T> Load<T>(string path, bool useSubThreads = false, ResourceLoader.CacheMode cacheMode = ResourceLoader.CacheMode.Reuse) where T : Resource =>
        Instance.Load<T>(path, useSubThreads, cacheMode);

    /// <inheritdoc cref="KitScenes.LoadAll{T}"/>
    public static KitLoadTask<T[]> LoadAll<T>(IEnumerable<string> paths, bool useSubThreads = false, ResourceLoader.CacheMode cacheMode = ResourceLoader.CacheMode.Reuse) where T : Resource =>
        Instance.LoadAll<T>(paths, useSubThreads, cacheMode);

    /// <inheritdoc cref="KitScenes.ChangeTo"/>
    public static KitLoadTask<PackedScene> ChangeTo(string path) => Instance.ChangeTo(path);

    /// <inheritdoc cref="KitScenes.ChangeThrough(PackedScene, string)"/>
    public static KitLoadTask<PackedScene> ChangeThrough(PackedScene cutScene, string path) =>
        Instance.ChangeThrough(cutScene, path);

    /// <inheritdoc cref="KitScenes.ChangeThrough(string, string)"/>
    public static KitLoadTask<PackedScene> ChangeThrough(string cutScenePath, string path) =>
        Instance.ChangeThrough(cutScenePath, path);

    /// <inheritdoc cref="KitScenes.Reload"/>
    public static KitLoadTask<PackedScene> Reload() => Instance.Reload();

    /// <inheritdoc cref="KitScenes.Quit"/>
    public static void Quit(int exitCode = 0) => Instance.Quit(exitCode);
}
