//! What a world refuses.

use uuid::Uuid;

use crate::{MAX_DEPTH, MAX_ENTITIES};

/// The result of a call on a world.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call has changed nothing.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The entity was despawned, undone by a restore, or lives in another world.
    #[error("the entity is no longer alive")]
    DeadEntity,
    /// The component was removed, or its entity is gone.
    #[error("the component was removed, or its entity is no longer alive")]
    RemovedComponent,
    /// The entity has no component of this class.
    #[error("the entity has no {0}")]
    Missing(&'static str),
    /// The entity already has the one component of this class that it can have.
    #[error("an entity can have only one {0}")]
    Duplicate(&'static str),
    /// The class is only a base for others.
    #[error("{0} is only a base class")]
    Abstract(&'static str),
    /// Every entity keeps its transform.
    #[error("an entity cannot lose its transform")]
    TransformRequired,
    /// The world holds as many entities as it can.
    #[error("a world can hold at most {MAX_ENTITIES} entities")]
    TooManyEntities,
    /// The parent that an entity was to get is not alive in its world.
    #[error("the parent is no longer alive, or is in another world")]
    DeadParent,
    /// An entity was to become a child of itself, or of one below it.
    #[error("the parents would form a circle, since the parent is the entity itself or below it")]
    CircleOfParents,
    /// An entity would have too many ancestors.
    #[error("entities can be nested at most {MAX_DEPTH} deep")]
    TooDeep,
    /// Another entity of the world has this UUID.
    #[error("the UUID {0} is already in use")]
    UuidTaken(Uuid),
    /// A field or an argument was given a value that it cannot hold.
    #[error("`{name}` must be {expected}, but is {found}")]
    BadValue {
        /// The field or argument.
        name: &'static str,
        /// What it takes.
        expected: String,
        /// What it was given.
        found: String,
    },
    /// The world was asked to step or restore from inside its own step.
    #[error("the world is in the middle of a step")]
    Stepping,
    /// A loop holds the addresses of records, so no component may come or go.
    #[error("the world is in the middle of a ForEach")]
    Pinned,
    /// The bytes are not a snapshot that this build can restore.
    #[error("{0}")]
    BadSnapshot(String),
}

impl Error {
    /// The [`BadSnapshot`](Self::BadSnapshot) of bytes that make no sense.
    #[cold]
    pub fn damaged_snapshot() -> Self {
        Self::BadSnapshot("the snapshot is damaged or cut short".to_owned())
    }

    /// A [`BadValue`](Self::BadValue).
    #[cold]
    #[inline(never)]
    pub fn bad_value(name: &'static str, expected: impl ToString, found: impl ToString) -> Self {
        Self::BadValue {
            name,
            expected: expected.to_string(),
            found: found.to_string(),
        }
    }
}
