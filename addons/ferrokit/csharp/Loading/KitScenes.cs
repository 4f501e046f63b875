#nullable enable
using System.Collections.Generic;
using System.Linq;
using Godot;

namespace Ferrokit;

public sealed partial class KitScenes
{
    /// <summary>Loads a resource on a thread. The task fails for one that is no <typeparamref name="T"/>.</summary>
    public KitLoadTask<T> Load<T>(string path, bool useSubThreads = false, ResourceLoader.CacheMode cacheMode = ResourceLoader.CacheMode.Reuse) where T : Resource =>
        Made(Live().Invoke("load", path, "", useSubThreads, (int)cacheMode), KitLoadTask.One<T>);

    /// <summary>Loads several resources with one progress, and gives them in order. If any fails, the task does.</summary>
    public KitLoadTask<T[]> LoadAll<T>(IEnumerable<string> paths, bool useSubThreads = false, ResourceLoader.CacheMode cacheMode = ResourceLoader.CacheMode.Reuse) where T : Resource =>
        Made(Live().Invoke("load_all", paths.ToArray(), "", useSubThreads, (int)cacheMode), KitLoadTask.Many<T>);

    /// <summary>Loads a scene and then changes to it. The old scene runs until then, and stays if the load fails.</summary>
    public KitLoadTask<PackedScene> ChangeTo(string path) => Made(Live().Invoke("change_to", path), KitLoadTask.One<PackedScene>);

    /// <summary>Changes to a loading screen, a scene that holds a <see cref="KitCutScene"/>, and from there to <paramref name="path"/>.</summary>
    public KitLoadTask<PackedScene> ChangeThrough(PackedScene cutScene, string path) =>
        Made(Live().Invoke("change_through", Existing(cutScene), path), KitLoadTask.One<PackedScene>);

    /// <summary>Changes to the loading screen at <paramref name="cutScenePath"/>, and from there to <paramref name="path"/>.</summary>
    public KitLoadTask<PackedScene> ChangeThrough(string cutScenePath, string path) =>
        Made(Live().Invoke("change_through", cutScenePath, path), KitLoadTask.One<PackedScene>);

    /// <summary>Starts the current scene afresh, with the same arguments unless you set others.</summary>
    public KitLoadTask<PackedScene> Reload() => Made(Live().Invoke("reload"), KitLoadTask.One<PackedScene>);
}
