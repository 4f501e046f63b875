#nullable enable
using System;
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit.Interop;

/// <summary>What the library calls for components in C#. An exception that got out would end the process.</summary>
internal static class ScriptHooks
{
    // The library holds their addresses, so they must outlive it.
    private static readonly CallFunction CallHook = Call;
    private static readonly AttachFunction AttachHook = Attach;
    private static readonly AttachmentFunction AttachmentHook = Attachment;
    private static readonly CopyFunction CopyHook = Copy;

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void CallFunction(ulong behaviour, Callback callback, double delta, in Contact contact);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AttachFunction(ulong component, in Handle handle);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void AttachmentFunction(ulong component, out Handle handle);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate uint CopyFunction(ulong template, ulong copy);

    /// <summary>In the order of the library's <c>Callback</c>.</summary>
    private enum Callback : uint
    {
        OnCreate,
        OnUpdate,
        OnDestroy,
        OnCollisionStarted,
        OnCollisionEnded,
        OnSnapshotRestored,
    }

    public static void Install()
    {
        Handshake.Require(nameof(KitComponent));
        // The editor unloads C# code on each build.
        if (Engine.IsEditorHint())
        {
            throw new KitException(nameof(KitComponent), "a C# component cannot be spawned in the editor", "Check Engine.IsEditorHint() first");
        }
        var hooks = new Hooks { Call = Address(CallHook), Attach = Address(AttachHook), Attachment = Address(AttachmentHook), Copy = Address(CopyHook) };
        Table.SetHooks(in hooks).OrThrow(nameof(KitComponent));
    }

    private static ulong Address<T>(T hook) where T : Delegate => (ulong)Marshal.GetFunctionPointerForDelegate(hook);

    private static void Call(ulong id, Callback callback, double delta, in Contact contact)
    {
        var behaviour = GodotObject.InstanceFromId(id) as KitBehaviour;
        try
        {
            switch (callback)
            {
                case Callback.OnCreate: behaviour?.OnCreate(); break;
                case Callback.OnUpdate: behaviour?.OnUpdate(delta); break;
                case Callback.OnDestroy: behaviour?.OnDestroy(); break;
                case Callback.OnCollisionStarted: behaviour?.OnCollisionStarted(new KitContact2D(contact)); break;
                case Callback.OnCollisionEnded: behaviour?.OnCollisionEnded(new KitContact2D(contact)); break;
                case Callback.OnSnapshotRestored: behaviour?.OnSnapshotRestored(); break;
            }
        }
        catch (Exception exception)
        {
            GD.PushError($"{behaviour?.GetType().Name}.{callback} threw {exception}");
        }
    }

    private static void Attach(ulong id, in Handle handle)
    {
        if (GodotObject.InstanceFromId(id) is KitComponent { Handle.IsInWorld: false } component)
        {
            component.Handle = handle;
        }
    }

    private static void Attachment(ulong id, out Handle handle) => handle = (GodotObject.InstanceFromId(id) as KitComponent)?.Handle ?? default;

    private static uint Copy(ulong templateId, ulong copyId)
    {
        try
        {
            var template = (KitComponent)GodotObject.InstanceFromId(templateId)!;
            ScriptClass.Of(template.GetType()).Copy(template, (KitComponent)GodotObject.InstanceFromId(copyId)!);
            return 1;
        }
        catch (Exception exception)
        {
            GD.PushError($"Copying a component threw {exception}");
            return 0;
        }
    }
}
