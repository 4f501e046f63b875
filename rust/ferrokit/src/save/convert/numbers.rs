//! Vectors, transforms and their packed arrays, as runs of numbers.
//!
//! Types are built field by field, since constructors such as `Plane::new` refuse some values.

use ferrokit_save::{Error, FloatShape, IntShape, Result, Shape};
use godot::meta::PackedElement;
use godot::prelude::*;

/// A type that is a fixed run of `N`s.
trait Run<N>: Sized {
    fn write(&self, out: &mut Vec<N>);
    fn read(numbers: &mut impl Iterator<Item = N>) -> Option<Self>;
}

impl<N: Copy> Run<N> for N {
    fn write(&self, out: &mut Vec<N>) {
        out.push(*self);
    }

    fn read(numbers: &mut impl Iterator<Item = N>) -> Option<Self> {
        numbers.next()
    }
}

impl<T: Run<f32> + Default, const COUNT: usize> Run<f32> for [T; COUNT] {
    fn write(&self, out: &mut Vec<f32>) {
        self.iter().for_each(|part| part.write(out));
    }

    fn read(numbers: &mut impl Iterator<Item = f32>) -> Option<Self> {
        let mut parts = std::array::from_fn(|_| T::default());
        for part in &mut parts {
            *part = T::read(numbers)?;
        }
        Some(parts)
    }
}

macro_rules! runs {
    ($number:ty: $($name:ident { $($field:ident),* })*) => {$(
        impl Run<$number> for $name {
            fn write(&self, out: &mut Vec<$number>) {
                $(self.$field.write(out);)*
            }

            fn read(numbers: &mut impl Iterator<Item = $number>) -> Option<Self> {
                Some(Self { $($field: Run::read(numbers)?),* })
            }
        }
    )*};
}

runs! { f32:
    Vector2 { x, y }
    Vector3 { x, y, z }
    Vector4 { x, y, z, w }
    Quaternion { x, y, z, w }
    Color { r, g, b, a }
    Plane { normal, d }
    Rect2 { position, size }
    Aabb { position, size }
    Transform2D { a, b, origin }
    Basis { rows }
    Transform3D { basis, origin }
    Projection { cols }
}

runs! { i32:
    Vector2i { x, y }
    Vector3i { x, y, z }
    Vector4i { x, y, z, w }
    Rect2i { position, size }
}

macro_rules! conversions {
    (
        $shape:ident, $number:ty, $read:ident, $build:ident;
        single: $($single:ident = $type:ty),*;
        packed: $($packed:ident = $element:ty),*;
    ) => {
        /// The numbers of a variant of this shape.
        pub(super) fn $read(shape: $shape, variant: &Variant) -> Box<[$number]> {
            match shape {
                $($shape::$single => flatten(&[variant.to::<$type>()], shape),)*
                $($shape::$packed => {
                    flatten(variant.to::<PackedArray<$element>>().as_slice(), shape)
                })*
            }
        }

        pub(super) fn $build(shape: $shape, numbers: &[$number]) -> Result<Variant> {
            let mut rest = numbers.iter().copied();
            let variant = match shape {
                _ if !shape.fits(numbers.len()) => None,
                $($shape::$single => <$type>::read(&mut rest).map(|value| value.to_variant()),)*
                $($shape::$packed => Some(pack::<$element, _>(rest).to_variant()),)*
            };
            variant.ok_or_else(|| {
                Error::invalid_data(format_args!("{} numbers make no {}", numbers.len(), shape.name()))
            })
        }
    };
}

conversions! {
    FloatShape, f32, read_floats, build_floats;
    single: Vector2 = Vector2, Vector3 = Vector3, Vector4 = Vector4, Quaternion = Quaternion,
        Color = Color, Plane = Plane, Rect2 = Rect2, AABB = Aabb, Transform2D = Transform2D,
        Basis = Basis, Transform3D = Transform3D, Projection = Projection;
    packed: PackedFloat32Array = f32, PackedVector2Array = Vector2, PackedVector3Array = Vector3,
        PackedVector4Array = Vector4, PackedColorArray = Color;
}

conversions! {
    IntShape, i32, read_ints, build_ints;
    single: Vector2i = Vector2i, Vector3i = Vector3i, Vector4i = Vector4i, Rect2i = Rect2i;
    packed: PackedInt32Array = i32;
}

fn flatten<T: Run<N>, N>(elements: &[T], shape: impl Shape) -> Box<[N]> {
    let mut numbers = Vec::with_capacity(elements.len() * shape.width());
    elements
        .iter()
        .for_each(|element| element.write(&mut numbers));
    numbers.into()
}

fn pack<T: Run<N> + PackedElement, N>(mut numbers: impl Iterator<Item = N>) -> PackedArray<T> {
    let elements: Vec<T> = std::iter::from_fn(|| T::read(&mut numbers)).collect();
    elements.into()
}
