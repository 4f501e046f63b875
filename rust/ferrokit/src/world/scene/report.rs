//! Puts the mistakes of a scene into words.

use ferrokit_save::{Error, Step, Value};
use rustc_hash::FxHashSet;

use super::data::{entry, items};
use super::{ENTITIES, NAME, UUID};

/// How many different causes a message names. One patch gives the same one for many entities.
const NAMED_CAUSES: usize = 20;

/// A message about the parts that were left out of a scene, and a line for each.
pub(super) fn summarize(left_out: Vec<Error>, scene: &Value) -> (String, Vec<String>) {
    let mut causes = FxHashSet::default();
    let is_named =
        |error: &Error| causes.len() < NAMED_CAUSES && causes.insert(error.cause().to_owned());
    let is_named = Vec::from_iter(left_out.iter().map(is_named));
    let lines = Vec::from_iter(
        left_out
            .into_iter()
            .map(|it| name_entity(it, scene).to_string()),
    );
    let named = lines.iter().zip(is_named).filter(|(_, is_named)| *is_named);
    let named = Vec::from_iter(named.map(|(line, _)| line.as_str()));
    let message = match lines.len() - named.len() {
        _ if lines.is_empty() => String::new(),
        0 => format!("Loaded without what does not fit: {}.", named.join("; ")),
        more => format!(
            "Loaded without what does not fit: {}; and {more} more.",
            named.join("; ")
        ),
    };
    (message, lines)
}

/// Starts the cause of an error inside an entity with that entity's name, UUID or number.
pub(super) fn name_entity(error: Error, scene: &Value) -> Error {
    let [list, Step::Index(index), ..] = error.path() else {
        return error;
    };
    let entity = entry(scene, ENTITIES).and_then(|it| items(it).ok()?.get(*index));
    let text = |key| entry(entity?, key)?.as_str();
    match *list == Step::key(ENTITIES) {
        true => in_entity(&error, *index, text(NAME), text(UUID)),
        false => error,
    }
}

pub(super) fn in_entity(
    error: &Error,
    index: usize,
    name: Option<&str>,
    uuid: Option<&str>,
) -> Error {
    let name = name
        .filter(|it| !it.is_empty())
        .map(|name| format!("{name:?}"));
    let label = name
        .or(uuid.map(str::to_owned))
        .unwrap_or_else(|| format!("number {}", index + 1));
    Error::new(
        error.kind(),
        format_args!("entity {label}: {}", error.cause()),
    )
    .within_all(error.path().iter().cloned())
}
