//! Saves from before a game used Ferrokit.

mod class;
mod unwrap;

use std::cell::RefCell;

use ferrokit_save::slot::Source;
use ferrokit_save::{Error, ErrorKind, Result, Value};
use godot::classes::ClassDb;
use godot::prelude::*;

pub use class::KitImport;

use super::KitSaveResult;
use super::convert::{self, Built, Classes, Manner};
use super::script::{call_back, check_data, is_blank, script_failed};
use crate::runtime::{as_array, call_method};

const NAME: &str = "an importer";

/// A subsystem's importers, in the order in which they are tried.
#[derive(Clone, Default)]
pub(super) struct Importers(Vec<Callable>);

/// An importer's call, which those of [`KitImport`] inside it are part of.
struct Attempt {
    classes: Classes,
    built: Built,
    faults: Vec<Error>,
}

thread_local! {
    /// Several, since an importer may load another slot.
    static ATTEMPTS: RefCell<Vec<Attempt>> = RefCell::default();
}

/// Whether it is a method of [`KitImport`]. Godot takes the Callable of such a static method for
/// invalid, and does not call it once it has bound arguments.
pub(super) fn is_built_in_importer(importer: &Callable) -> bool {
    let is_static = importer
        .object()
        .is_some_and(|it| it.is_class("GDScriptNativeClass"));
    let is_ours = |name| {
        ClassDb::singleton()
            .class_has_method_ex("KitImport", &name)
            .no_inheritance(true)
            .done()
    };
    is_static && importer.method_name().is_some_and(is_ours)
}

impl Importers {
    pub fn push(&mut self, importer: Callable) {
        self.0.push(importer);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the first importer that takes a file makes of it, or else the `plain` data.
    pub fn run(&self, file: &[u8], plain: Result<Value>, classes: &Classes) -> Result<Built> {
        let (file, mut faults) = (PackedByteArray::from(file), Vec::new());
        for importer in &self.0 {
            let new = Attempt {
                classes: classes.clone(),
                built: Built::default(),
                faults: Vec::new(),
            };
            ATTEMPTS.with_borrow_mut(|attempts| attempts.push(new));
            let data = call(importer, &file.to_variant());
            let attempt = ATTEMPTS.with_borrow_mut(Vec::pop);
            let mut attempt = attempt.expect("each attempt is taken off by the call that began it");
            if let Some(data) = data? {
                attempt.built.data = data;
                return Ok(attempt.built);
            }
            faults.append(&mut attempt.faults);
        }
        match plain {
            Ok(value) => convert::load(value, &Source::FOREIGN, classes, OLD),
            Err(error) => Err(explain(faults, error)),
        }
    }
}

const OLD: Manner = Manner {
    is_old: true,
    is_packed: false,
};

/// Gives `None` if the importer does not take the file.
fn call(importer: &Callable, file: &Variant) -> Result<Option<Variant>> {
    let given = match is_built_in_importer(importer) {
        true => call_static(importer, file).ok_or_else(|| {
            script_failed(NAME, "cannot be called with the bytes as its one argument")
        })?,
        false => call_back(NAME, importer, file)?,
    };
    match given.try_to::<Gd<KitSaveResult>>() {
        Ok(result) => Ok(result.bind().get_ok().then(|| result.bind().data.clone())),
        // That is also what a function gives that has stopped with an error.
        Err(_) if is_blank(&given) => Ok(None),
        Err(_) => check_data(given, false, NAME).map(Some),
    }
}

fn call_static(importer: &Callable, file: &Variant) -> Option<Variant> {
    let bound = as_array(&importer.to_variant().call("get_bound_arguments", &[]))?;
    let bound = Vec::from_iter(bound.iter_shared());
    let arguments = Vec::from_iter(std::iter::once(file).chain(&bound));
    call_method(
        &importer.object()?.to_variant(),
        &importer.method_name()?,
        &arguments,
    )
}

/// A cause other than damage shows that an importer knew the file, and so says the most.
fn explain(mut faults: Vec<Error>, as_plain: Error) -> Error {
    if faults.is_empty() {
        let cause = format_args!("no importer takes the file, and it is no save: {as_plain}");
        return Error::new(as_plain.kind(), cause);
    }
    if let Some(at) = faults.iter().position(|it| it.kind() != ErrorKind::Corrupt) {
        return faults.swap_remove(at);
    }
    let mut causes = Vec::from_iter(faults.iter().map(Error::to_string));
    causes.dedup();
    Error::corrupt(format_args!(
        "no importer can read the file: {}",
        causes.join("; ")
    ))
}

/// Builds what [`KitImport`] has read. Inside an importer, the rest of that load decides on what is
/// missing in it.
fn build(read: Result<Value>) -> Result<Variant> {
    let classes = ATTEMPTS.with_borrow(|attempts| Some(attempts.last()?.classes.clone()));
    let Some(classes) = classes else {
        let classes = Classes::of_all_subsystems();
        return convert::load(read?, &Source::FOREIGN, &classes, Manner::default())?
            .accept(&classes);
    };
    let built = read.and_then(|value| convert::load(value, &Source::FOREIGN, &classes, OLD));
    ATTEMPTS.with_borrow_mut(|attempts| {
        let attempt = attempts.last_mut().expect("this runs inside the importer");
        let built = built.inspect_err(|error| attempt.faults.push(error.clone()));
        Ok(attempt.built.absorb(built?))
    })
}
