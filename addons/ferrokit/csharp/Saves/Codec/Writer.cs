#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit.Codec;

/// <summary>
/// Takes a game's objects apart into <see cref="Draft"/>s. It goes breadth first, so that each object is
/// written where it is nearest to the root: a list of rooms that lead to each other stays a flat list.
/// </summary>
internal sealed class Writer(Catalog catalog, TypeNames names)
{
    /// <summary>An object below this depth moves to the root's <see cref="Marks.Objects"/>. A level can take two of the file's.</summary>
    private const int DeepestObject = 48;

    /// <summary>Stops a getter that makes a new object each time, long before the memory is full.</summary>
    private const int MaxDistance = 100_000;

    private readonly Budget _budget = new();
    private readonly List<object?> _apart = [];
    private readonly Queue<(Draft Draft, object Value)> _unexpanded = new();
    private readonly Dictionary<object, Draft> _seen = new(ReferenceEqualityComparer.Instance);
    private readonly HashSet<(Type Declared, Type Actual)> _named = [];
    private Draft? _top;
    private long _lastId;

    public void Write(object? data, Type declared, Packer packer) => Finish(Visit(data, declared, default), packer);

    /// <summary>Writes the members of an engine object that the engine does not save.</summary>
    public void WriteUnexported(GodotObject owner, Packer packer)
    {
        _top = new(catalog.UnexportedOf(owner.GetType()), default, isCopy: false, isApart: false);
        _unexpanded.Enqueue((_top, owner));
        Finish(_top, packer);
    }

    private void Finish(object? root, Packer packer)
    {
        while (_unexpanded.TryDequeue(out var next))
        {
            try
            {
                Expand(next.Draft, next.Value);
            }
            catch (Exception exception)
            {
                throw next.Draft.Place.Unfit(exception);
            }
        }
        if (_apart.Count > 0)
        {
            _top!.Add(Marks.Objects, _apart);
        }
        try
        {
            new Emitter(packer).Emit(root);
        }
        catch (NotSupportedException limit)
        {
            throw default(Place).Unfit(limit);
        }
    }

    /// <summary>Gives a <see cref="Plain"/> value, a <see cref="Draft"/>, a <see cref="Repeat"/> or a <see cref="Typed"/>.</summary>
    private object? Visit(object? value, Type declared, Place place, Leaf? converter = null, bool isCopy = false)
    {
        try
        {
            _budget.Spend(1);
            Shape shape = converter ?? catalog.Of(declared);
            if (value is null)
            {
                return shape is Leaf { TakesNull: true, Type.IsValueType: false } takesNull ? takesNull.Write(null!) : null;
            }
            isCopy |= place.Holder is Draft { IsCopy: true };
            if (shape is Leaf or Unsupported || (shape.Type.IsSealed && !shape.Type.IsArray))
            {
                return Content(value, shape, place, isCopy);
            }
            Type actual = catalog.SavedType(value.GetType());
            if (isCopy && shape is Open { Usual: { } usual } && !catalog.IsData(actual))
            {
                actual = usual;
            }
            // A query has the items of a list, and nothing else of one.
            bool isQuery = actual != value.GetType() && !actual.IsInstanceOfType(value);
            object? content = Content(value, catalog.Of(actual), place, isCopy, isQuery);
            return isCopy ? content : Marked(content, value, shape, catalog.Of(actual), place);
        }
        catch (Exception exception)
        {
            throw place.Unfit(exception);
        }
    }

    private object? Content(object value, Shape shape, Place place, bool isCopy, bool isQuery = false)
    {
        switch (shape)
        {
            case Leaf leaf:
                _budget.Spend(0, value is string text ? text.Length : value is byte[] bytes ? bytes.Length : 0);
                return leaf.Write(value);
            case Unsupported unsupported:
                throw place.Unfit(unsupported.Cause);
            case Composite { Refusal: { } cause }:
                throw place.Unfit(cause);
            case Open:
                throw place.Unfit("a bare object holds nothing to save");
            case Composite { Type.IsValueType: true, Items: FixedCollection } when value.Equals(Activator.CreateInstance(shape.Type)):
                return null;
        }
        // .NET shares its empty arrays and immutable collections, and no game can tell.
        bool isEmptyForGood = shape is Composite { Items: ArrayCollection or FixedCollection } && !((IEnumerable)value).GetEnumerator().MoveNext();
        bool hasIdentity = shape is Composite { HasIdentity: true } && !isCopy && !isQuery && !isEmptyForGood;
        if (hasIdentity && _seen.TryGetValue(value, out Draft? first))
        {
            RefuseSelfContaining(first, place);
            first.Id ??= ++_lastId;
            return new Repeat(first);
        }
        bool isApart = hasIdentity && shape is Composite { Constructor: not null } && place.Holder?.Depth >= DeepestObject;
        var draft = new Draft(shape, place, isCopy, isApart);
        if (draft.Distance > MaxDistance)
        {
            throw place.Unfit($"a chain of objects passes the limit of {MaxDistance} links");
        }
        if (hasIdentity)
        {
            _seen.Add(value, draft);
        }
        _top ??= shape is Composite ? draft : null;
        if (shape is Composite composite && catalog.FlatOf(composite) is { } flat)
        {
            _budget.Spend(flat.Count * 2);
            draft.FlatValue = value;
        }
        else
        {
            _unexpanded.Enqueue((draft, value));
        }
        if (!isApart)
        {
            return draft;
        }
        draft.Id = ++_lastId;
        _apart.Add(draft);
        return new Repeat(draft);
    }

