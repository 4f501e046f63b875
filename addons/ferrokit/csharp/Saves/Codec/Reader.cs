#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Godot;

namespace Ferrokit.Codec;

/// <summary>
/// Matches loaded data with the game's types, and gives a graph of <see cref="Part"/>s for the
/// <see cref="Builder"/>. It does not recurse, since references can chain any number of objects.
/// </summary>
internal sealed partial class Reader(Catalog catalog, TypeNames names, Patches patches) : IDisposable
{
    private readonly Source _source = new();
    private readonly Queue<(Part Part, object? Content, Table? Table)> _unexpanded = new();
    private readonly Queue<Link> _unresolved = new();
    private readonly Dictionary<object, List<Part>> _shared = [];
    private readonly Dictionary<(Type Declared, string Name), Type?> _types = [];
    private readonly Dictionary<Flat, object> _scratches = [];
    private Dictionary<object, object>? _definitions;
    private object? _whole;

    /// <summary>Whether the data was written under <see cref="ReferenceHandler.Preserve"/>, so that a dictionary's <c>$id</c> is no entry.</summary>
    private bool _hasJsonMarks = catalog.Options.ReferenceHandler is { } handler && handler != ReferenceHandler.IgnoreCycles;

    public void Dispose() => _source.Dispose();

    public object? Read(Variant data, Type declared)
    {
        _whole = _source.Open(data);
        return Finish(OrNull(Visit(_whole, declared, default)));
    }

    /// <summary>Sets the members of an engine object that the engine does not save.</summary>
    public void ReadUnexported(GodotObject owner, Variant data)
    {
        _whole = _source.Open(data);
        var part = new Part(catalog.UnexportedOf(owner.GetType()), default) { Instance = owner, IsAdopted = true };
        Finish(Later(part, _whole, _source.TableOf(_whole)));
    }

    private object? Finish(object? root)
    {
        while (_unexpanded.Count + _unresolved.Count > 0)
        {
            Place place = _unexpanded.TryPeek(out var next) ? next.Part.Place : _unresolved.Peek().Place;
            try
            {
                if (_unexpanded.TryDequeue(out next))
                {
                    Expand(next.Part, next.Content, next.Table);
                }
                else
                {
                    Resolve(_unresolved.Dequeue());
                }
            }
            catch (Exception exception)
            {
                throw place.Unfit(exception);
            }
        }
        return Builder.Build(root);
    }

    /// <summary>Gives a finished value, a <see cref="Part"/>, a <see cref="Link"/> or <see cref="Removed"/>.</summary>
    /// <param name="plain">The data.</param>
    /// <param name="declared">The type of the member or item.</param>
    /// <param name="place">Where it is.</param>
    /// <param name="mark">The type's name, if the holder gives one.</param>
    /// <param name="converter">The member's own converter.</param>
    /// <param name="populates">Whether an object that is already there may get the data.</param>
    private object? Visit(object? plain, Type declared, Place place, object? mark = null, Leaf? converter = null, bool populates = false)
    {
        try
        {
            Shape shape = converter ?? catalog.Of(declared);
            if (plain is null && mark is null && Nullable.GetUnderlyingType(declared) is not null && shape.Type != declared)
            {
                return null;
            }
            shape = mark is null ? shape : Named(mark, shape, place);
            if (plain is Slice { IsMap: true } entries && !populates && ReadFlat(entries, shape) is { } flat)
            {
                return flat;
            }
            Table? table = shape is Leaf { IsOpaque: true } or Wrapper ? null : _source.TableOf(plain);
            if (table is null)
            {
                return Content(plain, null, shape, place);
            }
            _hasJsonMarks |= table is { Names: [Marks.JsonId, ..], Values: ["1", ..] } && CanBeFirstObject(place);
            Shape chosen = mark is null ? Choose(table, shape, place) : shape;
            if (chosen is Gone gone)
            {
                return Decide(gone, plain, table, place);
            }
            if (MarkOf(table, Marks.Reference, Marks.JsonReference, chosen) is { } id)
            {
                var link = new Link(id, chosen, place);
                _unresolved.Enqueue(link);
                return link;
            }
            return chosen is not Composite && table.Has(Marks.Value) && (chosen as Open)?.Usual is null
                ? Content(table[Marks.Value], null, chosen, place)
                : Content(plain, table, chosen, place);
        }
        catch (Exception exception)
        {
            throw place.Unfit(exception);
        }
    }

