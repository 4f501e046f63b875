#nullable enable
using Godot;

namespace Ferrokit;

/// <summary>Stands for a C# cipher in the engine, which takes any resource that has these two methods.</summary>
internal sealed partial class EncryptionResource : Resource
{
    public KitSaveEncryption Encryption { get; set; } = null!;

    private byte[] _encrypt(byte[] bytes) => Encryption.CallEncrypt(bytes);

    private byte[] _decrypt(byte[] bytes) => Encryption.CallDecrypt(bytes);
}
