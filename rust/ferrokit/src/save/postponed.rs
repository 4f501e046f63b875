//! Data that a save finishes in the background: the capture of a world.
//!
//! On the main thread, a capture is read as a stand-in that lists the engine's things in it. The
//! job then puts the world's data in the stand-in's place, with those things as the save has them.

use std::cell::RefCell;
use std::sync::Arc;

use ferrokit_save::{Error, Result, Value};
use godot::prelude::*;

use super::convert::{self, Classes, UNTYPED};
use crate::runtime::{Misuse, OrReport, UNTANGLE, deep_copy_with, require_main_thread};

/// The one key of a stand-in. No string of the engine's holds a zero.
const STAND_IN: &str = "\0capture";

/// Makes the data, on any thread. Each [`Value::Reference`] in it is the index of a thing.
pub(crate) type Draft = Arc<dyn Fn() -> Result<Value> + Send + Sync>;

thread_local! {
    /// The captures in the data that is being read for a save. `None` while there is no such data.
    static MET: RefCell<Option<Vec<Gd<KitWorldCapture>>>> = const { RefCell::new(None) };
    /// Has one more owner for each capture that exists.
    static CENSUS: Arc<()> = Arc::default();
}

/// A world as it was at one moment, which a save writes as [method KitWorld2D.to_data] would give it.
///
/// ```gdscript
/// Saves.save_async("auto", {"world": world.capture_data(), "gold": gold})
/// ```
///
/// It is quick to take, and an async save does the rest in the background. It can stand anywhere in
/// a save's data, and loads as a [Dictionary] for [method KitWorld2D.from_data].
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitWorldCapture {
    draft: Draft,
    things: Vec<Variant>,
    build: fn(Value, Vec<Variant>) -> Result<Variant>,
    _counted: Arc<()>,
}

#[godot_api]
impl KitWorldCapture {
    /// What [method KitWorld2D.to_data] would have given when this was taken. It takes about as long.
    #[func]
    fn to_data(&self) -> VarDictionary {
        let data = || {
            self.to_variant()
                .map_err(|error| Misuse::new(error, UNTANGLE))
        };
        let data = require_main_thread().and_then(|()| data());
        data.or_report("KitWorldCapture.to_data")
            .map(|it| it.to())
            .unwrap_or_default()
    }
}

impl KitWorldCapture {
    /// `build` makes the game's data from what the draft gives, and from the things.
    pub(crate) fn new(
        draft: Draft,
        things: Vec<Variant>,
        build: fn(Value, Vec<Variant>) -> Result<Variant>,
    ) -> Gd<Self> {
        let _counted = CENSUS.with(Arc::clone);
        Gd::from_object(Self {
            draft,
            things,
            build,
            _counted,
        })
    }

    /// Its data as a value, and the things that this refers to.
    pub(crate) fn to_value(&self) -> Result<(Value, Vec<Variant>)> {
        Ok(((self.draft)()?, self.things.clone()))
    }

    fn to_variant(&self) -> Result<Variant> {
        self.to_value()
            .and_then(|(data, things)| (self.build)(data, things))
    }
}

fn any_exists() -> bool {
    CENSUS.with(Arc::strong_count) > 1
}

/// The captures in a save's data.
#[derive(Default)]
pub(super) struct Captures(Vec<Gd<KitWorldCapture>>);

/// What a job needs to [finish](Self::finish) that data.
pub(super) struct Drafts(Vec<Draft>);

/// Like [`convert::to_value`], with a stand-in for each capture.
pub(super) fn to_value(data: &Variant, classes: &Classes) -> Result<(Value, Captures)> {
    let outer = MET.replace(Some(Vec::new()));
    let value = convert::to_value(data, classes);
    let met = MET.replace(outer).unwrap_or_default();
    match value {
        Ok(value) => Ok((value, Captures(met))),
        Err(error) if met.is_empty() => Err(error),
        // Only the whole data shows in which entity the fault lies.
        Err(error) => Err(convert::to_value(&expand(data)?, classes)
            .err()
            .unwrap_or(error)),
    }
}

/// The stand-in for a capture in a save's data, or `None` for anything else.
pub(super) fn stand_in(
    variant: &Variant,
    mut read: impl FnMut(&Variant) -> Result<Value>,
) -> Option<Result<Value>> {
    let capture = any_exists().then(|| variant.try_to::<Gd<KitWorldCapture>>().ok())??;
    let index = MET.with_borrow_mut(|met| {
        let met = met.as_mut()?;
        met.push(capture.clone());
        Some(met.len() - 1)
    })?;
    // A save has an object in full at one place, and refers to it at any other.
    let things = capture.bind().things.clone();
    let pair = |thing| Ok(Value::Array(vec![read(thing)?, read(thing)?]));
    let parts = things
        .iter()
        .map(pair)
        .chain([Ok(Value::Int(index as i64))]);
    Some(
        parts
            .collect::<Result<_>>()
            .map(|it| Value::record([(STAND_IN, Value::Array(it))])),
    )
}

/// The data with a dictionary in the place of each capture, for a script's serializer.
pub(super) fn expand(data: &Variant) -> Result<Variant> {
    let data = &convert::unpack(data)?;
    if !any_exists() {
        return Ok(data.clone());
    }
    let (mut is_any, mut failure) = (false, None);
    let copy = deep_copy_with(data, &mut |object| {
        let Ok(capture) = object.try_to::<Gd<KitWorldCapture>>() else {
            return object.clone();
        };
        is_any = true;
        let built = capture.bind().to_variant();
        built
            .map_err(|error| failure = Some(error))
            .unwrap_or_default()
    });
    // Data without an end is the serializer's to judge.
    failure.map_or_else(
        || Ok(copy.ok().filter(|_| is_any).unwrap_or_else(|| data.clone())),
        Err,
    )
}

impl Captures {
    /// The second part must outlive the first, so that the job frees none of the world's objects.
    pub fn split(self) -> (Drafts, Vec<Variant>) {
        let drafts = self.0.iter().map(|it| it.bind().draft.clone());
        (
            Drafts(drafts.collect()),
            self.0.iter().map(ToGodot::to_variant).collect(),
        )
    }
}

impl Drafts {
    /// Replaces each stand-in.
    pub fn finish(&self, value: &mut Value) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        if let Some(Value::Array(mut things)) = value.take(STAND_IN)
            && let Some(Value::Int(index)) = things.pop()
        {
            *value = self.0[index as usize]()?;
            put_things(value, &mut things);
            return Ok(());
        }
        let is_typed = match value {
            Value::TypedArray(_) => true,
            Value::TypedDictionary(typed) => typed.value != UNTYPED,
            _ => false,
        };
        let mut outcome = Ok(());
        value.for_each_child_mut(|child| {
            if is_typed && child.get(STAND_IN).is_some() {
                let cause =
                    "a world's capture loads as a Dictionary, so its container cannot be typed";
                outcome = Err(Error::invalid_data(cause));
            } else if outcome.is_ok() {
                outcome = self.finish(child);
            }
        });
        outcome
    }
}

/// Each of `things` lists what stands for it in the first place, and then in all others.
fn put_things(value: &mut Value, things: &mut [Value]) {
    match value {
        Value::Reference(index) => {
            if let Value::Array(forms) = &mut things[*index as usize] {
                *value = if forms.len() > 1 {
                    forms.remove(0)
                } else {
                    forms[0].clone()
                };
            }
        }
        _ => value.for_each_child_mut(|child| put_things(child, things)),
    }
}
