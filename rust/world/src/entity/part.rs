//! What an entity is made of.

use std::sync::Arc;

use rapier2d::prelude::{ColliderHandle, ImpulseJointHandle};
use serde::{Deserialize, Serialize};

use crate::{AnyComponent, Asset, Class, Component};

/// What queries and look-ups know a type of component by.
///
/// A class has [`Class::key`]. The host picks the keys of its own components, and must set their
/// highest bit, so that they differ from those of classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeKey(pub u64);

impl TypeKey {
    /// Matches every component.
    pub const ANY: Self = Self(0);

    /// The key of a declared component.
    pub fn of<T: Component>() -> Self {
        T::class().key()
    }
}

/// A component whose data the host keeps, such as a GDScript object.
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

impl<T: Component> From<T> for Template {
    fn from(component: T) -> Self {
        Self::Native(Box::new(component))
    }
}

/// What stands for a component in the physics engine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Link {
    #[default]
    None,
    Collider(ColliderHandle),
    Joint(ImpulseJointHandle),
}

/// One of an entity's components other than its transform.
#[derive(Debug, Clone)]
pub struct Part {
    pub(crate) serial: u64,
    pub(crate) home: Home,
    pub(crate) link: Link,
}

#[derive(Debug, Clone)]
pub(crate) enum Home {
    /// In hecs: on the entity's row, or on a row of its own when the class is repeatable.
    Row(&'static Class, hecs::Entity),
    Host(Hosted),
}

impl Part {
    /// Its class, unless the host keeps it.
    pub fn class(&self) -> Option<&'static Class> {
        self.row().map(|(class, _)| class)
    }

    pub(crate) fn row(&self) -> Option<(&'static Class, hecs::Entity)> {
        match self.home {
            Home::Row(class, row) => Some((class, row)),
            Home::Host(_) => None,
        }
    }

    /// The host's object, if the host keeps it.
    pub fn hosted(&self) -> Option<&Hosted> {
        match &self.home {
            Home::Row(..) => None,
            Home::Host(hosted) => Some(hosted),
        }
    }

    /// Whether it counts as this type.
    pub fn matches(&self, key: TypeKey) -> bool {
        key == TypeKey::ANY || self.keys().any(|own| own == key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = TypeKey> {
        let classes = self
            .class()
            .into_iter()
            .flat_map(Class::lineage)
            .map(Class::key);
        classes.chain(
            self.hosted()
                .into_iter()
                .flat_map(|hosted| hosted.types.iter().copied()),
        )
    }
}
