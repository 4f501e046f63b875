//! Names for entities and components that can never come to mean another one.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A handle to an entity.
///
/// It is valid while the entity lives, and again when a restore brings that very entity back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(C)]
pub struct Entity {
    pub(crate) serial: u64,
    #[doc(hidden)]
    pub slot: u32,
}

impl Entity {
    /// A small number that no other living entity of its world has, for tables on the side.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// Tells the entities that this process has spawned between the making of `mark` and now.
    pub fn spawned_since(mark: ComponentRef) -> impl Fn(Self) -> bool {
        let serials = mark.serial..next_serial();
        move |entity| serials.contains(&entity.serial)
    }

    /// Its transform, which lives exactly as long as it does.
    #[inline]
    pub fn transform(self) -> ComponentRef {
        ComponentRef {
            entity: self,
            serial: self.serial,
        }
    }
}

/// A handle to one component of one entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(C)]
pub struct ComponentRef {
    /// Whose it is.
    pub entity: Entity,
    #[doc(hidden)]
    pub serial: u64,
}

impl ComponentRef {
    #[doc(hidden)]
    pub fn new(entity: Entity, serial: u64) -> Self {
        Self { entity, serial }
    }

    /// A new handle, for a component that is yet to be added to the entity.
    #[inline]
    pub fn promise(entity: Entity) -> Self {
        Self::new(entity, next_serial())
    }

    /// The handle as plain numbers, to store it or to pass it to another language.
    pub fn to_bits(self) -> [u64; 3] {
        [self.entity.slot.into(), self.entity.serial, self.serial]
    }

    /// The reverse of [`to_bits`](Self::to_bits). A world refuses a handle that was made up.
    pub fn from_bits([slot, entity, serial]: [u64; 3]) -> Self {
        let entity = Entity {
            slot: slot.try_into().unwrap_or(u32::MAX),
            serial: entity,
        };
        Self { entity, serial }
    }

    /// Whether it is its entity's transform.
    #[inline]
    pub fn is_transform(self) -> bool {
        self.serial == self.entity.serial
    }
}

/// A number that is never 0 and never given twice, whatever is restored.
///
/// The count starts at random, since a snapshot from another process brings that one's serials.
/// Nothing in the simulation may therefore depend on their values or their order.
pub(crate) fn next_serial() -> u64 {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| {
        let (high, low) = Uuid::new_v4().as_u64_pair();
        AtomicU64::new(((high ^ low) >> 1) + 1)
    });
    NEXT.fetch_add(1, Ordering::Relaxed)
}
