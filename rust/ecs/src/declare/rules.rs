//! What a field accepts, and how the inspector shows it.

use glam::Vec2;

use super::{FieldType, Value};
use crate::{Error, Result};

/// The largest size of any float in a world. Products of a few of them still fit in an `f32`.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// How the inspector shows a field.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hint {
    /// The usual editor for its type.
    None,
    /// A number with this suffix.
    Unit(&'static str),
    /// Radians, edited as degrees.
    Angle,
    /// A grid of physics layers.
    Layers,
    /// A resource of one of these classes, separated by commas.
    Resource(&'static str),
}

/// Says what a list of points should have been, if it is unfit.
type PointsCheck = fn(&[Vec2]) -> Result<(), &'static str>;

/// The rules of one field. Each method is an option of `#[field(…)]`.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// The least and the greatest value, when they are narrower than [`MAX_MAGNITUDE`].
    pub range: Option<(f32, f32)>,
    /// How the inspector shows it.
    pub hint: Hint,
    /// The inspector group that starts at this field.
    pub group: Option<&'static str>,
    /// Whether it is state that only snapshots keep.
    pub internal: bool,
    least_magnitude: f32,
    points: Option<PointsCheck>,
    most_characters: usize,
}

impl Rules {
    /// Any finite value within [`MAX_MAGNITUDE`].
    pub const NONE: Self = Self {
        range: None,
        hint: Hint::None,
        group: None,
        internal: false,
        least_magnitude: 0.0,
        points: None,
        most_characters: usize::MAX,
    };

    /// Only values from `least` to `greatest`. For a vector, this holds on each axis.
    pub const fn range(self, least: f32, greatest: f32) -> Self {
        Self {
            range: Some((least, greatest)),
            ..self
        }
    }

    /// Only values from `least` up.
    pub const fn at_least(self, least: f32) -> Self {
        self.range(least, MAX_MAGNITUDE)
    }

    /// No value closer to zero than `magnitude`.
    pub const fn away_from_zero(self, magnitude: f32) -> Self {
        Self {
            least_magnitude: magnitude,
            ..self
        }
    }

    /// Only lists of points that pass `check`.
    pub const fn shape(self, check: PointsCheck) -> Self {
        Self {
            points: Some(check),
            ..self
        }
    }

    /// Only a text of up to so many characters.
    pub const fn no_longer_than(self, characters: usize) -> Self {
        Self {
            most_characters: characters,
            ..self
        }
    }

    /// Shown with a suffix, such as `px`.
    pub const fn unit(self, suffix: &'static str) -> Self {
        Self {
            hint: Hint::Unit(suffix),
            ..self
        }
    }

    /// Radians, shown as degrees.
    pub const fn angle(self) -> Self {
        Self {
            hint: Hint::Angle,
            ..self
        }
    }

    /// Shown as physics layers.
    pub const fn layers(self) -> Self {
        Self {
            hint: Hint::Layers,
            ..self
        }
    }

    /// An asset of one of these Godot classes, separated by commas.
    pub const fn resource(self, classes: &'static str) -> Self {
        Self {
            hint: Hint::Resource(classes),
            ..self
        }
    }

    /// Starts an inspector group, which holds the fields that follow too.
    pub const fn group(self, name: &'static str) -> Self {
        Self {
            group: Some(name),
            ..self
        }
    }

    /// State that snapshots keep, but that is no property and is not copied from a template.
    pub const fn internal(self) -> Self {
        Self {
            internal: true,
            ..self
        }
    }

    pub(super) const fn shown_as(self, hint: Hint) -> Self {
        Self { hint, ..self }
    }

    /// Checks the value of the field or argument `name`.
    #[inline(always)]
    pub fn check<T: FieldType>(&self, name: &'static str, value: &T) -> Result<()> {
        value
            .obey(self)
            .map_err(|expected| Error::bad_value(name, expected, value.to_value()))
    }

    /// Converts and checks a value for the field or argument `name`.
    #[inline(always)]
    pub fn accept<T: FieldType>(&self, name: &'static str, value: Value) -> Result<T> {
        let typed = T::from_value(&value).ok_or_else(|| Error::bad_value(name, T::TYPE, &value))?;
        typed
            .obey(self)
            .map_err(|expected| Error::bad_value(name, expected, &value))?;
        Ok(typed)
    }

    #[inline(always)]
    pub(super) fn numbers(&self, numbers: &[f32]) -> Result<(), String> {
        let (least, greatest) = self.range.unwrap_or((-MAX_MAGNITUDE, MAX_MAGNITUDE));
        let fits = |x: &f32| (least..=greatest).contains(x) && x.abs() >= self.least_magnitude;
        if numbers.iter().all(fits) {
            Ok(())
        } else {
            Err(self.describe(least, greatest))
        }
    }

    #[inline]
    pub(super) fn integer(&self, value: i64) -> Result<(), String> {
        self.range.map_or(Ok(()), |_| self.numbers(&[value as f32]))
    }

    #[inline]
    pub(super) fn text(&self, text: &str) -> Result<(), String> {
        let most = self.most_characters;
        match text.len() > most && text.chars().nth(most).is_some() {
            true => Err(format!("at most {most} characters long")),
            false => Ok(()),
        }
    }

    pub(super) fn points(&self, points: &[Vec2]) -> Result<(), String> {
        points
            .iter()
            .try_for_each(|point| self.numbers(&point.to_array()))?;
        self.points
            .map_or(Ok(()), |check| check(points).map_err(str::to_owned))
    }

    #[cold]
    fn describe(&self, least: f32, greatest: f32) -> String {
        let range = format!("finite and from {least} to {greatest}");
        match self.least_magnitude {
            0.0 => range,
            magnitude => format!("{range}, and at least {magnitude} away from 0"),
        }
    }
}
