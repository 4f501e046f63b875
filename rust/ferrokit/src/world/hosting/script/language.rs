//! Components in a language that cannot extend an extension's class, which is C#.
//!
//! To the engine each is a plain resource. What `KitComponent` does for GDScript, the language does
//! through the functions that it registers here.

use std::sync::OnceLock;

use ferrokit_world::{AnyComponent, Class};
use godot::classes::Script;
use godot::prelude::*;

use super::callback::Callback;
use crate::runtime::Misuse;
use crate::world::classdb::Arguments;
use crate::world::hosting::handle::{Attachment, COMPONENTS};

pub struct Language {
    /// Whether a script is one of its components.
    pub is_component: fn(&Gd<Script>) -> bool,
    pub describe: fn(&Gd<Script>) -> Result<Description, Misuse>,
    /// The name and path of each of the game's components that a file may name.
    pub global_classes: fn() -> Vec<(String, String)>,
    /// The data class of the game's struct with this name.
    pub struct_named: fn(&str) -> Option<&'static Class>,
    pub read_struct: ReadStruct,
    /// Runs a callback of the behaviour with this instance id.
    pub call: fn(u64, Callback, Arguments),
    pub copy: CopyFields,
    pub attach: fn(&Variant, Attachment),
    pub attachment_of: fn(&Variant) -> Option<Attachment>,
}

/// The values of an object with this script, if it is the template of a struct.
type ReadStruct = fn(&Gd<Object>, &Gd<Script>) -> Result<Option<Box<dyn AnyComponent>>, Misuse>;

/// Gives a new object, the second, the fields of its template.
type CopyFields = fn(&Gd<Object>, &Gd<Object>) -> Result<(), Misuse>;

static REGISTERED: OnceLock<&Language> = OnceLock::new();

impl Language {
    pub fn register(&'static self) {
        REGISTERED.get_or_init(|| self);
    }

    pub(in crate::world::hosting) fn registered() -> Option<&'static Self> {
        REGISTERED.get().copied()
    }

    /// The language of a component's script, or `None` for GDScript.
    pub(super) fn of(script: &Gd<Script>) -> Option<&'static Self> {
        Self::registered().filter(|it| (it.is_component)(script))
    }
}

/// What only its language knows about a component's class.
#[derive(Default)]
pub struct Description {
    /// The keys of the class, its bases and its interfaces.
    pub keys: Vec<u64>,
    pub is_behaviour: bool,
    /// The names that GDScript has for the callbacks that it overrides.
    pub callbacks: Vec<String>,
    /// Its members with `[ExportEntity]` that hold one entity.
    pub entities: Vec<String>,
    /// Those that hold a list.
    pub entity_lists: Vec<String>,
}

/// What a value stands for, if it is a proxy or an entity's own script component.
pub fn attachment_of(value: &Variant) -> Option<Attachment> {
    COMPONENTS
        .with(value, |it| it.attachment.get().copied())
        .unwrap_or_else(|| (Language::registered()?.attachment_of)(value))
}

/// Tells a new script component whose it is.
pub fn attach(object: &Variant, attachment: Attachment) {
    let attached = COMPONENTS.with(object, |it| it.attachment.get_or_init(|| attachment).world);
    if let (None, Some(language)) = (attached, Language::registered()) {
        (language.attach)(object, attachment);
    }
}
