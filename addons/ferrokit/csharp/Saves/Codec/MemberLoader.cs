#nullable enable
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Linq;
using System.Reflection;

namespace Ferrokit.Codec;

/// <summary>
/// Gives an object its members. The game's setters are called for what they do, and the fields are set
/// afterwards, so that the order of the setters does not matter.
/// </summary>
internal static class MemberLoader
{
    private static readonly ConcurrentDictionary<Type, FieldInfo[]> Events = new();

    /// <summary>Whether the save has every field of the object.</summary>
    public static bool IsComplete(Part part) => MembersOf(part)
        .Select((member, at) => member is not { Kind: MemberKind.Stored, IsExtensionData: false } || part.Members[at] != Composite.Absent || member.MayBeALock)
        .All(isThere => isThere);

    public static bool HasSetters(Part part)
    {
        Member[] members = MembersOf(part);
        for (int at = 0; at < members.Length; at++)
        {
            if (IsSet(members[at], part.Members[at]))
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>Sets the fields whose values exist by now.</summary>
    public static void Store(Part part, bool onlyPublic = false)
    {
        Member[] members = MembersOf(part);
        for (int at = 0; at < members.Length; at++)
        {
            var (member, value, inner) = (members[at], part.Members[at], Part.Of(part.Members[at]));
            if (member.Kind != MemberKind.Stored || value == Composite.Absent || (onlyPublic && !member.IsPublic) || inner is { IsAvailable: false })
            {
                continue;
            }
            value = inner is null ? value : inner.Instance;
            if (value is not null && !member.Type.IsValueType && EventsOf(value.GetType()) is { Length: > 0 } events)
            {
                MoveListeners(events, member.Get!(part.Instance!), value);
            }
            member.Set!(part.Instance!, value);
        }
    }

    public static void CallSetters(Part part)
    {
        Member[] members = MembersOf(part);
        for (int at = 0; at < members.Length; at++)
        {
            try
            {
                if (IsSet(members[at], part.Members[at]))
                {
                    members[at].Set!(part.Instance!, part.Members[at]);
                }
            }
            catch (Exception exception)
            {
                // It may have checked the value against a field that is yet to be set. ApplyEdits tries again.
                if (members[at].Get is null || !(IsComparable(part.Members[at]) || IsComplete(part)))
                {
                    throw new Place(part, members[at].Name).Unfit(exception);
                }
            }
        }
    }

    /// <summary>
    /// Calls the setter of each property that does not show its saved value. That is one that a player or
    /// a migration changed without the field behind it, or whose field the save lacks.
    /// </summary>
    public static void ApplyEdits(Part part)
    {
        Member[] members = MembersOf(part);
        for (int at = 0; at < members.Length; at++)
        {
            var (member, value) = (members[at], part.Members[at]);
            try
            {
                if (IsSet(member, value) && member.Get is not null && IsComparable(value) && !AreEqual(value, member.Get(part.Instance!)))
                {
                    member.Set!(part.Instance!, value);
                }
            }
            catch (Exception exception)
            {
                throw new Place(part, member.Name).Unfit(exception);
            }
        }
    }

    private static Member[] MembersOf(Part part) => ((Composite)part.Shape).Members;

    private static bool IsSet(Member member, object? value) => member.Kind == MemberKind.Accessor && value != Composite.Absent;

    /// <summary>An object's own <c>Equals</c> could follow a circle for ever.</summary>
    private static bool IsComparable(object? value) => IsScalar(value) || (value is IList list && list.Cast<object?>().All(IsScalar));

    private static bool IsScalar(object? value) =>
        value is null or string or Enum || (value is ValueType and not Godot.Variant && (Scalars.All.ContainsKey(value.GetType()) || GodotValues.All.ContainsKey(value.GetType())));

    private static bool AreEqual(object? saved, object? shown) =>
        saved is IList list && shown is IEnumerable items ? list.Cast<object?>().SequenceEqual(items.Cast<object?>()) : Equals(saved, shown);

    private static FieldInfo[] EventsOf(Type type) => Events.GetOrAdd(type, static type =>
        type.IsAssignableTo(typeof(Godot.GodotObject)) ? [] : [.. type.AndBases().SelectMany(MemberFinder.EventFields)]);

    /// <summary>A constructor that listens to an object of its own goes on hearing the one that replaces it.</summary>
    private static void MoveListeners(FieldInfo[] events, object? initial, object loaded)
    {
        foreach (FieldInfo field in events.Where(field => initial != loaded && field.DeclaringType!.IsInstanceOfType(initial)))
        {
            Delegate[] known = (field.GetValue(loaded) as Delegate)?.GetInvocationList() ?? [];
            Delegate[] moved = (field.GetValue(initial) as Delegate)?.GetInvocationList() ?? [];
            field.SetValue(loaded, Delegate.Combine([.. known, .. moved.Except(known)]));
        }
    }
}
