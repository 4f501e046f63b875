#nullable enable
using System;
using System.Text;
using Godot;

namespace Ferrokit.Interop;

/// <summary>Ties a generated class to the component that the library declares under its name.</summary>
internal sealed class DeclaredClass
{
    private readonly Func<Origin, KitNativeComponent>? _create;

    public DeclaredClass(Type type, ulong version, Func<Origin, KitNativeComponent>? create)
    {
        (Type, _create) = (type, create);
        if (Handshake.Fault is null)
        {
            byte[] name = Encoding.UTF8.GetBytes(type.Name);
            Table.FindClass(in name[0], name.Length, out ulong key, out ulong librarys).OrThrow(type.Name);
            (UncheckedKey, IsStale) = (key, key != 0 && librarys != version);
        }
    }

    public Type Type { get; }

    /// <summary>Whether the library's declaration has changed since the class was generated.</summary>
    public bool IsStale { get; }

    /// <summary>0 when the library lacks the class.</summary>
    public ulong UncheckedKey { get; }

    /// <summary>What the library knows it by.</summary>
    public ulong Key => UncheckedKey == 0 || IsStale ? throw Fault() : UncheckedKey;

    public KitException Fault() => this switch
    {
        _ when Handshake.Fault is { } fault => new($"{Type.Name}: {fault}"),
        { IsStale: true } => new(Type.Name, "its C# class does not match its declaration in the native library", "Run `cargo xtask codegen`, and build again"),
        _ => new(Type.Name, "the native library has no such component", "Install the library that declares it"),
    };

    public Origin NewTemplate()
    {
        _ = Key;
        using Variant made = ClassDB.Instantiate(EngineCalls.Name(Type.Name));
        var template = (Resource)made.AsGodotObject();
        return new Origin(new Handle { Component = template.GetInstanceId() }, template);
    }

    public KitNativeComponent Create(Origin origin) => IsStale ? throw Fault() : _create!(origin);
}
