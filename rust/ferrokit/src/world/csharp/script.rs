//! Components that are written in C#.
//!
//! C# cannot extend a class of an extension, so to the engine each is a plain resource whose script
//! descends from `KitComponent.cs`. What the engine's `KitComponent` does for GDScript, that class
//! does through the hooks here.

use std::sync::OnceLock;

use godot::classes::Script;
use godot::prelude::*;

use super::call_bridge;
use super::handle::{self, Handle, id_of};
use super::structs;
use crate::runtime::{Misuse, as_dictionary, as_packed, call_method, has_csharp_script};
use crate::world::classdb::Arguments;
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::to_vector2;
use crate::world::hosting::{Attachment, Callback, Description, Language, WorldId, contact_of};

record! {
    /// The addresses of the C# functions in [`Calls`].
    struct Hooks {
        call: u64,
        attach: u64,
        attachment: u64,
        copy: u64,
    }
}

record! {
    /// A collision, from one side.
    struct Contact {
        collider: Handle,
        other: Handle,
        point: Vector2,
        normal: Vector2,
        relative_velocity: Vector2,
        impulse: f32,
    }
}

/// Each takes a component's instance id first, and lets no exception out.
#[repr(C)]
struct Calls {
    call: extern "C" fn(u64, u32, f64, &Contact),
    attach: extern "C" fn(u64, &Handle),
    attachment: extern "C" fn(u64, &mut Handle),
    /// From a template to a new object. Gives 0 after an exception.
    copy: extern "C" fn(u64, u64) -> u32,
}

pub(in crate::world) static CSHARP: Language = Language {
    is_component,
    describe,
    global_classes,
    struct_named: structs::named,
    read_struct: structs::read_template,
    call,
    copy,
    attach,
    attachment_of,
};

static CALLS: OnceLock<Calls> = OnceLock::new();

pub(super) fn set_hooks(hooks: &Hooks) -> Result<(), Misuse> {
    let addresses = [hooks.call, hooks.attach, hooks.attachment, hooks.copy];
    let addresses = addresses.map(|it| std::ptr::with_exposed_provenance::<()>(it as usize));
    // SAFETY: `Calls` is `repr(C)`, and four function pointers in the order of `addresses`.
    // `ScriptHooks.cs` is the only caller. It passes the addresses of four Cdecl delegates with these
    // signatures, which are never null and which its static fields keep alive. It refuses to do so in
    // the editor, the only place where C# code is unloaded.
    CALLS.get_or_init(|| unsafe { std::mem::transmute::<[*const (); 4], Calls>(addresses) });
    Ok(())
}

impl Contact {
    fn of(object: &Variant) -> Option<Self> {
        contact_of(object).map(|(world, contact)| Self {
            collider: Handle::new(world, contact.collider),
            other: Handle::new(world, contact.other),
            point: to_vector2(contact.point),
            normal: to_vector2(contact.normal),
            relative_velocity: to_vector2(contact.relative_velocity),
            impulse: contact.impulse,
        })
    }
}

pub(super) fn read_contact(id: u64, contact: &mut Contact) -> Result<(), Misuse> {
    let object = handle::variant(id)?;
    *contact =
        Contact::of(&object).ok_or_else(|| wrong_type("contact", "a KitContact2D", &object))?;
    Ok(())
}

/// Whether a script descends from the addon's C# class in `file`.
fn extends(script: &Gd<Script>, file: &str) -> bool {
    let mut lineage = std::iter::successors(Some(script.clone()), |it| it.get_base_script());
    script.is_class("CSharpScript") && lineage.any(|it| it.get_path().get_file() == file)
}

pub(in crate::world) fn is_component(script: &Gd<Script>) -> bool {
    extends(script, "KitComponent.cs")
}

pub(in crate::world) fn is_system(node: &Gd<Node>) -> bool {
    (node.get_script()).is_some_and(|script| extends(&script, "KitSystem.cs"))
}

/// Asks a new object. An abstract class has none, and needs no description.
fn describe(script: &Gd<Script>) -> Result<Description, Misuse> {
    if script.is_abstract() {
        return Ok(Description::default());
    }
    let answer = call_method(&script.to_variant(), &"new".into(), &[])
        .filter(|object| id_of(object) != 0)
        .and_then(|object| call_method(&object, &"DescribeClass".into(), &[]));
    let read = || {
        let answer = as_dictionary(&answer?)?;
        let names = |key: &str| {
            let names = as_packed::<GString>(&answer.get(key)?)?;
            Some(names.as_slice().iter().map(GString::to_string).collect())
        };
        let keys = as_packed::<i64>(&answer.get("keys")?)?;
        Some(Description {
            keys: keys.as_slice().iter().map(|key| *key as u64).collect(),
            is_behaviour: answer.get("is_behaviour")?.booleanize(),
            callbacks: names("callbacks")?,
            entities: names("entities")?,
            entity_lists: names("entity_lists")?,
        })
    };
    read().ok_or_else(|| {
        Misuse::new(
            format!("the script {} cannot be made", script.get_path()),
            "See the error before this one",
        )
    })
}

/// The paths of the game's C# components that have `[GlobalClass]`, by name.
fn global_classes() -> Vec<(String, String)> {
    let classes = call_bridge("ListGlobalComponents", &[]).and_then(|it| as_dictionary(&it));
    let entries = classes.iter().flat_map(|classes| classes.iter_shared());
    entries
        .map(|(name, path)| (name.to_string(), path.to_string()))
        .collect()
}

/// Runs a behaviour's callback, with the arguments that GDScript would get.
fn call(object: u64, callback: Callback, arguments: Arguments) {
    let (delta, contact) = match (callback, arguments) {
        (Callback::Update, [delta]) => (delta.to(), None),
        (_, [contact]) => (0.0, Contact::of(contact)),
        _ => (0.0, None),
    };
    if let Some(calls) = CALLS.get() {
        (calls.call)(object, callback as u32, delta, &contact.unwrap_or_default());
    }
}

/// Gives a new object the fields of its template, of which the engine knows only some.
fn copy(template: &Gd<Object>, copy: &Gd<Object>) -> Result<(), Misuse> {
    let [from, to] = [template, copy].map(|it| it.instance_id().to_i64() as u64);
    match CALLS.get().map(|calls| (calls.copy)(from, to)) {
        Some(1) => Ok(()),
        _ => Err(Misuse::new(
            "a C# component could not be copied",
            "See the error before this one",
        )),
    }
}

fn calls_for(value: &Variant) -> Option<&'static Calls> {
    let is_csharp = || (value.try_to::<Gd<Object>>()).is_ok_and(|it| has_csharp_script(&it));
    CALLS
        .get()
        .filter(|_| value.get_type() == VariantType::OBJECT && is_csharp())
}

fn attach(object: &Variant, attachment: Attachment) {
    if let Some(calls) = calls_for(object) {
        (calls.attach)(id_of(object), &attachment.into());
    }
}

fn attachment_of(value: &Variant) -> Option<Attachment> {
    let mut handle = Handle::default();
    (calls_for(value)?.attachment)(id_of(value), &mut handle);
    (!handle.is_template()).then(|| Attachment {
        world: WorldId(handle.world),
        component: handle.to_component(),
    })
}
