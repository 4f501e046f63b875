//! Tries out, once, what [`gate`] relies on. An engine that differs gets one error.

use std::cell::OnceCell;

use godot::classes::{ClassDb, Engine, GDScript};
use godot::prelude::*;

use super::gate::{self, Awaited};
use crate::runtime::{Misuse, OrReport, Suspended, call_method};

/// It is fully typed and has no ordinary names, since a project can turn any warning into an error.
const SCRIPT: &str = "@tool
extends RefCounted
func kit_outer(kit_gate: Signal) -> Variant:
	return await kit_inner(kit_gate)
func kit_inner(kit_gate: Signal) -> Variant:
	await kit_gate
	return await kit_gate
";

thread_local! {
    static IS_SUPPORTED: OnceCell<bool> = const { OnceCell::new() };
    /// Trying it out would leak on the engines that do not. They learned it before the class lost
    /// its `resume`, so an engine without that method is sure to.
    static DROPPING_FREES_LOCALS: bool = {
        let classes = ClassDb::singleton();
        classes.class_exists(Suspended::CLASS) && !classes.class_has_method(Suspended::CLASS, "resume")
    };
}

/// Reports, as the game starts, an engine on which GDScript coroutines cannot run.
pub(crate) fn check_engine() {
    if !godot::init::is_editor_hint() {
        is_supported();
    }
}

/// Whether the launcher can control GDScript functions. The first `false` comes with an error.
pub(super) fn is_supported() -> bool {
    IS_SUPPORTED.with(|known| {
        *known.get_or_init(|| {
            super::tick::prepare_exit();
            probe().map_err(misuse).or_report("Coroutines").is_some()
        })
    })
}

/// Whether the engine frees the locals of a function whose state is dropped.
pub(super) fn dropping_frees_locals() -> bool {
    DROPPING_FREES_LOCALS.with(|frees| *frees)
}

fn misuse(step: &str) -> Misuse {
    let version = Engine::singleton().get_version_info().get_or_nil("string");
    Misuse::new(
        format_args!(
            "Godot {version} does not let Ferrokit {step}, so every GDScript function given to \
             Coroutines will stop before it runs"
        ),
        "Update Ferrokit, or use a version of Godot that it supports",
    )
}

/// Gives the step that failed.
fn probe() -> Result<(), &'static str> {
    const CAPTURE: &str = "take control of a suspended function";
    const RESUME: &str = "resume a suspended function";
    const NOTICE: &str = "notice that a suspended function's object was freed";

    // They outlive the object, so that a step that fails leaks no locals.
    let mut states = Vec::new();
    let object = instantiate().ok_or("run a script of its own")?;
    let (outer, inner) = start(&object, &mut states).ok_or(CAPTURE)?;
    let next = gate::resume(inner, &Variant::nil()).ok_or(RESUME)?;
    let (inner, _) = gate::capture(next).map_err(|_| RESUME)?;
    let sent = 7.to_variant();
    let returned = gate::resume(inner, &sent).and_then(|result| gate::resume(outer, &result));
    returned.filter(|it| *it == sent).ok_or(RESUME)?;

    let (outer, inner) = start(&object, &mut states).ok_or(CAPTURE)?;
    drop(object);
    match outer.is_waiting() || inner.is_waiting() {
        true => Err(NOTICE),
        false => Ok(()),
    }
}

fn instantiate() -> Option<Variant> {
    let mut script = GDScript::new_gd();
    script.set_source_code(SCRIPT);
    (script.reload() == godot::global::Error::OK).then(|| script.try_instantiate(&[]).ok())?
}

/// Gives the outer function and the inner one.
fn start(object: &Variant, states: &mut Vec<Variant>) -> Option<(Suspended, Suspended)> {
    let state = call_method(object, &"kit_outer".into(), &[&gate::signal().to_variant()])?;
    states.push(state.clone());
    let (outer, Awaited::Function(callee)) = gate::capture(state).ok()? else {
        return None;
    };
    let (inner, awaited) = gate::capture(callee).ok()?;
    matches!(awaited, Awaited::Gate).then_some((outer, inner))
}
