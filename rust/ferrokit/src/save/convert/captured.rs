//! The state of the project's resources in a captured level.
//!
//! The level's properties keep the resources themselves. What differed from their files is beside
//! them as plain data, so two captures in one save can each have their own.

use std::collections::HashSet;

use ferrokit_save::Text;
use godot::prelude::*;

use super::assign::Assignments;
use super::changes::{Files, State};
use super::classes::Classes;
use super::detach::Detacher;
use super::revert::{Saved, revert};
use super::undo::Undo;
use super::variables::Variable;
use super::{Resources, resources};
use crate::runtime::as_dictionary;

/// The changed variables of each resource that `detacher` has met and of those inside it, by path.
pub(crate) fn capture_resources(detacher: &mut Detacher) -> VarDictionary {
    let classes = Classes::of_all_subsystems();
    let (mut files, mut states) = (Files::new(&classes), VarDictionary::new());
    let (mut seen, mut inner) = (HashSet::new(), Vec::new());
    loop {
        // One that only another resource holds is reached through that one by a restore too.
        let is_named = !detacher.resources.is_empty();
        let Some(resource) = detacher.resources.pop().or_else(|| inner.pop()) else {
            return states;
        };
        let path = resources::lasting_path(&resource);
        let Some(path) = path.filter(|_| seen.insert(resource.instance_id())) else {
            continue;
        };
        let (compared, mut changes) = (files.compare(&resource, &path), VarDictionary::new());
        let has_state = is_named && !compared.is_empty();
        for compared in compared {
            match compared.state {
                State::Transient => {}
                State::Same(held) => inner.extend(held),
                // Data without an end stays shared, and fails a save as it would in the resource.
                State::Changed | State::Added => {
                    let value = detacher.copy(&compared.value).unwrap_or(compared.value);
                    changes.set(compared.variable.name.as_str(), &value);
                }
            }
        }
        if has_state || !changes.is_empty() {
            states.set(path.as_str(), &changes);
        }
    }
}

/// Makes the resources as they were, by the rules of a load. Gives the paths of those that are gone,
/// or that did not take all of their changes.
pub(crate) fn restore_resources(states: &AnyDictionary, detacher: &mut Detacher) -> Vec<String> {
    let classes = Classes::of_all_subsystems();
    let mut files = Files::new(&classes);
    let (mut named, mut saved, mut changes) = (Vec::new(), Saved::new(), Vec::new());
    let mut skipped = Vec::new();
    for (path, state) in states.iter_shared() {
        let path = path.try_to_relaxed::<String>().unwrap_or_default();
        let path = classes.rules().resource_path(&path).to_string();
        let is_allowed =
            resources::check_lasting_path(&path).is_ok() && resources::is_resource_file(&path);
        let resource = is_allowed.then(|| files.copies.load(&path).ok()).flatten();
        let Some((resource, state)) = resource.zip(as_dictionary(&state)) else {
            skipped.push(path);
            continue;
        };
        let (variables, object) = (files.variables(&resource), resource.clone().upcast());
        for (name, value) in state.iter_shared() {
            let name: Text = name.try_to_relaxed::<String>().unwrap_or_default().into();
            let has = |name: &str| variables.iter().any(|it| it.name == name);
            let name = classes
                .rules()
                .new_name(&object, &name, has)
                .filter(|_| !has(&name))
                .unwrap_or(name);
            let listed = variables.iter().find(|it| it.name == name).cloned();
            let variable = listed.or_else(|| Variable::unlisted(&object, &name));
            let is_allowed = |variable: &Variable| {
                variable.takes_anything()
                    || super::read(&value, &classes, Resources::ByPath)
                        .and_then(|value| variable.check(&value, &path))
                        .is_ok()
            };
            match variable.filter(is_allowed).zip(detacher.copy(&value).ok()) {
                Some((variable, value)) => {
                    changes.push((object.clone(), variable, value, path.clone()))
                }
                None => skipped.push(path.clone()),
            }
            saved
                .entry(resource.instance_id())
                .or_default()
                .insert(name);
        }
        named.push(resource);
    }
    let (mut assignments, mut undo) = (Assignments::default(), Undo::default());
    revert(named, &saved, &mut files, &mut assignments, &mut undo);
    for (object, variable, value, path) in changes {
        if !variable.set(&object, &value, &mut assignments) {
            skipped.push(path);
        }
    }
    assignments.settle();
    undo.dismiss();
    skipped.sort();
    skipped.dedup();
    skipped
}