    /// <summary>As in GDScript, only objects may close a circle.</summary>
    private static void RefuseSelfContaining(Draft collection, Place place)
    {
        for (Holder? holder = place.Holder; holder?.Shape is Wrapper or Composite { Constructor: null }; holder = holder.Place.Holder)
        {
            if (holder == collection)
            {
                throw place.Unfit("the data contains itself");
            }
        }
    }

    /// <summary>Adds the value's type, where loading would otherwise choose another.</summary>
    private object? Marked(object? content, object value, Shape declared, Shape actual, Place place)
    {
        JsonPolymorphismOptions? listed = catalog.PolymorphismOf(declared);
        object? discriminator = listed is null ? null : DiscriminatorOf(actual.Type, listed);
        if (actual is Composite composite && composite.IndexOf(listed?.TypeDiscriminatorPropertyName) is >= 0 and int at
            && (discriminator is null || composite.Members[at].Kind != MemberKind.Computed))
        {
            throw place.Unfit($"the member {composite.Members[at].Name} has the name of the type discriminator. Give one of them another name");
        }
        if (discriminator is not null)
        {
            return new Typed(listed!.TypeDiscriminatorPropertyName, discriminator is int number ? (long)number : discriminator, content);
        }
        bool isEvident = actual.Type == declared.Type || actual.Type == (declared as Open)?.Usual || value is GodotObject
            || (declared.Type == typeof(object) && actual is Leaf { IsNative: true } && !HasMarks(value));
        if (isEvident)
        {
            return content;
        }
        if (declared is not Wrapper && names.NameOf(actual.Type, declared.Type, listed) is { } name)
        {
            return _named.Add((declared.Type, actual.Type)) && _named.Count > TypeNames.MaxPerSave
                ? throw place.Unfit($"the data passes the limit of {TypeNames.MaxPerSave} types")
                : new Typed(Marks.Type, name, content);
        }
        // The call that loads it can name the root's type itself.
        if (place.IsRoot && declared is Open { Type: var root } && root.IsLibrary())
        {
            return root == typeof(object) ? new Typed(Marks.Type, TypeNames.Display(actual.Type), content) : content;
        }
        string type = TypeNames.Display(value.GetType());
        throw place.Unfit($"a {type} would not load into a member of type {TypeNames.Display(declared.Type)}. " + (
            declared is Wrapper || actual.Type != value.GetType() || value.GetType().Name.StartsWith('<') ? "Use a class or a collection that has a name"
            : listed is not null ? "List it in a [JsonDerivedType]"
            : "Pass each class in it to RegisterClass"));
    }

    private static object? DiscriminatorOf(Type type, JsonPolymorphismOptions listed) => listed.DerivedTypes.FirstOrDefault(derived => derived.DerivedType == type).TypeDiscriminator;

    private static bool HasMarks(object value) => value is Godot.Collections.Dictionary entries && entries.Keys.Any(key => Marks.IsOwn(Plain.TextOf(key)));

    private void Expand(Draft draft, object value)
    {
        if (draft.Shape is Wrapper wrapper)
        {
            draft.Items = [Visit(wrapper.Unwrap(value), wrapper.Inner, new(draft, null))];
            return;
        }
        var shape = (Composite)draft.Shape;
        if (shape.Constructor is not null)
        {
            Callbacks.BeforeSaving(shape, value);
            AddMembers(draft, shape, value);
        }
        if (shape.Items is { } items)
        {
            AddTraits(draft, shape, value);
            AddItems(draft, items, value);
        }
        Callbacks.AfterSaving(shape, value);
    }

