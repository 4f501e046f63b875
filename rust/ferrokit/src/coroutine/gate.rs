//! All that Ferrokit knows of `GDScriptFunctionState`, which the engine does not expose by type.
//!
//! `await` suspends a function into such a state and connects it to the awaited signal. The waits
//! all return one signal, the *gate*, which is never emitted. The launcher disconnects each state
//! as soon as the function has suspended, and later calls `resume` on it. Only that call reveals
//! the next state, and so keeps the function under control whatever it awaits next.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use super::held;
use crate::runtime::call_method;

struct Gate {
    signal: Signal,
    _emitter: Gd<RefCounted>,
    class: GString,
    callback: StringName,
    completed: StringName,
    is_valid: StringName,
    resume: StringName,
}

thread_local! {
    static GATE: RefCell<Option<Rc<Gate>>> = const { RefCell::new(None) };
}

fn gate() -> Rc<Gate> {
    GATE.with_borrow_mut(|gate| {
        gate.get_or_insert_with(|| {
            let mut emitter = RefCounted::new_gd();
            emitter.add_user_signal("coroutine_resumed");
            let signal = Signal::from_object_signal(&emitter, "coroutine_resumed");
            // Removing a signal's last connection makes the engine search the class for its name.
            signal.connect(&emitter.callable("get_class"));
            Rc::new(Gate {
                signal,
                _emitter: emitter,
                class: "GDScriptFunctionState".into(),
                callback: "_signal_callback".into(),
                completed: "completed".into(),
                is_valid: "is_valid".into(),
                resume: "resume".into(),
            })
        })
        .clone()
    })
}

/// What a suspended function awaits.
pub(super) enum Awaited {
    /// One of the coroutine's waits.
    Gate,
    /// Another function, suspended in this state.
    Function(Variant),
    Signal(Signal),
}

/// The signal that a wait returns.
pub(super) fn signal() -> Signal {
    gate().signal.clone()
}

/// Disconnects a state from what it awaits. Gives `None` for any other value.
pub(super) fn detach(value: &Variant) -> Option<Awaited> {
    if !value
        .object_id_unchecked()
        .is_some_and(InstanceId::is_ref_counted)
    {
        return None;
    }
    let gate = gate();
    let callback = Callable::from_variant_method(value, &gate.callback);
    if gate.signal.is_connected(&callback) {
        gate.signal.disconnect(&callback);
        return Some(Awaited::Gate);
    }
    let state = as_ref_counted(value).filter(|state| state.is_class(&gate.class))?;
    let connection = state.get_incoming_connections().front()?;
    let signal: Signal = connection.get("signal")?.try_to().ok()?;
    signal.disconnect(&callback);
    let callee = (signal.name() == gate.completed).then(|| signal.object());
    let callee = callee.flatten().map(|callee| callee.to_variant());
    Some(match callee {
        Some(callee) if is_state(&callee) && can_resume(&callee) => Awaited::Function(callee),
        _ => Awaited::Signal(signal),
    })
}

pub(super) fn is_state(value: &Variant) -> bool {
    as_ref_counted(value).is_some_and(|object| object.is_class(&gate().class))
}

/// Whether the function is still suspended, and its object and script still exist.
pub(super) fn can_resume(state: &Variant) -> bool {
    call_method(state, &gate().is_valid, &[&true.to_variant()]).is_some_and(|it| it.booleanize())
}

/// Gives what the function returns, or its next state. `None` if it cannot be resumed.
pub(super) fn resume(state: &Variant, value: Variant) -> Option<Variant> {
    can_resume(state).then(|| call_method(state, &gate().resume, &[&value]))?
}

/// Holds the states of functions that await a wait but were themselves called without `await`.
pub(super) fn hold_strays(owner: InstanceId) {
    let gate = gate();
    let mut states = Vec::new();
    let mut signals = vec![gate.signal.clone()];
    while let Some(signal) = signals.pop() {
        for connection in signal.connections().iter_shared() {
            let callable = connection.get_or_nil("callable").try_to::<Callable>();
            if let Ok(callable) = callable
                && let Some(state) = callable.object()
                && state.is_class(&gate.class)
            {
                signals.push(Signal::from_object_signal(&state, &gate.completed));
                states.push(state.to_variant());
                signal.disconnect(&callable);
            }
        }
    }
    held::hold(owner, states);
}

pub(super) fn close() {
    drop(GATE.take());
}

fn as_ref_counted(value: &Variant) -> Option<Gd<RefCounted>> {
    (value.get_type() == VariantType::OBJECT).then(|| value.try_to().ok())?
}
