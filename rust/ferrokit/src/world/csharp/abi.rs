//! How values cross the table, and the macros that describe each side to the other.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::builtin::Vector2;

use crate::runtime::Misuse;

/// A value that C# lays out as Rust does, and for which any bits are valid.
pub(super) trait Plain: Copy {
    /// Its name in C#.
    const NAME: &'static str;
}

macro_rules! plain {
    ($($type:ty = $name:literal),*) => {$(
        impl Plain for $type {
            const NAME: &'static str = $name;
        }
    )*};
}

plain!(
    u8 = "byte",
    u32 = "uint",
    u64 = "ulong",
    f32 = "float",
    f64 = "double",
    Vector2 = "Vector2"
);

/// A parameter of a function of the table. A slice is its first element, and then its length.
pub(super) trait Parameter {
    /// What C# passes.
    type Raw;

    /// Its type in C#.
    fn declaration() -> String;

    /// # Safety
    ///
    /// A pointer is aligned, and leads to one initialised value, or for a slice to `length` of them.
    /// While the result lives, they do not move, nothing else writes them, and for a `&mut` nothing
    /// else reads them.
    unsafe fn from_raw(raw: Self::Raw, length: usize) -> Self;
}

macro_rules! by_value {
    ($($type:ty),*) => {$(
        impl Parameter for $type {
            type Raw = Self;

            fn declaration() -> String {
                Self::NAME.to_owned()
            }

            #[inline]
            unsafe fn from_raw(raw: Self, _: usize) -> Self {
                raw
            }
        }
    )*};
}

by_value!(u32, u64, f64);

impl<T: Plain> Parameter for &T {
    type Raw = *const T;

    fn declaration() -> String {
        format!("in {}", T::NAME)
    }

    #[inline]
    unsafe fn from_raw(raw: *const T, _: usize) -> Self {
        // SAFETY: by this function's contract, `raw` is aligned and leads to an initialised `T` that
        // nothing moves or writes while the reference lives. Any bits are a valid `Plain`.
        unsafe { &*raw }
    }
}

impl<T: Plain> Parameter for &mut T {
    type Raw = *mut T;

    fn declaration() -> String {
        format!("out {}", T::NAME)
    }

    #[inline]
    unsafe fn from_raw(raw: *mut T, _: usize) -> Self {
        // SAFETY: by this function's contract, `raw` is aligned and leads to an initialised `T` that
        // nothing else moves, reads or writes while the reference lives. Any bits are a valid `Plain`.
        unsafe { &mut *raw }
    }
}

impl<T: Plain> Parameter for &[T] {
    type Raw = *const T;

    fn declaration() -> String {
        format!("in {}", T::NAME)
    }

    #[inline]
    unsafe fn from_raw(raw: *const T, length: usize) -> Self {
        match length {
            // An empty span may be null.
            0 => &[],
            // SAFETY: by this function's contract, `raw` is aligned and leads to `length` initialised
            // values that nothing moves or writes while the slice lives. Any bits are a valid `Plain`.
            _ => unsafe { std::slice::from_raw_parts(raw, length) },
        }
    }
}

impl<T: Plain> Parameter for &mut [T] {
    type Raw = *mut T;

    fn declaration() -> String {
        format!("ref {}", T::NAME)
    }

    #[inline]
    unsafe fn from_raw(raw: *mut T, length: usize) -> Self {
        match length {
            0 => &mut [],
            // SAFETY: by this function's contract, `raw` is aligned and leads to `length` initialised
            // values that nothing else moves, reads or writes while the slice lives. Any bits are a
            // valid `Plain`.
            _ => unsafe { std::slice::from_raw_parts_mut(raw, length) },
        }
    }
}

/// The name and the C# type of each field of a struct, or of each parameter of a function.
pub(super) type Members = Vec<(&'static str, String)>;

/// A struct that crosses the table.
pub(super) trait Record: Plain {
    fn fields() -> Members;
}

/// Declares a [`Record`].
macro_rules! record {
    ($(#[$doc:meta])* struct $type:ident { $($(#[$field_doc:meta])* $field:ident: $of:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default)]
        #[repr(C)]
        pub(super) struct $type {
            $($(#[$field_doc])* pub $field: $of,)*
        }

        impl super::abi::Plain for $type {
            const NAME: &'static str = stringify!($type);
        }

        impl super::abi::Record for $type {
            fn fields() -> super::abi::Members {
                vec![$((stringify!($field), <$of as super::abi::Plain>::NAME.to_owned())),*]
            }
        }
    };
}

/// One function of the table.
pub(super) struct Function {
    pub name: &'static str,
    pub parameters: Members,
    pub address: usize,
}

/// Declares `functions()`, the table. Each target gives `Result<(), Misuse>`.
macro_rules! table {
    ($($name:ident($($parameter:ident $([$length:ident])?: $of:ty),*) = $target:path;)*) => {
        pub(super) fn functions() -> Vec<super::abi::Function> {
            use super::abi::{Function, Parameter, guard};

            vec![$({
                unsafe extern "C" fn $name(
                    $($parameter: <$of as Parameter>::Raw $(, $length: i32)?),*
                ) -> u32 {
                    $(
                        let length = 0 $(.max($length) as usize)?;
                        // SAFETY: only C# calls this, through a delegate that is generated from
                        // this very list, whose digest it has compared. So each pointer is to
                        // a variable or a span of the declared type, with that span's length.
                        // .NET zeroes variables, and pins them until the call returns, which the
                        // references do not outlive. No caller passes one variable twice.
                        let $parameter = unsafe { <$of as Parameter>::from_raw($parameter, length) };
                    )*
                    guard(|| $target($($parameter),*))
                }
                Function {
                    name: stringify!($name),
                    parameters: vec![$(
                        (stringify!($parameter), <$of as Parameter>::declaration())
                        $(, (stringify!($length), "int".to_owned()))?
                    ),*],
                    address: $name as *const () as usize,
                }
            }),*]
        }
    };
}

thread_local! {
    static REFUSAL: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs a function of the table. Gives 0, or 1 when [`take_refusal`] has the reason why it failed.
#[inline]
pub(super) fn guard(function: impl FnOnce() -> Result<(), Misuse>) -> u32 {
    match catch_unwind(AssertUnwindSafe(function)) {
        Ok(Ok(())) => 0,
        Ok(Err(misuse)) => refuse(misuse),
        Err(_) => refuse(Misuse::new(
            "Rust code panicked",
            "See the error before this one",
        )),
    }
}

#[cold]
fn refuse(misuse: Misuse) -> u32 {
    REFUSAL.set(misuse.to_string());
    1
}

pub(super) fn take_refusal() -> String {
    REFUSAL.take()
}
