//! A coroutine's connection to the signal that it waits for.

use std::fmt;
use std::hash::{Hash, Hasher};

use ferrokit_schedule::TaskId;
use godot::builtin::RustCallable;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::mailbox::{self, Arguments, Mail};
use super::routine::Routine;
use super::wait::Wait;
use crate::runtime::{Misuse, require_main_thread};

/// Keeps a [`Listener`] connected until it is dropped.
pub(super) struct Link {
    signal: Signal,
    key: (TaskId, u64),
}

impl Link {
    pub fn check(signal: &Signal) -> Result<(), Misuse> {
        match signal.object() {
            Some(emitter) if emitter.has_signal(&signal.name()) => Ok(()),
            _ => Err(Misuse::new(
                "the signal does not exist, or its object was freed",
                "Pass a signal of a live object, such as button.pressed",
            )),
        }
    }

    pub fn connect(signal: Signal, id: TaskId, ticket: u64) -> Self {
        let key = (id, ticket);
        let listener = Callable::from_custom(Listener { key, pending: true });
        signal.connect_flags(&listener, ConnectFlags::ONE_SHOT);
        Self { signal, key }
    }

    pub fn signal(&self) -> &Signal {
        &self.signal
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if self
            .signal
            .object_id()
            .is_some_and(InstanceId::lookup_validity)
        {
            let twin = Callable::from_custom(Listener {
                key: self.key,
                pending: false,
            });
            if self.signal.is_connected(&twin) {
                self.signal.disconnect(&twin);
            }
        }
    }
}

/// Only the emitter holds the connected listener, so its drop tells that the emitter is gone.
/// Listeners with one key are equal, which lets a twin stand in for it to disconnect.
struct Listener {
    key: (TaskId, u64),
    pending: bool,
}

impl RustCallable for Listener {
    fn invoke(&mut self, arguments: &[&Variant]) -> Variant {
        self.pending = false;
        let (id, ticket) = self.key;
        let arguments = Vec::from_iter(arguments.iter().copied().cloned());
        if require_main_thread().is_ok() {
            receive(id, ticket, &arguments);
        } else {
            mailbox::post(Mail::Emitted(id, ticket, Arguments(arguments)));
        }
        Variant::nil()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if self.pending {
            mailbox::post(Mail::Disconnected(self.key.0, self.key.1));
        }
    }
}

impl PartialEq for Listener {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Hash for Listener {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl fmt::Display for Listener {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a waiting KitCoroutine")
    }
}

/// Resumes the coroutine that waits for a signal, with the value that `await` would make of it.
pub(super) fn receive(id: TaskId, ticket: u64, arguments: &[Variant]) {
    let Some(routine) = Routine::find(id).filter(|routine| routine.ticket.get() == ticket) else {
        return;
    };
    let value = match arguments {
        [] if matches!(*routine.wait.borrow(), Wait::PlainSignal(_)) => Variant::nil(),
        [] => true.to_variant(),
        [only] => only.clone(),
        several => VarArray::from(several).to_variant(),
    };
    routine.resolve(value);
    routine.resume_if_ready();
}
