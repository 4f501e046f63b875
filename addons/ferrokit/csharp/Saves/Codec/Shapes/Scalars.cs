#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Text.Json;

namespace Ferrokit.Codec;

/// <summary>.NET's numbers, texts and times. Each is spelled as System.Text.Json spells it.</summary>
internal static class Scalars
{
    /// <summary>Spelling a <see cref="BigInteger"/> takes quadratic time.</summary>
    private const int MaxDigits = 100_000;

    private static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

    public static readonly Dictionary<Type, Leaf> All = new Leaf[]
    {
        new(typeof(bool), value => value, plain => plain is bool ? plain : bool.Parse(Text<bool>(plain))) { IsNative = true, WriteKey = key => key.ToString() },
        new(typeof(string), value => Plain.Checked((string)value), Text<string>) { IsNative = true },
        new(typeof(char), value => WriteChar((char)value), plain => plain is long code ? checked((char)code) : char.Parse(Text<char>(plain))),
        Integer<sbyte>(), Integer<byte>(), Integer<short>(), Integer<ushort>(), Integer<int>(), Integer<uint>(),
        Integer<long>(), Integer<ulong>(), Integer<Int128>(), Integer<UInt128>(), Integer<BigInteger>(),
        Real<System.Half>(), Real<float>(), Real<double>(),
        new(typeof(decimal), value => ((decimal)value).ToString(Invariant), plain => decimal.Parse(NumberText<decimal>(plain), NumberStyles.Float | NumberStyles.Number, Invariant)),
        Spelled(value => value.ToString("yyyy-MM-dd'T'HH:mm:ss.FFFFFFFK", Invariant), text => DateTime.Parse(text, Invariant, DateTimeStyles.RoundtripKind)),
        Spelled(value => value.ToString("yyyy-MM-dd'T'HH:mm:ss.FFFFFFFzzz", Invariant), text => DateTimeOffset.Parse(text, Invariant)),
        Spelled(value => value.ToString("O", Invariant), text => DateOnly.Parse(text, Invariant)),
        Spelled(value => value.ToTimeSpan().ToString("c", Invariant), text => TimeOnly.FromTimeSpan(TimeSpan.Parse(text, Invariant))),
        Spelled(value => value.ToString("c", Invariant), text => TimeSpan.Parse(text, Invariant)),
        Spelled(value => value.ToString(), text => Guid.Parse(text)),
        Spelled(value => value.ToString(), text => System.Version.Parse(text)),
        Spelled(value => value.OriginalString, text => new Uri(text, UriKind.RelativeOrAbsolute)),
        new(typeof(StringBuilder), value => Plain.Checked(value.ToString()!), plain => new StringBuilder(Text<StringBuilder>(plain))),
    }.ToDictionary(leaf => leaf.Type);

    /// <summary>An enum is its number, and as a key its name. In a save, that may have gone through the policy for keys.</summary>
    public static Leaf Enum(Type type, JsonSerializerOptions options)
    {
        Type numberType = System.Enum.GetUnderlyingType(type);
        Leaf number = All[numberType];
        return new(type, value => number.Write(Convert.ChangeType(value, numberType, Invariant)), Read) { WriteKey = key => key.ToString() };

        object Read(object? plain) => Plain.TextOf(plain) is not { } text ? System.Enum.ToObject(type, number.Read(plain)!)
            : System.Enum.TryParse(type, text, out object? exact) ? exact
            : System.Enum.Parse(type, System.Enum.GetNames(type).FirstOrDefault(name => options.DictionaryKeyPolicy?.ConvertName(name) == text) ?? text, ignoreCase: true);
    }

    /// <summary>Saves 0.1f as 0.1, and not as 0.10000000149011612.</summary>
    public static double Widen<T>(T value) where T : IBinaryFloatingPointIeee754<T>
    {
        if (value is double || !T.IsFinite(value))
        {
            return double.CreateChecked(value);
        }
        double exact = double.CreateChecked(value);
        // Most numbers have few decimals, which are found sooner by trying than by printing. The products
        // are exact, and the division rounds as reading the digits would.
        for (double scale = 1; value is float && Math.Abs(exact) is >= 1e-3 and < 1e7 && scale < 1e12; scale *= 10)
        {
            if (Math.Round(exact * scale) / scale is var rounded && (float)rounded == exact)
            {
                return rounded;
            }
        }
        Span<char> digits = stackalloc char[32];
        value.TryFormat(digits, out int length, default, Invariant);
        double shortest = double.Parse(digits[..length], Invariant);
        // For a few floats, rounding twice gives a neighbour.
        return T.CreateChecked(shortest) == value ? shortest : exact;
    }

    /// <summary>A character that a string of the engine cannot hold, such as the default one, is its code.</summary>
    private static object WriteChar(char value) => value == '\0' || char.IsSurrogate(value) ? (long)value : value.ToString();

    private static Leaf Integer<T>() where T : IBinaryInteger<T> => new(typeof(T), value => WriteInteger((T)value), plain => ReadInteger<T>(plain))
    {
        IsNative = typeof(T) == typeof(long),
        WriteKey = key => Digits((T)key),
    };

    /// <summary>An integer past 64 bits is text, since a float would lose digits.</summary>
    private static object WriteInteger<T>(T value) where T : IBinaryInteger<T> =>
        long.CreateSaturating(value) is var small && T.CreateTruncating(small) == value ? small : Digits(value);

    private static string Digits<T>(T value) where T : IBinaryInteger<T> =>
        value.GetShortestBitLength() < MaxDigits * 3.32 ? value.ToString(null, Invariant) : throw TooManyDigits();

    private static T ReadInteger<T>(object? plain) where T : IBinaryInteger<T>
    {
        try
        {
            return plain switch
            {
                long integer => T.CreateChecked(integer),
                double whole when double.IsInteger(whole) => T.CreateChecked(whole),
                string { Length: > MaxDigits } => throw TooManyDigits(),
                _ => T.TryParse(Text<T>(plain), Invariant, out T? parsed) ? parsed : throw Plain.Mismatch(typeof(T), plain),
            };
        }
        catch (OverflowException)
        {
            throw Plain.Mismatch(typeof(T), plain);
        }
    }

    private static JsonException TooManyDigits() => new($"an integer passes the limit of {MaxDigits} digits");

    private static Leaf Real<T>() where T : IBinaryFloatingPointIeee754<T> => new(typeof(T), value => Widen((T)value), plain => plain switch
    {
        double number => T.CreateChecked(number),
        long integer => T.CreateChecked(integer),
        _ => T.TryParse(Text<T>(plain), Invariant, out T? parsed) ? parsed : throw Plain.Mismatch(typeof(T), plain),
    })
    { IsNative = typeof(T) == typeof(double) };

    /// <summary>A value that is saved as text. One that its text does not give back, such as a local time that the clocks skip, is refused.</summary>
    private static Leaf Spelled<T>(Func<T, string> spell, Func<string, T> parse) where T : notnull => new(
        typeof(T),
        value => spell((T)value) is var text && parse(text).Equals(value) ? Plain.Checked(text) : throw new JsonException($"the {typeof(T).Name} {text} would load as another value"),
        plain => parse(Text<T>(plain)));

    private static string Text<T>(object? plain) => Plain.TextOf(plain) ?? throw Plain.Mismatch(typeof(T), plain);

    private static string NumberText<T>(object? plain) => plain is long or double ? Convert.ToString(plain, Invariant)! : Text<T>(plain);
}
