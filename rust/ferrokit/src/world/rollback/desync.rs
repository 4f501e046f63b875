//! The differences of a desync, for the host and for people.

use ferrokit_rollback::{MAX_REPORT, Tick};
use ferrokit_save::{Text, Value, binary};
use godot::prelude::*;

use crate::runtime::to_gstring;
use crate::world::snapshot::{DIFFERENCE_KEYS, difference};

/// In characters. So one difference always fits a report.
const LONGEST_TEXT: usize = 38;

/// How many differences a summary names.
const MOST_NAMED: usize = 3;

fn texts(difference: &VarDictionary) -> [String; 6] {
    DIFFERENCE_KEYS.map(|key| difference.get_or_nil(key).stringify().to_string())
}

/// The first differences, as texts.
pub(super) fn to_report(differences: &Array<VarDictionary>) -> Vec<u8> {
    let (mut listed, mut report) = (Vec::<Text>::new(), Vec::new());
    for difference in differences.iter_shared() {
        // Of a script's path, the end says most.
        let shortened = |text: String| {
            text.chars()
                .skip(text.chars().count().saturating_sub(LONGEST_TEXT))
                .collect()
        };
        listed.extend(texts(&difference).map(shortened));
        match binary::encode(&Value::Strings(listed.clone().into())) {
            Ok(bytes) if bytes.len() <= MAX_REPORT => report = bytes,
            _ => break,
        }
    }
    report
}

/// The differences in a guest's report, as the host sees them.
pub(super) fn from_report(report: &[u8]) -> Array<VarDictionary> {
    let Ok(Value::Strings(listed)) = binary::decode(report) else {
        return Array::new();
    };
    let row = |texts: &[Text; 6]| {
        let mut values = (texts.each_ref())
            .map(|it| to_gstring(&it.replace(char::is_control, " ")).to_variant());
        values.swap(4, 5);
        difference(values)
    };
    listed.as_chunks().0.iter().map(row).collect()
}

/// One line, such as `tick 90: Hero Health.points is 3, not 2`.
pub(super) fn summary(tick: Tick, differences: &Array<VarDictionary>) -> String {
    let describe = |difference: VarDictionary| {
        let [entity, _, component, field, value, other] = texts(&difference);
        let dot = if component.is_empty() || field.is_empty() {
            ""
        } else {
            "."
        };
        let component = component.rsplit('/').next().unwrap_or_default();
        let line = format!("{entity} {component}{dot}{field} is {value:.60}, not {other:.60}");
        line.trim_start().to_owned()
    };
    let mut named = Vec::from_iter(differences.iter_shared().take(MOST_NAMED).map(describe));
    match differences.len() {
        0 => named.push("the checksums differ".to_owned()),
        count if count > MOST_NAMED => named.push(format!("and {} more", count - MOST_NAMED)),
        _ => {}
    }
    format!("tick {tick}: {}", named.join("; "))
}
