#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Ferrokit;

using Interop;

/// <summary>The generated classes. Each generated file adds its own.</summary>
internal static partial class DeclaredClasses
{
    private static DeclaredClass[]? _all;

    public static DeclaredClass[] All => _all ??= [.. Declared()];

    public static DeclaredClass? WithKey(ulong key)
    {
        foreach (DeclaredClass declared in All)
        {
            if (declared.UncheckedKey == key && key != 0)
            {
                return declared;
            }
        }
        return null;
    }

    private static IEnumerable<DeclaredClass> Declared() =>
        typeof(DeclaredClasses).GetFields(BindingFlags.Public | BindingFlags.Static).Select(field => (DeclaredClass)field.GetValue(null)!);
}
