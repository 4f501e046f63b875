//! A connection of a signal that a script or a scene made.

use godot::classes::ClassDb;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use rustc_hash::FxHashSet;

#[derive(Clone)]
pub(crate) struct Connection {
    pub signal: Signal,
    pub callable: Callable,
    pub flags: ConnectFlags,
}

impl Connection {
    /// The connections in one of the engine's lists, without the engine's own.
    pub fn parse(list: &Array<VarDictionary>) -> Vec<Self> {
        let parse = |entry: VarDictionary| {
            let callable = entry.get("callable")?.try_to().ok();
            Some(Self {
                callable: callable.filter(|it| !is_engines_own(it))?,
                signal: entry.get("signal")?.try_to().ok()?,
                flags: entry.get("flags")?.try_to().ok()?,
            })
        };
        list.iter_shared().filter_map(parse).collect()
    }

    pub fn exists(&self) -> bool {
        self.signal
            .object_id()
            .is_some_and(|id| id.lookup_validity())
            && self.signal.is_connected(&self.callable)
    }

    /// Makes it, unless it is there or one of its ends is gone.
    pub fn connect(&self) {
        if let Some(mut source) = self.signal.object()
            && self.callable.is_valid()
            && !self.signal.is_connected(&self.callable)
        {
            source.connect_flags(&self.signal.name(), &self.callable, self.flags);
        }
    }

    pub fn disconnect(&self) {
        // A reference-counted connection ends only after as many calls as made it.
        while self.exists() {
            self.signal.disconnect(&self.callable);
        }
    }

    /// Whether the signal belongs to one of these objects.
    pub fn comes_from(&self, objects: &FxHashSet<InstanceId>) -> bool {
        (self.signal.object_id()).is_some_and(|id| objects.contains(&id))
    }

    pub fn is_among(&self, others: &[Self]) -> bool {
        (others.iter()).any(|other| {
            other.callable == self.callable
                && other.signal.object_id() == self.signal.object_id()
                && other.signal.name() == self.signal.name()
        })
    }

    /// The GDScript function that awaits the signal through it, if one does.
    pub fn suspended_function(&self) -> Option<Gd<Object>> {
        (self.callable.object()).filter(|target| target.is_class(super::Suspended::CLASS))
    }

    /// An `await` can be resumed only once, so its connection is never made again.
    pub fn is_await(&self) -> bool {
        self.suspended_function().is_some()
            || (self.callable.is_custom() && self.callable.to_string().contains("SignalAwaiter"))
    }
}

/// Whether the callable points to a C++ method. The engine tracks overlaps, themes and resources
/// through such connections, and ends them itself.
fn is_engines_own(callable: &Callable) -> bool {
    if !callable.is_custom() {
        return false;
    }
    // Release builds give these no text. Debug builds give "Class::method", also as the method.
    let text = callable.to_variant().to_string();
    match text.split_once("::") {
        None => text.is_empty(),
        Some((class, _)) => {
            ClassDb::singleton().class_exists(class)
                && (callable.method_name()).is_some_and(|method| method.contains("::"))
        }
    }
}
