#nullable enable
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;

public abstract partial class KitLoadTask
{
    private readonly Type _wanted;

    private protected KitLoadTask(GodotObject native, Type wanted) : base(native) => _wanted = wanted;

    /// <summary>How far it has come.</summary>
    public LoadStatus Status => Misfit() is null ? (LoadStatus)Live().Read("status").AsInt32() : LoadStatus.Failed;

    /// <summary>Why it failed, with the path. Otherwise empty.</summary>
    public string Message => Misfit() is { } misfit
        ? $"{misfit.ResourcePath} is a {misfit.GetType().Name}, not a {_wanted.Name}."
        : Live().Read("message").Take<string>();

    /// <summary>Wraps a task that GDScript has started, for one resource of type <typeparamref name="T"/>.</summary>
    public static KitLoadTask<T> From<T>(GodotObject task) where T : Resource => Cast(task, One<T>);

    internal static KitLoadTask<T> One<T>(GodotObject native) where T : Resource =>
        Wrap(native, static native => new KitLoadTask<T>(native, typeof(T), result => Resources(result) is [T one] ? one : null));

    internal static KitLoadTask<T[]> Many<T>(GodotObject native) where T : Resource =>
        Wrap(native, static native => new KitLoadTask<T[]>(native, typeof(T),
            result => Resources(result) is { } all && all.All(each => each is T) ? all.Cast<T>().ToArray() : null));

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
