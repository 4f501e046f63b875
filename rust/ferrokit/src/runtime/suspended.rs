//! A GDScript function that is suspended in an `await`.
//!
//! The engine keeps such a function in a `GDScriptFunctionState`, a class that it does not expose.
//! `await` connects the state to the awaited signal. When the function's object or script dies, the
//! engine removes the state's connections, and frees its locals if something else still refers to
//! the state. Godot 4.6 leaks the locals of a state that is dropped in any other way.

use std::rc::Rc;

use godot::prelude::*;

/// A signal whose object stays alive, so that it loses no connection of its own accord.
pub(crate) struct Source {
    pub signal: Signal,
    _emitter: Gd<RefCounted>,
}

impl Source {
    pub fn new(emitter: Gd<RefCounted>, signal: &str) -> Rc<Self> {
        Rc::new(Self {
            signal: Signal::from_object_signal(&emitter, signal),
            _emitter: emitter,
        })
    }

    /// The functions that await this signal.
    pub fn waiters(self: &Rc<Self>) -> Vec<Suspended> {
        let waiter = |connection: VarDictionary| {
            let callback: Callable = connection.get("callable")?.try_to().ok()?;
            let state = callback.object()?.to_variant();
            Suspended::is_state(&state).then(|| Suspended::new(state, callback, self.clone()))
        };
        let connections = self.signal.connections();
        connections.iter_shared().filter_map(waiter).collect()
    }
}

/// A reference to a function's state, and the connection that tells whether it can still go on.
pub(crate) struct Suspended {
    state: Variant,
    callback: Callable,
    source: Rc<Source>,
}

impl Suspended {
    /// The class of a state.
    pub const CLASS: &str = "GDScriptFunctionState";
    /// The state's signal to which the function that awaits it is connected.
    pub const COMPLETED: &str = "completed";

    /// `callback` is a method of `state`, and is connected to `source`.
    pub fn new(state: Variant, callback: Callable, source: Rc<Source>) -> Self {
        Self {
            state,
            callback,
            source,
        }
    }

    pub fn is_state(value: &Variant) -> bool {
        let object = (value.get_type() == VariantType::OBJECT).then(|| value.try_to().ok());
        (object.flatten()).is_some_and(|it: Gd<RefCounted>| it.is_class(Self::CLASS))
    }

    /// False once the function was resumed, or the engine has freed its locals.
    pub fn is_waiting(&self) -> bool {
        self.source.signal.is_connected(&self.callback)
    }

    pub fn id(&self) -> Option<InstanceId> {
        self.state.object_id_unchecked()
    }

    /// The functions that await this one.
    pub fn callers(&self) -> Vec<Self> {
        let state = self.state.try_to();
        state.map_or_else(
            |_| Vec::new(),
            |it| Source::new(it, Self::COMPLETED).waiters(),
        )
    }

    /// Disconnects the state and gives it, unless the function can no longer go on.
    pub fn into_state(self) -> Option<Variant> {
        self.is_waiting().then(|| {
            self.source.signal.disconnect(&self.callback);
            self.state
        })
    }
}