    private object? ReadFlat(Slice entries, Shape shape) => shape is Composite composite && catalog.FlatOf(composite) is { } flat
        ? flat.Read(_source.Bytes!, entries, _scratches.GetValueOrDefault(flat) ?? (_scratches[flat] = flat.NewScratch()))
        : null;

    private object? Content(object? plain, Table? table, Shape shape, Place place, bool isApart = false)
    {
        switch (shape)
        {
            case Leaf leaf when plain is not null || leaf.TakesNull:
                return leaf.Read(_source.Whole(plain));
            case Gone gone:
                return Decide(gone, plain, table, place);
            case Wrapper:
                return Later(new(shape, place), plain, null);
            case var _ when plain is null:
                return !shape.Type.IsValueType ? null
                    : shape is Composite { Items: FixedCollection } ? Activator.CreateInstance(shape.Type)
                    : throw Plain.Mismatch(shape.Type, null);
            case Unsupported unsupported:
                throw place.Unfit(unsupported.Cause);
            case Open when shape.Type == typeof(object):
                return _source.Whole(plain) is Variant value ? value.Obj : plain;
            case var _ when plain is Variant { VariantType: Variant.Type.Object }:
                return GodotValues.Object(shape.Type).Read(plain);
            case Open open:
                return Content(plain, table, open.Usual is { } usual ? catalog.Of(usual) : throw place.Unfit($"the save does not say which {TypeNames.Display(shape.Type)} this is"), place, isApart);
            case Composite { AsItems: { } asItems } when table?.Has(Marks.Members) != true:
                shape = asItems;
                break;
        }
        if (table is null || MarkOf(table, Marks.Id, Marks.JsonId, shape) is not { } id)
        {
            return Later(new(shape, place), plain, table);
        }
        List<Part> parts = _shared.TryGetValue(id, out var known) ? known : _shared[id] = [];
        if (parts.Find(part => part.Shape.Type == shape.Type) is { } earlier)
        {
            return earlier;
        }
        parts.Add(Later(new(shape, place, isApart), plain, table));
        return parts[^1];
    }

    private Part Later(Part part, object? content, Table? table)
    {
        _unexpanded.Enqueue((part, content, table));
        return part;
    }

    /// <summary>System.Text.Json gives the id 1 to the first object, so only structs and arrays can be around it.</summary>
    private static bool CanBeFirstObject(Place place)
    {
        while (place.Holder is { Depth: > 1, Shape.Type: { IsValueType: true } or { IsArray: true } } holder)
        {
            place = holder.Place;
        }
        return place.Holder is null or { Place.IsRoot: true, Shape.Type: { IsValueType: true } or { IsArray: true } };
    }

    /// <summary>An id is a number, or in System.Text.Json's marks a string.</summary>
    private object? MarkOf(Table table, string own, string jsons, Shape shape) =>
        table[own] is long number ? number : HasJsonMarks(shape) && (shape as Composite)?.IndexOf(jsons) is not >= 0 ? table[jsons] as string : null;

    private bool HasJsonMarks(Shape shape) => shape switch
    {
        Open { Usual: { } usual } => HasJsonMarks(catalog.Of(usual)),
        Composite composite => _hasJsonMarks || (composite.Items ?? composite.AsItems?.Items)?.Key is null,
        _ => shape is Open && shape.Type != typeof(object),
    };

