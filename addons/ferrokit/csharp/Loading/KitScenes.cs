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

    /// <summary>
    /// Loads a scene and adds it under <paramref name="parent"/>, or else under the current scene. The task ends when
    /// the children of its <see cref="KitGradual"/> nodes have entered too, and its result is the new node.
    /// </summary>
    public KitLoadTask<Node> Add(string path, Node? parent = null) => Add<Node>(path, parent);

    /// <summary>Like the other <c>Add</c>. The task fails for a root that is no <typeparamref name="T"/>, which stays in the tree.</summary>
    public KitLoadTask<T> Add<T>(string path, Node? parent = null) where T : Node =>
        Made(Live().Invoke("add", path, parent is null ? default(Variant) : Existing(parent)), KitLoadTask.One<T>);

    /// <summary>Fades a scene out and frees it, the children of its <see cref="KitGradual"/> nodes over several frames. The result is null.</summary>
    public KitLoadTask<Node> Remove(Node node) => Made(Live().Invoke("remove", Existing(node)), KitLoadTask.One<Node>);

    /// <summary>Starts the current scene afresh, with the same arguments unless you set others.</summary>
    public KitLoadTask<PackedScene> Reload() => Made(Live().Invoke("reload"), KitLoadTask.One<PackedScene>);
}
