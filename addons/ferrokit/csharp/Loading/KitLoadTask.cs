#nullable enable
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

/// <summary>How far a <see cref="KitLoadTask"/> has come.</summary>
public enum LoadStatus
{
    /// <summary>It has not ended yet.</summary>
    Loading,

    /// <summary>It has succeeded, and has its result.</summary>
    Loaded,

    /// <summary>It has failed, and <see cref="KitLoadTask.Message"/> says why.</summary>
    Failed,

    /// <summary>It was cancelled, or a later scene change took its place.</summary>
    Cancelled,
}

/// <summary>A load or a scene change. It runs on while the tree is paused, and whether or not you keep it.</summary>
public abstract class KitLoadTask : KitTask
{
    private readonly Type _wanted;

    private protected KitLoadTask(GodotObject native, Type wanted) : base(native) => _wanted = wanted;

    /// <summary>Raised when <see cref="Progress"/> has risen, at most once a frame.</summary>
    public event Action<double> ProgressChanged
    {
        add => Subscribe(EngineCalls.Name("progress_changed"), value, Callable.From(value));
        remove => Unsubscribe(EngineCalls.Name("progress_changed"), value);
    }

    /// <summary>The file, with a <c>uid://</c> path turned into its <c>res://</c> one. Empty for <c>LoadAll</c>.</summary>
    public string Path => Live().Read("path").Take<string>();

    /// <summary>From 0 to 1. It never falls.</summary>
    public double Progress => Live().Read("progress").Take<double>();

    /// <summary>How far it has come.</summary>
    public LoadStatus Status => Misfit() is null ? (LoadStatus)Live().Read("status").AsInt32() : LoadStatus.Failed;

    /// <summary>Whether it has ended, in any way.</summary>
    public bool IsFinished => Live().Invoke("is_finished").AsBool();

    /// <summary>Why it failed, with the path. Otherwise empty.</summary>
    public string Message => Misfit() is { } misfit
        ? $"{misfit.ResourcePath} is a {misfit.GetType().Name}, not a {_wanted.Name}."
        : Live().Read("message").Take<string>();

    /// <summary>Wraps a task that GDScript has started, for one resource of type <typeparamref name="T"/>.</summary>
    public static KitLoadTask<T> From<T>(GodotObject task) where T : Resource => Cast<KitLoadTask>(task, One<T>) as KitLoadTask<T> ?? One<T>(task);

    /// <summary>Gives the task up. Other tasks for the same file go on. It is too late once a change has removed the old scene.</summary>
    public void Cancel() => Live().Invoke("cancel");

    internal static KitLoadTask<T> One<T>(GodotObject native) where T : Resource =>
        new(native, typeof(T), result => Resources(result) is [T one] ? one : null);

    internal static KitLoadTask<T[]> Many<T>(GodotObject native) where T : Resource =>
        new(native, typeof(T), result => Resources(result) is { } all && all.All(each => each is T) ? all.Cast<T>().ToArray() : null);

    private static Resource[]? Resources(Variant result) => result.VariantType switch
    {
        Variant.Type.Nil => null,
        Variant.Type.Array => result.AsGodotObjectArray<Resource>(),
        _ => [result.As<Resource>()],
    };

    /// <summary>A loaded resource of another type. The engine cannot check that, since it does not know every C# class.</summary>
    private Resource? Misfit([CallerMemberName] string member = "")
    {
        using Variant result = Live(member).Read("result");
        return Resources(result)?.FirstOrDefault(resource => !_wanted.IsInstanceOfType(resource));
    }
}

/// <summary>A <see cref="KitLoadTask"/> that gives a <typeparamref name="T"/>.</summary>
public sealed class KitLoadTask<T> : KitLoadTask where T : class
{
    private readonly Func<Variant, T?> _convert;

    internal KitLoadTask(GodotObject native, Type wanted, Func<Variant, T?> convert) : base(native, wanted) => _convert = convert;

    /// <summary>Raised once when the task ends in any way, with its <see cref="Result"/>.</summary>
    public event Action<T?> Finished
    {
        add => Subscribe(FinishedSignal, value, Converting(value, _convert), once: true);
        remove => Unsubscribe(FinishedSignal, value);
    }

    /// <summary>What it loaded. Null unless the status is <see cref="LoadStatus.Loaded"/>.</summary>
    public T? Result => _convert(Live().Read("result"));

    /// <summary>Completes when the task has ended, with its <see cref="Result"/>. A failure throws nothing.</summary>
    public async Task<T?> WaitAsync() => _convert(await Outcome());

    /// <summary>Lets <c>await</c> wait for <see cref="WaitAsync"/>.</summary>
    public TaskAwaiter<T?> GetAwaiter() => WaitAsync().GetAwaiter();

    private static Callable Converting(Action<T?> handler, Func<Variant, T?> convert) => Callable.From((Variant result) =>
    {
        if (CanRun(handler))
        {
            handler(convert(result));
        }
    });
}