    private Shape Choose(Table table, Shape declared, Place place)
    {
        if (catalog.PolymorphismOf(declared) is { } listed && table[listed.TypeDiscriminatorPropertyName] is { } given)
        {
            JsonDerivedType found = listed.DerivedTypes.FirstOrDefault(derived => given.Equals(derived.TypeDiscriminator is int number ? (long)number : derived.TypeDiscriminator));
            return found.DerivedType is not null ? catalog.Of(found.DerivedType)
                : listed.IgnoreUnrecognizedTypeDiscriminators ? declared
                : new Gone(declared.Type, given, $"no [JsonDerivedType] of {TypeNames.Display(declared.Type)} has the discriminator {Quoted(given)}");
        }
        return table[Marks.Type] is { } mark ? Named(mark, declared, place) : declared;
    }

    private Shape Named(object mark, Shape declared, Place place)
    {
        if (declared is not (Composite or Open) || (declared.Type.IsSealed && !declared.Type.IsArray))
        {
            return declared;
        }
        string name = Plain.TextOf(mark) ?? "";
        if (!_types.TryGetValue((declared.Type, name), out Type? type))
        {
            type = _types[(declared.Type, name)] = _types.Count < TypeNames.MaxPerSave
                ? names.Find(name, declared.Type, catalog.PolymorphismOf(declared))
                : throw place.Unfit($"the data passes the limit of {TypeNames.MaxPerSave} types");
        }
        // A patch may change the type of a collection, and a call may load the root as a class of another shape.
        bool isFreeToDiffer = declared is Composite { Constructor: null } or Open { Usual: not null } || (place.IsRoot && declared is Composite && !names.HasHeirs(declared.Type));
        return type is not null ? catalog.Of(type)
            : isFreeToDiffer ? declared
            : new Gone(declared.Type, name, $"the save names the type {Quoted(name)}, which is not known as a {TypeNames.Display(declared.Type)}. If it is right, pass that name to RegisterClass");
    }

    private static string Quoted(object mark) => Convert.ToString(mark, CultureInfo.InvariantCulture) is { Length: <= 100 } text ? $"\"{text}\"" : "(too long)";

    /// <summary>Finds the object of a reference. It may lie apart, or in a member that a patch has removed or retyped.</summary>
    private void Resolve(Link link)
    {
        link.Target = _shared.GetValueOrDefault(link.Id)?.Find(part => link.Shape.Type.IsAssignableFrom(part.Shape.Type));
        if (link.Target is null)
        {
            object definition = (_definitions ??= FindDefinitions()).GetValueOrDefault(link.Id)
                ?? throw link.Place.Unfit($"the save has no object with the id {Quoted(link.Id)}");
            Table table = _source.TableOf(definition)!;
            Shape shape = link.Id is string ? Choose(table, link.Shape, link.Place) : link.Shape;
            link.Target = Content(definition, table, shape, link.Place, isApart: true) as Part ?? throw Plain.Mismatch(shape.Type, definition);
        }
    }

    private Dictionary<object, object> FindDefinitions()
    {
        var (found, waiting) = (new Dictionary<object, object>(), new Queue<object?>([_whole]));
        _source.AllowAnotherPass();
        while (waiting.TryDequeue(out object? plain))
        {
            Table? table = _source.TableOf(plain);
            if ((table?[Marks.Id] ?? table?[Marks.JsonId]) is (long or string) and { } id)
            {
                found.TryAdd(id, plain!);
            }
            foreach (object? inner in table?.Values ?? (Plain.KindOf(plain) == Variant.Type.Array ? _source.ListOf(plain)! : []))
            {
                waiting.Enqueue(inner);
            }
        }
        _source.AllowAnotherPass();
        return found;
    }

    private void Expand(Part part, object? content, Table? table)
    {
        if (part.Shape is Wrapper wrapper)
        {
            part.Items = [OrNull(Visit(content, wrapper.Inner, new(part, null)))];
            return;
        }
        var shape = (Composite)part.Shape;
        if (shape.Items is null)
        {
            ReadMembers(part, shape, table ?? throw Plain.Mismatch(shape.Type, content));
            return;
        }
        string? itemsKey = table is null ? null : table.Has(Marks.Value) ? Marks.Value : HasJsonMarks(shape) && table.Has(Marks.JsonValues) ? Marks.JsonValues : null;
        ReadMembers(part, shape, itemsKey is null ? new([], []) : table!);
        ReadTraits(part, shape, table);
        if (itemsKey is not null)
        {
            table = _source.TableOf(content = table![itemsKey]);
        }
        object?[] items = shape.Items.Key is not null && table is not null
            ? ReadEntries(part, shape, table)
            : ReadList(part, shape.Items, _source.ListOf(content) ?? throw Plain.Mismatch(shape.Type, content));
        part.Items = WithoutRemoved(items, part);
    }

