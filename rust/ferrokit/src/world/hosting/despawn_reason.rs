//! Why an entity goes.

/// What took an entity out of its world. Scripts see the number of each as a constant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DespawnReason {
    #[default]
    Death = 1,
    NodeFreed,
    Clear,
    Load,
    Restore,
    WorldFreed,
}

impl DespawnReason {
    /// The name and the help of each constant, in the order of their numbers.
    pub const CONSTANTS: [(&str, &str); 7] = [
        ("DESPAWN_REASON_NONE", "The entity is alive."),
        (
            "DESPAWN_REASON_DEATH",
            "The game despawned it, or its lifetime or its hits ran out.",
        ),
        (
            "DESPAWN_REASON_NODE_FREED",
            "Its [KitEntity2D] was freed, or released to a pool.",
        ),
        (
            "DESPAWN_REASON_CLEAR",
            "[method KitWorld2D.clear] despawned it.",
        ),
        (
            "DESPAWN_REASON_LOAD",
            "[method KitWorld2D.from_data] or [method KitWorld2D.load_scene] replaced it, or a [KitStreamer] put it away.",
        ),
        (
            "DESPAWN_REASON_RESTORE",
            "[method KitWorld2D.restore] went to a snapshot that does not hold it. That runs no callback.",
        ),
        ("DESPAWN_REASON_WORLD_FREED", "Its world was freed."),
    ];
}
