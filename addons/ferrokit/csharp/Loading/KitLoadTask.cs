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
        ? $"{(misfit as Resource)?.ResourcePath ?? Path} is a {misfit.GetType().Name}, not a {_wanted.Name}."
        : Live().Read("message").Take<string>();

    /// <summary>Wraps a task that GDScript has started, for one resource or node of type <typeparamref name="T"/>.</summary>
    public static KitLoadTask<T> From<T>(GodotObject task) where T : GodotObject => Cast(task, One<T>);

    internal static KitLoadTask<T> One<T>(GodotObject native) where T : GodotObject =>
        Wrap(native, static native => new KitLoadTask<T>(native, typeof(T), result => Objects(result) is [T one] ? one : null));

    internal static KitLoadTask<T[]> Many<T>(GodotObject native) where T : Resource =>
        Wrap(native, static native => new KitLoadTask<T[]>(native, typeof(T),
            result => Objects(result) is { } all && all.All(each => each is T) ? all.Cast<T>().ToArray() : null));

    private static GodotObject[]? Objects(Variant result) => result.VariantType switch
    {
        Variant.Type.Nil => null,
        Variant.Type.Array => result.AsGodotObjectArray<GodotObject>(),
        _ => result.AsGodotObject() is { } one ? [one] : null,
    };

    /// <summary>A loaded resource or an added node of another type. The engine cannot check that, since it does not know every C# class.</summary>
    private GodotObject? Misfit([CallerMemberName] string member = "")
    {
        using Variant result = Live(member).Read("result");
        return Objects(result)?.FirstOrDefault(each => !_wanted.IsInstanceOfType(each));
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
