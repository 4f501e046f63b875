//! Dictionaries of one entry that stand for what plain data cannot show: `{"@entity": UUID}`.
//!
//! Only a scene with the key `objects` has marks, so an older file keeps its meaning.

use ferrokit_save::Value;

/// Holds a key of the scene's `objects`.
pub(super) const OBJECT: &str = "@object";
/// Holds a UUID or a name.
pub(super) const ENTITY: &str = "@entity";
/// Holds a path.
pub(super) const RESOURCE: &str = "@resource";
/// Holds a list of the elements' type, and the elements.
pub(super) const ARRAY: &str = "@array";
/// Holds a list of the keys' type, the values' type, and the entries. A dictionary of the game's
/// that looks like a mark is put into this one.
pub(super) const DICTIONARY: &str = "@dictionary";

pub(super) fn find(entries: &[(Value, Value)]) -> Option<(&'static str, &Value)> {
    let [(key, content)] = entries else {
        return None;
    };
    let marks = [OBJECT, ENTITY, RESOURCE, ARRAY, DICTIONARY];
    Some((
        marks.into_iter().find(|it| key.as_str() == Some(it))?,
        content,
    ))
}