    private void AddMembers(Draft draft, Composite shape, object owner)
    {
        Member[] members = shape.Members;
        Span<bool> isWritten = members.Length <= 256 ? stackalloc bool[members.Length] : new bool[members.Length];
        if (shape.AsItems is not null)
        {
            draft.Add(Marks.Members, true);
        }
        for (int at = 0; at < members.Length; at++)
        {
            Member member = members[at];
            var place = new Place(draft, member.Name);
            if (member.Get is null || member.IsExtensionData || isWritten[at])
            {
                continue;
            }
            bool isComputed = member.Kind == MemberKind.Computed;
            bool isShown = !isComputed || (!catalog.Options.IgnoreReadOnlyProperties && IsWorthShowing(member, draft));
            if ((!isShown && member.Twin < 0) || !TryGet(member, owner, place, out object? value) || member.ShouldSave?.Invoke(owner, value) == false)
            {
                continue;
            }
            if (member.Twin > at && value is not null && ReferenceEquals(value, members[member.Twin].Get!(owner)))
            {
                isWritten[member.Twin] = true;
                draft.Add(member.Name, Visit(value, members[member.Twin].Type, place));
            }
            else if (isShown && !(member.MayBeALock && value?.GetType() == typeof(object)))
            {
                draft.Add(member.Name, Visit(value, member.Type, place, member.Converter, isCopy: isComputed));
            }
        }
        foreach (var (key, value) in shape.ExtensionEntries(owner))
        {
            var place = new Place(draft, key);
            draft.Add(Plain.Checked(key), shape.IndexOf(key) < 0 && !Marks.IsOwn(key) && !Marks.IsJsons(key)
                ? Visit(value, shape.ExtensionType, place)
                : throw place.Unfit("the extension data has a key that is a member's name, or is reserved"));
        }
        _budget.Spend(draft.Entries?.Count ?? 0);
    }

    /// <summary>A computed property is no state, and one that leads to objects would copy them, perhaps without end.</summary>
    private bool IsWorthShowing(Member member, Draft owner) =>
        member.Converter is not null || (catalog.IsData(member.Type) && (!owner.IsCopy || catalog.Of(member.Type) is Leaf));

    private static bool TryGet(Member member, object owner, Place place, out object? value)
    {
        try
        {
            value = member.Get!(owner);
            return true;
        }
        catch (Exception exception)
        {
            // Such as the first item of a list that is empty. Nothing is lost with it.
            value = member.Kind == MemberKind.Computed ? null : throw place.Unfit(exception);
            return false;
        }
    }

    private void AddTraits(Draft draft, Composite shape, object collection)
    {
        if (collection is System.Array array && shape.Items is ArrayCollection && ArrayCollection.SizeOf(array) is { } size)
        {
            draft.Add(Marks.Size, Variant.From(size));
        }
        for (int at = 0; at < shape.SavedComparers && !draft.IsCopy; at++)
        {
            object? comparer = shape.Items!.ComparerOf(collection, at);
            if (!Comparers.IsDefault(comparer))
            {
                draft.Add(Marks.Comparers[at], Comparers.NameOf(comparer!) ?? Visit(comparer, shape.Items.ComparerType(at), new(draft, Marks.Comparers[at])));
            }
            // A subclass's constructor may choose another.
            else if (shape.Constructor is not null)
            {
                draft.Add(Marks.Comparers[at], null);
            }
        }
    }

    private void AddItems(Draft draft, Collection kind, object collection)
    {
        List<object?> items = draft.Items = [];
        if (kind.Key is null)
        {
            foreach (object? item in kind.ItemsOf(collection))
            {
                items.Add(Visit(item, kind.Item, new(draft, null, items.Count)));
            }
            return;
        }
        items.AddRange(kind.ItemsOf(collection));
        object[]? keys = collection is IEnumerable ? KeysOf(draft, kind, items) : null;
        draft.HasPlainKeys = keys is not null;
        for (int at = 0; at < items.Count; at += 2)
        {
            object? key = keys?[at / 2];
            items[at] = key ?? Visit(items[at], kind.Key, new(draft, null, at / 2));
            items[at + 1] = Visit(items[at + 1], kind.Item, new(draft, key, at / 2));
        }
    }

    /// <summary>The keys as those of a Godot dictionary, or null if they cannot be, so that the entries become a list of pairs.</summary>
    private object[]? KeysOf(Draft draft, Collection kind, List<object?> items)
    {
        Shape shape = catalog.Of(kind.Key!);
        var leaf = shape is Open && shape.Type == typeof(object) ? Scalars.All[typeof(string)] : shape as Leaf;
        var keys = new object[items.Count / 2];
        var texts = new HashSet<string>();
        for (int at = 0; at < keys.Length; at++)
        {
            if (leaf is null || items[at * 2] is not { } key || !leaf.Type.IsInstanceOfType(key))
            {
                return null;
            }
            try
            {
                keys[at] = (leaf.WriteKey ?? leaf.Write)(key)!;
            }
            catch (Exception exception)
            {
                throw new Place(draft, null, at).Unfit(exception);
            }
            string? text = Plain.TextOf(keys[at]);
            // An integer key of the engine is read as text, and two strings are two keys for a comparer of references.
            bool isAmbiguous = text is null ? keys[at] is null or long || Plain.KindOf(keys[at]) is Variant.Type.Nil : !texts.Add(text);
            if (isAmbiguous || Marks.IsOwn(text) || Marks.IsJsons(text))
            {
                return null;
            }
            _budget.Spend(0, text?.Length ?? 0);
        }
        _budget.Spend(keys.Length);
        return leaf is null ? null : keys;
    }
}
