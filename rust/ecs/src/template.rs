//! Components on their way into a store, and the types that they count as.

use std::sync::Arc;

use crate::{AnyComponent, Asset, Class, Component};

/// What queries and look-ups know a type of component by.
///
/// A class has [`Class::key`]. The host picks the keys of its own components, and must set their
/// highest bit, so that they differ from those of Rust's classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeKey(pub u64);

impl TypeKey {
    /// Matches every component.
    pub const ANY: Self = Self(0);

    /// Matches every component of a data class.
    pub const DATA: Self = Self(1);

    /// The key of a declared component.
    #[inline]
    pub fn of<T: Component>() -> Self {
        T::class().key()
    }
}

/// A component that is an object of the host's, such as a GDScript one.
#[derive(Debug, Clone)]
pub struct Hosted {
    /// The host's object.
    pub object: Asset,
    /// Every type that it counts as.
    pub types: Arc<[TypeKey]>,
}

/// A component to add to an entity.
#[derive(Debug, Clone)]
pub enum Template {
    /// A declared component, which is copied.
    Native(Box<dyn AnyComponent>),
    /// One of the host's, which is kept as it is.
    Hosted(Hosted),
}

impl Template {
    /// Its class, unless it is the host's.
    #[inline]
    pub fn class(&self) -> Option<&'static Class> {
        match self {
            Self::Native(component) => Some(component.dyn_class()),
            Self::Hosted(_) => None,
        }
    }

    /// Whether its component would count as a type.
    pub fn matches(&self, key: TypeKey) -> bool {
        key == TypeKey::ANY
            || match self {
                Self::Native(component) => component.dyn_class().keys().contains(&key),
                Self::Hosted(hosted) => hosted.types.contains(&key),
            }
    }
}

impl<T: Component> From<T> for Template {
    fn from(component: T) -> Self {
        Self::Native(Box::new(component))
    }
}
