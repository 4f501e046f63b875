//! Entities that stand for a host's own level: its tile layers and its collision objects.
//!
//! The host reads its nodes, and the types here work out the colliders that match them.

mod cells;
mod chunk;
mod figure;
mod fit;
mod place;
mod terrain;

use std::hash::Hasher;

pub use cells::{Cell, Cells, Chunk, Edits, LayerEdits, Tile};
pub use chunk::ChunkCollider;
pub use figure::Figure;
pub use fit::{fit_body, fit_components};
pub use glam::{Affine2, Mat2};
pub use place::Place;
pub use terrain::Terrain;
use twox_hash::XxHash64;
use uuid::{Builder, Uuid, Version};

use crate::{Entity, Store, TypeKey};

component! {
    /// Marks the entity that a [KitTileMapCollider2D] makes of its layer.
    ///
    /// Look for it to tell whether something has hit the tiles. The entity follows its layer: a step
    /// spawns it again if it was despawned, and despawns one that no layer needs.
    #[class("KitTileMapBody2D")]
    pub struct TileMapBody {}
}

component! {
    /// Marks an entity that a [KitNodeColliders2D] makes of a [CollisionObject2D].
    ///
    /// [member KitEntity.source_node] is that node. The entity follows it: a step spawns it again if
    /// it was despawned, and despawns one that no node needs.
    #[class("KitNodeBody2D")]
    pub struct NodeBody {}
}

/// Whether the entity stands for one of the host's nodes.
pub fn is_mirror(store: &Store, entity: Entity) -> bool {
    store.has(entity, TypeKey::of::<TileMapBody>()) || store.has(entity, TypeKey::of::<NodeBody>())
}

/// Whether [`uuids_for`] may have given this UUID. No other entity gets one like it.
pub fn is_mirror_uuid(uuid: Uuid) -> bool {
    uuid.get_version() == Some(Version::Custom)
}

/// The UUIDs that the entity of the node at `path` may have, best first. They are the same in every
/// run, so saves and snapshots find the entity again.
pub fn uuids_for(path: &str) -> impl Iterator<Item = Uuid> {
    let half = |seed: u64| {
        let mut hasher = XxHash64::with_seed(seed);
        hasher.write(path.as_bytes());
        u128::from(hasher.finish())
    };
    (0..).map(move |attempt: u64| {
        let bits = half(2 * attempt) << 64 | half(2 * attempt + 1);
        Builder::from_custom_bytes(bits.to_be_bytes()).into_uuid()
    })
}
