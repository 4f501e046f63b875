//! A property that is a typed array of objects, and takes any array of them.

use std::marker::PhantomData;

use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

use super::{Misuse, OrReport};

type Typed<T> = Array<Option<Gd<T>>>;

/// What an exported `Array[T]` is declared as, with a setter that calls [`assign`](Self::assign).
///
/// Godot's own properties take an untyped array too. godot-rust's refuse it, or from typed GDScript
/// store it unchecked.
pub struct ObjectList<T>(AnyArray, PhantomData<T>);

impl<T: GodotClass> ObjectList<T> {
    /// The objects, without the empty slots that the inspector leaves.
    pub(crate) fn objects(&self) -> impl Iterator<Item = Gd<T>> {
        self.0.iter_shared().filter_map(|it| it.try_to().ok())
    }

    /// Shares an array of the right type and copies any other. `property` names it in an error.
    pub(crate) fn assign(&mut self, Self(array, _): Self, property: &str) {
        let check = |(index, element): (usize, Variant)| {
            element.try_to::<Option<Gd<T>>>().map_err(|_| {
                let class = T::class_id();
                Misuse::new(
                    format_args!("element {index} is no {class}"),
                    "Pass objects, such as those that new() gives",
                )
            })
        };
        let typed: Result<Typed<T>, Misuse> = (array.try_cast_array())
            .or_else(|other| other.iter_shared().enumerate().map(check).collect());
        if let Some(typed) = typed.or_report(property) {
            self.0 = typed.upcast_any_array();
        }
    }
}

impl<T: GodotClass> Default for ObjectList<T> {
    fn default() -> Self {
        Self(Typed::<T>::new().upcast_any_array(), PhantomData)
    }
}

impl<T> std::fmt::Debug for ObjectList<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> Clone for ObjectList<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: GodotClass> GodotConvert for ObjectList<T> {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Typed::<T>::godot_shape()
    }
}

impl<T: GodotClass> ToGodot for ObjectList<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl<T: GodotClass> FromGodot for ObjectList<T> {
    fn try_from_godot(array: AnyArray) -> Result<Self, ConvertError> {
        Ok(Self(array, PhantomData))
    }
}

impl<T: GodotClass> SimpleVar for ObjectList<T> {}

impl<T: GodotClass> Export for ObjectList<T> {}
