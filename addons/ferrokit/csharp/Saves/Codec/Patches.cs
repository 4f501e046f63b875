#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Ferrokit.Codec;

/// <summary>What a game has told a subsystem about changes to its plain C# types.</summary>
internal sealed class Patches
{
    private readonly Dictionary<(Type Type, string Old), string> _renamed = [];

    public Action<KitMissing>? OnMissing { get; set; }

    public void Rename(Type type, string oldName, string newName) => _renamed[(type.Definition(), oldName)] = newName;

    /// <summary>The index of the member that a saved name has become, unless the save has that member too. Otherwise -1.</summary>
    public int IndexOfRenamed(Composite shape, string name, Table saved)
    {
        for (int step = 0; step < _renamed.Count && NewName(shape.Type, name) is { } next; step++, name = next)
        {
            if ((shape.IndexOf(next) is >= 0 and int found ? found : IndexInSource(shape, next)) is >= 0 and int at)
            {
                return saved.Has(shape.Members[at].Name) ? -1 : at;
            }
        }
        return -1;
    }

    private static int IndexInSource(Composite shape, string name) => Array.FindIndex(shape.Members, member => member.SourceName == name);

    private string? NewName(Type type, string name) =>
        type.AndBases().Select(level => _renamed.GetValueOrDefault((level.Definition(), name))).FirstOrDefault(found => found is not null);
}

/// <summary>A type that a save names and the game does not have, in a place of the <paramref name="declared"/> type.</summary>
internal sealed class Gone(Type declared, object name, string cause) : Shape(declared)
{
    public object Name { get; } = name;

    public string Cause { get; } = cause;
}
