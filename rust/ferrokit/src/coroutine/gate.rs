//! How the launcher takes control of a suspended GDScript function, and resumes it.
//!
//! The waits all return one signal, the *gate*, which is never emitted. Each function under the
//! launcher's control is connected to the gate and to nothing else. The launcher resumes it by
//! calling the method that the signal would call. Only that call reveals the next state, and so
//! keeps the function under control whatever it awaits next.
//!
//! None of this is public API of the engine. [`probe`](super::probe) checks that it works.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;

use crate::runtime::{Source, Suspended, call_method, waiters};

const GATE_SIGNAL: &str = "coroutine_resumed";

struct Gate {
    source: Rc<Source>,
    /// The method of a state that `await` connects. Its arguments are the value and the state.
    callback: StringName,
}

thread_local! {
    static GATE: RefCell<Option<Rc<Gate>>> = const { RefCell::new(None) };
}

fn gate() -> Rc<Gate> {
    GATE.with_borrow_mut(|gate| {
        gate.get_or_insert_with(|| {
            let mut emitter = RefCounted::new_gd();
            emitter.add_user_signal(GATE_SIGNAL);
            // A script can get hold of the signal, and must not resume every coroutine with it.
            emitter.set_block_signals(true);
            let filler = emitter.callable("get_class");
            let source = Source::new(emitter, GATE_SIGNAL);
            // Removing a signal's last connection makes the engine search the class for its name.
            source.signal.connect(&filler);
            let callback = "_signal_callback".into();
            Rc::new(Gate { source, callback })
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
    gate().source.signal.clone()
}

/// Takes control of the function whose state `value` is. Gives any other value back.
pub(super) fn capture(value: Variant) -> Result<(Suspended, Awaited), Variant> {
    if !value
        .object_id_unchecked()
        .is_some_and(InstanceId::is_ref_counted)
    {
        return Err(value);
    }
    let gate = gate();
    let callback = Callable::from_variant_method(&value, &gate.callback);
    let awaited = if gate.source.signal.is_connected(&callback) {
        Awaited::Gate
    } else {
        let Some(signal) = awaited_signal(&value).filter(|it| it.is_connected(&callback)) else {
            return Err(value);
        };
        signal.disconnect(&callback);
        gate.source.signal.connect(&callback);
        classify(signal)
    };
    let function = Suspended::new(value, callback, gate.source.clone());
    Ok((function, awaited))
}

/// Gives what the function returns, or its next state. `None` if its object or script is gone.
pub(super) fn resume(function: Suspended, value: &Variant) -> Option<Variant> {
    let state = function.into_state()?;
    call_method(&state, &gate().callback, &[value, &state])
}

/// Keeps the functions that await a wait but were themselves called without `await`.
///
/// They cannot be told from the others at the gate, so all are kept while they wait there. Later
/// waits get a new gate, so that the next mistake does not go through the same functions again.
pub(super) fn keep_strays() {
    if let Some(gate) = GATE.take() {
        waiters::keep(gate.source.waiters());
    }
}

pub(super) fn close() {
    drop(GATE.take());
}

/// `None` unless `value` is the state of a function that can still go on.
fn awaited_signal(value: &Variant) -> Option<Signal> {
    let state: Gd<RefCounted> = Suspended::is_state(value).then(|| value.to())?;
    let connection = state.get_incoming_connections().front()?;
    connection.get("signal")?.try_to().ok()
}

fn classify(signal: Signal) -> Awaited {
    if signal.name() == GATE_SIGNAL {
        return Awaited::Gate;
    }
    let callee = (signal.name() == Suspended::COMPLETED).then(|| signal.object());
    match callee.flatten().map(|callee| callee.to_variant()) {
        Some(callee) if awaited_signal(&callee).is_some() => Awaited::Function(callee),
        _ => Awaited::Signal(signal),
    }
}
