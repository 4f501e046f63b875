#nullable enable
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Turns what the table refuses into exceptions.</summary>
internal static class Refusal
{
    /// <summary>Throws unless <paramref name="status"/>, which a function of the table gave, is 0.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void OrThrow(this uint status, string owner, [CallerMemberName] string member = "")
    {
        if (status != 0)
        {
            throw Take(owner, member);
        }
    }

    /// <summary>The reason for the last failure on this thread.</summary>
    public static KitException Take(string owner, string member)
    {
        Table.TakeRefusal(out Cell message);
        // The library words its messages for GDScript.
        const string Names = @"(?<=`)[a-z_]+(?=`)|\b[a-z_]+\(\)|\bcall_deferred\b";
        string text = Regex.Replace(message.TakeText(), Names, name => name.Value.TrimEnd('(', ')').ToPascalCase());
        return new KitException($"{owner}.{member}: {text}");
    }
}