    private void ReadMembers(Part part, Composite shape, Table table)
    {
        Member[] members = shape.Members;
        object?[] values = part.Members = members.Length == 0 ? [] : new object?[members.Length];
        Array.Fill(values, Composite.Absent);
        Dictionary<string, object?>? types = TypesIn(table);
        List<object?>? extension = null;
        for (int entry = 0; entry < table.Names.Length; entry++)
        {
            string name = table.Names[entry] ?? Convert.ToString(table.Keys[entry], CultureInfo.InvariantCulture)!;
            var place = new Place(part, name);
            object? mark = types?.GetValueOrDefault(name);
            int at = shape.IndexOf(name) is >= 0 and int found ? found : patches.IndexOfRenamed(shape, name, table);
            if (at >= 0)
            {
                ReadMember(part, at, table, table.Values[entry], place, mark);
            }
            else if ((shape.ExtensionData is not null || shape.RefusesUnknown) && !IsMark(name, part))
            {
                object? value = shape.RefusesUnknown
                    ? throw place.Unfit($"{TypeNames.Display(shape.Type)} has no such member")
                    : Visit(table.Values[entry], shape.ExtensionType, place, mark);
                (extension ??= []).AddRange([name, OrNull(value)]);
            }
        }
        part.Extension = extension?.ToArray() ?? [];
        if (Array.Find(members, member => member.IsRequired && values[shape.IndexOf(member.Name)] == Composite.Absent) is { } missing)
        {
            throw part.Place.Unfit($"the required member {missing.Name} is missing");
        }
    }

    private void ReadMember(Part owner, int at, Table table, object? plain, Place place, object? mark)
    {
        var shape = (Composite)owner.Shape;
        Member member = shape.Members[at];
        bool isAlsoItsTwin = member.Twin >= 0 && plain is not null && !table.Has(shape.Members[member.Twin].Name);
        // Where the save has the fields, a computed property is only a copy, without marks.
        bool isWanted = member.Kind != MemberKind.Computed || isAlsoItsTwin
            || ((member.Populates || shape.Constructor!.Takes(at)) && !shape.Members.Any(field => !field.IsPublic && table.Has(field.Name)));
        if (!isWanted)
        {
            return;
        }
        object? value = owner.Members[at] = OrNull(Visit(plain, isAlsoItsTwin ? shape.Members[member.Twin].Type : member.Type, place, mark, member.Converter, member.Populates));
        if (isAlsoItsTwin)
        {
            owner.Members[member.Twin] = value;
        }
        if (member is { Populates: true, Get: not null } && !shape.Constructor!.NeedsArguments && value is Part { Instance: null, Shape: Composite { CanBeEmpty: true, Items: not ArrayCollection } } part)
        {
            object? initial = member.Get(Builder.Allocate(owner));
            part.Instance = initial?.GetType() == part.Shape.Type ? initial : null;
            part.IsAdopted = part.Instance is not null;
        }
    }

    private bool IsMark(string name, Part part) => Marks.IsOwn(name) || (Marks.IsJsons(name) && HasJsonMarks(part.Shape))
        || part.Shape.Type.AndBases().Concat(part.Shape.Type.GetInterfaces()).Any(level => !level.IsLibrary() && catalog.PolymorphismOf(catalog.Of(level))?.TypeDiscriminatorPropertyName == name);

    private Dictionary<string, object?>? TypesIn(Table table) => _source.TableOf(table[Marks.Types]) is { } types
        ? types.Names.Zip(types.Values).Where(pair => pair.First is not null).DistinctBy(pair => pair.First).ToDictionary(pair => pair.First!, pair => pair.Second)
        : null;
}
