//! The names by which nodes are known from one load, and one run, to the next.
//!
//! A key is a source and then the node's path in that source's scene: `3,-4/Props/Guard` for a node
//! of a chunk, and `#17/Sword` for one in the seventeenth scene that code added.

use ferrokit_schedule::chunks::Cell;

/// The source of the nodes that code has built under the streamer itself.
pub(super) const STREAMER: &str = "~";

pub(super) fn of_cell(cell: Cell) -> String {
    format!("{},{}", cell[0], cell[1])
}

pub(super) fn of_spawn(number: i64) -> String {
    format!("#{number}")
}

pub(super) fn join(key: &str, path: &str) -> String {
    match path {
        "" | "." => key.to_owned(),
        _ => format!("{key}/{path}"),
    }
}

/// The source, and the path in its scene, which is empty for the root.
pub(super) fn split(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or((key, ""))
}

/// The chunk that a node comes from.
pub(super) fn cell(key: &str) -> Option<Cell> {
    let (x, y) = split(key).0.split_once(',')?;
    Some([x.parse().ok()?, y.parse().ok()?])
}

/// The number of the added scene that a node comes from.
pub(super) fn spawn(key: &str) -> Option<i64> {
    split(key).0.strip_prefix('#')?.parse().ok()
}

/// Whether Godot made a name up. No other run gives the node the same one.
pub(super) fn is_automatic(name: &str) -> bool {
    name.contains('@')
}

/// Whether it is a key, and so leads to nothing outside its source.
pub(super) fn is_valid(key: &str) -> bool {
    let (source, path) = split(key);
    let is_name = |name: &str| !name.is_empty() && !name.contains(['.', ':', '%', '"']);
    let spelled = cell(key).map(of_cell).or_else(|| spawn(key).map(of_spawn));
    (source == STREAMER || spelled.as_deref() == Some(source))
        && (key == source || path.split('/').all(is_name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_tell_their_source() {
        assert_eq!(cell(&join(&of_cell([3, -4]), "Props/Guard")), Some([3, -4]));
        assert_eq!(spawn(&join(&of_spawn(17), ".")), Some(17));
        assert_eq!((cell("#17/3,4"), spawn("3,4/#17")), (None, None));
    }

    #[test]
    fn no_key_leads_out_of_its_source() {
        assert!(["0,0", "#1/A/B", "~/Loot"].into_iter().all(is_valid));
        let invalid = [
            "",
            "0,0/",
            "0,0/..",
            "0,0//root",
            "+1,0",
            "#1/%A",
            "/root",
            "A",
        ];
        assert!(!invalid.into_iter().any(is_valid));
    }
}
