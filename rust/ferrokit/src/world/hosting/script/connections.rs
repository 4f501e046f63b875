//! Gives the copy of a script component the signal connections of its template.

use godot::classes::Script;
use godot::prelude::*;

use crate::runtime::call_method;

/// The signals that a script and its base scripts declare.
#[derive(Default)]
pub struct Signals(Vec<StringName>);

impl Signals {
    pub fn of(script: &Gd<Script>) -> Self {
        let signals = script.get_script_signal_list();
        let names = signals.iter_shared().filter_map(|it| it.get("name"));
        Self(names.map(|it| StringName::from(&it.to_string())).collect())
    }

    /// Connects a new `copy` to what listens to `template`, other than the template itself.
    pub fn copy_connections(&self, template: &Gd<Object>, copy: &Gd<Object>) {
        for signal in &self.0 {
            // What `_init` connects comes first in both lists, and the copy has its own.
            let from_init = copy.get_signal_connection_list(signal).len();
            let connections = template.get_signal_connection_list(signal);
            for connection in connections.iter_shared().skip(from_init) {
                let target = connection.get("callable").unwrap_or_default();
                let is_outsider = target.try_to::<Callable>().is_ok_and(|it| {
                    it.is_valid()
                        && it.object_id() != Some(template.instance_id())
                        && !copy.is_connected(signal, &it)
                });
                if is_outsider {
                    let flags = connection.get("flags").unwrap_or_default();
                    let arguments = [&signal.to_variant(), &target, &flags];
                    call_method(&copy.to_variant(), &"connect".into(), &arguments);
                }
            }
        }
    }
}
