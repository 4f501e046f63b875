#nullable enable
using System;
using System.Text.Json.Serialization.Metadata;
using System.Threading.Tasks;
using Godot;
using Godot.Collections;

namespace Ferrokit;

/// <summary>The Saves autoload: the default subsystem, named ones, and saving whole levels.</summary>
public static partial class Saves
{
    private static readonly Autoload<KitSaves> Autoload = new(nameof(Saves), nameof(KitSaves), native => new(native));

    /// <summary>The autoload itself.</summary>
    public static KitSaves Instance => Autoload.Get();

    /// <inheritdoc cref="KitSaves.DefaultSubsystem"/>
    public static KitSaveSubsystem DefaultSubsystem { get => Instance.DefaultSubsystem; set => Instance.DefaultSubsystem = value; }

    /// <inheritdoc cref="KitSaves.IsBusy"/>
    public static bool IsBusy => Instance.IsBusy;

    /// <inheritdoc cref="KitSaves.GetSubsystem"/>
    public static KitSaveSubsystem GetSubsystem(StringName name) => Instance.GetSubsystem(name);

    /// <inheritdoc cref="KitSaves.AddSubsystem"/>
    public static void AddSubsystem(StringName name, KitSaveSubsystem subsystem) => Instance.AddSubsystem(name, subsystem);

    /// <inheritdoc cref="KitSaves.Capture"/>
    public static Dictionary Capture(Node root) => Instance.Capture(root);

    /// <inheritdoc cref="KitSaves.Restore"/>
    public static KitSaveResult<string[]> Restore(Node root, Dictionary data) => Instance.Restore(root, data);

    /// <inheritdoc cref="KitSaveSubsystem.Save{T}"/>
    public static KitSaveResult Save<T>(string slot, T data, JsonTypeInfo<T>? typeInfo = null) =>
        DefaultSubsystem.Save<T>(slot, data, typeInfo);

    /// <inheritdoc cref="KitSaveSubsystem.SaveAsync{T}"/>
    public static Task<KitSaveResult> SaveAsync<T>(string slot, T data, JsonTypeInfo<T>? typeInfo = null) =>
        DefaultSubsystem.SaveAsync<T>(slot, data, typeInfo);

    /// <inheritdoc cref="KitSaveSubsystem.SaveWithPreview{T, TSummary}"/>
    public static KitSaveResult SaveWithPreview<T, TSummary>(string slot, T data, TSummary summary, Image? thumbnail = null, JsonTypeInfo<T>? typeInfo = null, JsonTypeInfo<TSummary>? summaryInfo = null) =>
        DefaultSubsystem.SaveWithPreview<T, TSummary>(slot, data, summary, thumbnail, typeInfo, summaryInfo);

    /// <inheritdoc cref="KitSaveSubsystem.SaveWithPreviewAsync{T, TSummary}"/>
    public static Task<KitSaveResult> SaveWithPreviewAsync<T, TSummary>(string slot, T data, TSummary summary, Image? thumbnail = null, JsonTypeInfo<T>? typeInfo = null, JsonTypeInfo<TSummary>? summaryInfo = null) =>
        DefaultSubsystem.SaveWithPreviewAsync<T, TSummary>(slot, data, summary, thumbnail, typeInfo, summaryInfo);

    /// <inheritdoc cref="KitSaveSubsystem.Load{T}"/>
    public static KitSaveResult<T> Load<T>(string slot, JsonTypeInfo<T>? typeInfo = null) =>
        DefaultSubsystem.Load<T>(slot, typeInfo);

    /// <inheritdoc cref="KitSaveSubsystem.LoadAsync{T}"/>
    public static Task<KitSaveResult<T>> LoadAsync<T>(string slot, JsonTypeInfo<T>? typeInfo = null) =>
        DefaultSubsystem.LoadAsync<T>(slot, typeInfo);

    /// <inheritdoc cref="KitSaveSubsystem.Delete"/>
    public static KitSaveResult Delete(string slot) => DefaultSubsystem.Delete(slot);

    /// <inheritdoc cref="KitSaveSubsystem.DeleteAsync"/>
    public static Task<KitSaveResult> DeleteAsync(string slot) => DefaultSubsystem.DeleteAsync(slot);

    /// <inheritdoc cref="KitSaveSubsystem.Exists"/>
    public static bool Exists(string slot) => DefaultSubsystem.Exists(slot);

    /// <inheritdoc cref="KitSaveSubsystem.ListSlots"/>
    public static string[] ListSlots() => DefaultSubsystem.ListSlots();

    /// <inheritdoc cref="KitSaveSubsystem.SlotPath"/>
    public static string SlotPath(string slot) => DefaultSubsystem.SlotPath(slot);

    /// <inheritdoc cref="KitSaveSubsystem.SlotInfo"/>
    public static KitSlotInfo SlotInfo(string slot) => DefaultSubsystem.SlotInfo(slot);

    /// <inheritdoc cref="KitSaveSubsystem.AddMigration{TOld, TNew}"/>
    public static void AddMigration<TOld, TNew>(long fromVersion, Func<TOld, TNew> migration) =>
        DefaultSubsystem.AddMigration<TOld, TNew>(fromVersion, migration);

    /// <inheritdoc cref="KitSaveSubsystem.RegisterClass(Script, string)"/>
    public static void RegisterClass(Script script, string name = "") => DefaultSubsystem.RegisterClass(script, name);

    /// <inheritdoc cref="KitSaveSubsystem.RegisterClass{T}(string)"/>
    public static void RegisterClass<T>(string name = "") => DefaultSubsystem.RegisterClass<T>(name);

    /// <inheritdoc cref="KitSaveSubsystem.RedirectResource"/>
    public static void RedirectResource(string oldPath, string newPath) => DefaultSubsystem.RedirectResource(oldPath, newPath);
}
