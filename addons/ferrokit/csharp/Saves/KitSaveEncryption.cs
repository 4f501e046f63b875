#nullable enable
using System.Security.Cryptography;
using Godot;

namespace Ferrokit;

/// <summary>Encrypts a save's data and preview. Use a built-in one, or override both methods.</summary>
/// <remarks>Both run on the main thread. Damage and a wrong key are noticed for you.</remarks>
public abstract class KitSaveEncryption : KitObject
{
    /// <summary>Makes a cipher whose methods are written in C#.</summary>
    protected KitSaveEncryption() : base(new EncryptionResource()) => ((EncryptionResource)Native).Encryption = this;

    private protected KitSaveEncryption(GodotObject native) : base(native) { }

    /// <summary>Wraps a cipher that was made in the inspector, in GDScript or in Rust.</summary>
    public static KitSaveEncryption From(Resource encryption) => Wrap<KitSaveEncryption>(encryption, native => BuiltIn.NameOf(native) switch
    {
        nameof(KitPasswordEncryption) => new KitPasswordEncryption(native),
        nameof(KitNegationEncryption) => new KitNegationEncryption(native),
        _ => new Foreign(native),
    });

    /// <summary>Gives the encrypted bytes. Return no bytes to fail the save.</summary>
    protected virtual byte[] Encrypt(byte[] bytes) => [];

    /// <summary>Undoes <see cref="Encrypt"/>. No bytes, or a <see cref="CryptographicException"/>, mean a wrong key.</summary>
    protected virtual byte[] Decrypt(byte[] bytes) => [];

    internal static KitSaveEncryption Of(GodotObject native) => From((Resource)native);

    internal byte[] CallEncrypt(byte[] bytes) => Encrypt(bytes);

    internal byte[] CallDecrypt(byte[] bytes)
    {
        try
        {
            return Decrypt(bytes);
        }
        catch (CryptographicException)
        {
            return [];
        }
    }

    private sealed class Foreign(GodotObject native) : KitSaveEncryption(native);
}

/// <summary>Encrypts saves with XChaCha20-Poly1305, under a key that Argon2id derives from a password.</summary>
/// <remarks>The key is derived on first use and then kept, so keep this object too.</remarks>
public sealed class KitPasswordEncryption : KitSaveEncryption
{
    /// <summary>Makes one with this password.</summary>
    public KitPasswordEncryption(string password = "") : base(BuiltIn.New(nameof(KitPasswordEncryption))) => Password = password;

    internal KitPasswordEncryption(GodotObject native) : base(native) { }

    /// <summary>Must not be empty. A save made with another password fails to load with <see cref="Error.Unauthorized"/>.</summary>
    public string Password { get => Live().Read("password").Take<string>(); set => Live().Write("password", value); }
}

/// <summary>Flips every bit of a save. This hides it from a text editor, and from nothing else.</summary>
public sealed class KitNegationEncryption : KitSaveEncryption
{
    /// <summary>Makes one.</summary>
    public KitNegationEncryption() : base(BuiltIn.New(nameof(KitNegationEncryption))) { }

    internal KitNegationEncryption(GodotObject native) : base(native) { }
}
