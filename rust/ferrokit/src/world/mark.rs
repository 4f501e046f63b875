//! A moment in the order of spawns.

use ferrokit_world::ComponentRef;

/// Tells the entities that were spawned after it, in any world.
#[derive(Clone, Copy)]
pub(crate) struct Mark(pub(super) ComponentRef);

impl Mark {
    pub fn now() -> Self {
        let nobody = ComponentRef::from_bits(Default::default()).entity;
        Self(ComponentRef::promise(nobody))
    }
}
