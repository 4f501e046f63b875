//! Takes apart the dictionaries and lists of a scene, with errors that say what was expected.

use ferrokit_save::{Error, Result, Step};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::global::type_string;
use godot::obj::EngineEnum;
use godot::prelude::*;

use crate::runtime::deep_copy;

/// How alike two names must be for one to be offered as what was meant.
const LIKENESS: f64 = 0.5;

/// A copy that the game's data and the world do not share.
pub(super) fn copy(data: &Variant) -> Result<Variant> {
    deep_copy(data).map_err(|why| Error::invalid_data(format_args!("the data {why}")))
}

/// Records the way to the value that an error is about.
pub(super) trait Within {
    fn under(self, key: &str) -> Self;
    fn at_index(self, index: usize) -> Self;
}

impl<T> Within for Result<T> {
    fn under(self, key: &str) -> Self {
        self.map_err(|error| error.within(Step::key(key)))
    }

    fn at_index(self, index: usize) -> Self {
        self.map_err(|error| error.within(Step::Index(index)))
    }
}

/// The text of a `String` or a `StringName`.
pub(super) fn text(data: &Variant) -> Option<String> {
    let is_text = matches!(
        data.get_type(),
        VariantType::STRING | VariantType::STRING_NAME
    );
    is_text.then(|| data.stringify().to_string())
}

pub(super) fn string(data: &Variant) -> Result<String> {
    text(data).ok_or_else(|| expected("text, in quotes if it looks like something else", data))
}

pub(super) fn number(data: &Variant) -> Result<f64> {
    match data.get_type() {
        VariantType::INT => Ok(data.to::<i64>() as f64),
        VariantType::FLOAT => Ok(data.to()),
        _ => Err(expected("a number", data)),
    }
}

/// Takes `3.0` too, since Godot's own JSON class turns every number into a float.
pub(super) fn whole_number(data: &Variant) -> Result<i64> {
    match (data.try_to::<i64>(), data.try_to::<f64>()) {
        (Ok(number), _) => Ok(number),
        (_, Ok(number)) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
            Ok(number as i64)
        }
        _ => Err(expected("a whole number", data)),
    }
}

/// Reads each item of a list. Null, which is what YAML makes of an empty block, has none.
pub(super) fn list<T>(
    data: &Variant,
    mut read: impl FnMut(&Variant) -> Result<T>,
) -> Result<Vec<T>> {
    let items: Vec<Variant> = match data.try_to::<AnyArray>() {
        Ok(array) => array.iter_shared().collect(),
        Err(_) if data.is_nil() => Vec::new(),
        Err(_) => return Err(expected("a list", data)),
    };
    let items = items.iter().enumerate();
    items
        .map(|(index, item)| read(item).at_index(index))
        .collect()
}

/// The keys and values of a dictionary. Null has none.
pub(super) fn pairs(data: &Variant) -> Result<Vec<(Variant, Variant)>> {
    match data.try_to::<AnyDictionary>() {
        Ok(dictionary) => Ok(dictionary.iter_shared().collect()),
        Err(_) if data.is_nil() => Ok(Vec::new()),
        Err(_) => Err(expected("a dictionary", data)),
    }
}

/// Visits each entry of a dictionary, with the index of its key among the `known` ones of `owner`.
pub(super) fn fields(
    data: &Variant,
    owner: &str,
    known: &[&str],
    mut visit: impl FnMut(usize, &Variant) -> Result<()>,
) -> Result<()> {
    pairs(data)?.iter().try_for_each(|(key, value)| {
        let key = key.stringify().to_string();
        let index = known.iter().position(|name| *name == key).ok_or_else(|| {
            let hint = suggestion(&key, known.iter().copied());
            Error::invalid_data(format_args!("{owner} has no field {key:?}{hint}"))
        });
        index.and_then(|index| visit(index, value)).under(&key)
    })
}

/// Offers the known name that is most like a mistyped one, if any is.
pub(super) fn suggestion<'a>(mistyped: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mistyped = GString::from(&mistyped.to_lowercase());
    let scored = known.map(|name| (mistyped.similarity(&name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= LIKENESS => format!(" (did you mean {name}?)"),
        _ => String::new(),
    }
}

pub(super) fn expected(what: impl std::fmt::Display, found: &Variant) -> Error {
    let found = match (found.get_type(), text(found)) {
        (_, Some(text)) => format!("{:?}", text.chars().take(60).collect::<String>()),
        (VariantType::NIL, _) => "nothing".to_owned(),
        (VariantType::BOOL | VariantType::INT | VariantType::FLOAT, _) => found.to_string(),
        (VariantType::ARRAY, _) => format!("a list of {}", found.to::<AnyArray>().len()),
        (other, _) => format!("a value of type {}", type_name(other)),
    };
    Error::invalid_data(format_args!("expected {what}, found {found}"))
}

pub(super) fn type_name(of: VariantType) -> GString {
    type_string(of.ord().into())
}
