//! The methods that a behaviour can override, and the keys by which a world lists such behaviours.

use ferrokit_world::TypeKey;

/// A script's key is its instance id, which has the highest bit set and is far above these marks.
pub const fn mark(number: u64) -> TypeKey {
    TypeKey(1 << 63 | number)
}

/// C# numbers its classes up to here.
pub const LAST_MARK: TypeKey = mark(0xFF_FFFF);

pub const BEHAVIOUR: TypeKey = mark(0xFF);

/// The methods that a behaviour can override.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Callback {
    Create,
    Update,
    Destroy,
    CollisionStarted,
    CollisionEnded,
    SnapshotRestored,
}

impl Callback {
    pub const ALL: [Self; 6] = [
        Self::Create,
        Self::Update,
        Self::Destroy,
        Self::CollisionStarted,
        Self::CollisionEnded,
        Self::SnapshotRestored,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "_on_create",
            Self::Update => "_on_update",
            Self::Destroy => "_on_destroy",
            Self::CollisionStarted => "_on_collision_started",
            Self::CollisionEnded => "_on_collision_ended",
            Self::SnapshotRestored => "_on_snapshot_restored",
        }
    }

    /// The behaviours that override it count as this type, so a world can list them.
    pub fn key(self) -> TypeKey {
        mark(self as u64)
    }
}
