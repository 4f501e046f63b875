//! From a path in the data to a line and a column.

use super::tag::{self, CLASS};
use super::untag::untag;
use crate::{Position, Step, Value};

/// What a text's structure is made of. A dictionary's keys and values alternate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Open,
    Close,
    Leaf,
}

/// The position of a byte offset. Lines end with LF, CRLF or CR.
pub(crate) fn of_offset(text: &str, offset: usize) -> Position {
    let before = &text[..text.floor_char_boundary(offset)];
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    Position {
        line: breaks + 1,
        column: line.chars().count() + 1,
    }
}

/// Which child to enter at each level of a plain value, to get as far along `path` as it goes.
pub(super) fn route(mut plain: &Value, path: &[Step]) -> Vec<usize> {
    let mut route = Vec::new();
    for step in path {
        if let Value::Dictionary(entries) = plain
            && let [(Value::String(key), content)] = entries.as_slice()
            && tag::is_tag(key)
            && key != CLASS
        {
            route.push(1);
            plain = content;
        }
        let Some(child) = enter(plain, step, &mut route) else {
            break;
        };
        plain = child;
    }
    route
}

fn enter<'a>(plain: &'a Value, step: &Step, route: &mut Vec<usize>) -> Option<&'a Value> {
    match (plain, step) {
        (Value::Array(items), Step::Index(index)) => {
            items.get(*index).inspect(|_| route.push(*index))
        }
        (Value::Dictionary(entries), Step::Key(wanted)) => {
            let spelled = match wanted {
                Value::Int(number) => Some(format!("#{number}").as_str().into()),
                _ => tag::key(wanted),
            };
            let matches = |key| key == wanted || Some(key) == spelled.as_ref();
            let index = entries.iter().rposition(|(key, _)| matches(key))?;
            route.push(index * 2 + 1);
            Some(&entries[index].1)
        }
        (Value::Array(pairs), Step::Key(wanted)) => {
            pairs.iter().enumerate().rev().find_map(|(index, pair)| {
                let Value::Array(pair) = pair else {
                    return None;
                };
                let [key, value] = pair.as_slice() else {
                    return None;
                };
                (untag(key.clone()).ok()? == *wanted).then(|| {
                    route.extend([index, 1]);
                    value
                })
            })
        }
        _ => None,
    }
}

/// The place of the token at the end of a route, or of a YAML alias that the route goes through.
pub(super) fn follow<P>(
    mut tokens: impl Iterator<Item = (Token, P)>,
    route: &[usize],
) -> Option<P> {
    let mut current = tokens.next()?;
    for &child in route {
        if current.0 != Token::Open {
            break;
        }
        let (mut skipped, mut depth) = (0, 0_usize);
        while skipped < child {
            match tokens.next()?.0 {
                Token::Open => depth += 1,
                Token::Close => depth = depth.checked_sub(1)?,
                Token::Leaf => {}
            }
            skipped += usize::from(depth == 0);
        }
        current = tokens.next()?;
    }
    Some(current.1)
}
