//! The Godot types that are a run of 32-bit numbers.

/// What [`FloatShape`] and [`IntShape`] share.
pub trait Shape: Copy + 'static {
    /// Every shape of this number type.
    const ALL: &[Self];

    /// The type's name in GDScript.
    fn name(self) -> &'static str;

    /// The type's number in Godot's `Variant.Type`.
    fn code(self) -> i8;

    /// How many numbers make one value, or one element of a packed array.
    fn width(self) -> usize;

    /// Whether the type is a packed array, with any number of elements.
    fn is_packed(self) -> bool {
        self.name().starts_with("Packed")
    }

    /// Whether `count` numbers make a whole value.
    fn fits(self, count: usize) -> bool {
        count == self.width() || (self.is_packed() && count.is_multiple_of(self.width()))
    }

    /// The shape with this [`name`](Self::name).
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|shape| shape.name() == name)
    }

    /// The shape with this [`code`](Self::code).
    fn from_code(code: i8) -> Option<Self> {
        Self::ALL.iter().copied().find(|shape| shape.code() == code)
    }
}

macro_rules! shapes {
    ($(#[$doc:meta])* $shape:ident { $($name:ident = $code:literal * $width:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[repr(i8)]
        pub enum $shape {
            $(#[doc = concat!("Godot's `", stringify!($name), "`.")] $name = $code,)*
        }

        impl Shape for $shape {
            const ALL: &[Self] = &[$(Self::$name,)*];

            fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            fn code(self) -> i8 {
                self as i8
            }

            fn width(self) -> usize {
                match self { $(Self::$name => $width,)* }
            }
        }
    };
}

shapes! {
    /// A type made of `f32`s. A `Basis` lists its rows; the other matrices list their columns.
    FloatShape {
        Vector2 = 5 * 2,
        Rect2 = 7 * 4,
        Vector3 = 9 * 3,
        Transform2D = 11 * 6,
        Vector4 = 12 * 4,
        Plane = 14 * 4,
        Quaternion = 15 * 4,
        AABB = 16 * 6,
        Basis = 17 * 9,
        Transform3D = 18 * 12,
        Projection = 19 * 16,
        Color = 20 * 4,
        PackedFloat32Array = 32 * 1,
        PackedVector2Array = 35 * 2,
        PackedVector3Array = 36 * 3,
        PackedColorArray = 37 * 4,
        PackedVector4Array = 38 * 4,
    }
}

shapes! {
    /// A type made of `i32`s.
    IntShape {
        Vector2i = 6 * 2,
        Rect2i = 8 * 4,
        Vector3i = 10 * 3,
        Vector4i = 13 * 4,
        PackedInt32Array = 30 * 1,
    }
}
