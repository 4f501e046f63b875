//! Taking back what a game has changed in its resources since a save.

use std::collections::{HashMap, HashSet};

use ferrokit_save::Text;
use godot::prelude::*;

use super::assign::Assignments;
use super::changes::{Files, State};
use super::resources;
use super::undo::Undo;

/// The names of the variables that a save sets, for each resource that it has changes to.
pub(super) type Saved = HashMap<InstanceId, HashSet<Text>>;

/// Gives every other variable of these resources, and of those that they hold, the value that the
/// resource's file has. Those variables were as in the file when the save was made.
pub(super) fn revert(
    mut waiting: Vec<Gd<Resource>>,
    saved: &Saved,
    files: &mut Files<'_>,
    assignments: &mut Assignments,
    undo: &mut Undo,
) {
    let (mut seen, mut reverts) = (HashSet::new(), Vec::new());
    while let Some(resource) = waiting.pop() {
        let path = resources::lasting_path(&resource);
        let Some(path) = path.filter(|_| seen.insert(resource.instance_id())) else {
            continue;
        };
        let saved = saved.get(&resource.instance_id());
        let compared = files.compare(&resource, &path);
        let is_touched =
            saved.is_some() || compared.iter().any(|it| matches!(it.state, State::Changed));
        let object = resource.upcast::<Object>();
        for compared in compared {
            let variable = compared.variable;
            match compared.state {
                _ if saved.is_some_and(|names| names.contains(&variable.name)) => {}
                State::Added | State::Transient => continue,
                State::Same(held) => {
                    waiting.extend(held);
                    if is_touched {
                        assignments.keep(&object, &variable.property, &compared.value);
                    }
                }
                State::Changed => {
                    let Some(copy) = files.copies.get(&path) else {
                        continue;
                    };
                    let value = files.copies.relink(&copy.get(&variable.property));
                    waiting.extend(files.resources_in(&value));
                    reverts.push((object.clone(), variable.clone(), value));
                }
            }
            if is_touched {
                undo.variables
                    .push((object.clone(), variable.property, compared.value));
            }
        }
    }
    // Setters run only now, so that `undo` has each variable as it was before any of them.
    for (object, variable, value) in reverts {
        assignments.set(&object, &variable.property, variable.declared, &value);
    }
}
