//! The classes that can be found by name: the built-in ones and those that a game registers.

use std::sync::{LazyLock, PoisonError, RwLock};

use crate::level::{ChunkCollider, NodeBody};
use crate::sprite::{Label, ProgressBar};
use crate::{
    BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, Character, CircleCollider,
    Class, Collider, Component, FixedJoint, FlowField, ForceZone, Joint, Motion, NativeScript,
    PathFollow, PinJoint, PolygonCollider, RigidBody, Script, SliderJoint, SpringJoint, Sprite,
    Steering, TileMapBody, Transform, WheelJoint, script,
};

static CLASSES: LazyLock<RwLock<Vec<&'static Class>>> =
    LazyLock::new(|| RwLock::new(built_in_classes()));

/// The classes that every world knows, each after its parent.
fn built_in_classes() -> Vec<&'static Class> {
    vec![
        Transform::class(),
        RigidBody::class(),
        Collider::class(),
        BoxCollider::class(),
        CircleCollider::class(),
        CapsuleCollider::class(),
        PolygonCollider::class(),
        ChainCollider::class(),
        BoundaryCollider::class(),
        Joint::class(),
        PinJoint::class(),
        FixedJoint::class(),
        SliderJoint::class(),
        SpringJoint::class(),
        WheelJoint::class(),
        ForceZone::class(),
        Character::class(),
        TileMapBody::class(),
        ChunkCollider::class(),
        NodeBody::class(),
        Sprite::class(),
        ProgressBar::class(),
        Label::class(),
        Motion::class(),
        Steering::class(),
        FlowField::class(),
        PathFollow::class(),
        Script::class(),
    ]
}

/// Whether a class is one of Ferrokit's own, and not a game's.
pub fn is_built_in(class: &'static Class) -> bool {
    built_in_classes().contains(&class)
}

/// Makes a component, and its bases, known to scripts, snapshots and scene files.
///
/// # Panics
///
/// When another class has its name.
pub fn register<T: Component>() {
    let mut classes = CLASSES.write().unwrap_or_else(PoisonError::into_inner);
    let lineage: Vec<_> = T::class().lineage().collect();
    for class in lineage.into_iter().rev() {
        match classes.iter().find(|known| known.name == class.name) {
            Some(known) => assert!(*known == class, "two components are named {}", class.name),
            None => classes.push(class),
        }
    }
}

/// Like [`register`], and has every world run it. Script types run in the order of these calls.
///
/// # Panics
///
/// Also when its class is [repeatable](Class::repeatable).
pub fn register_script<T: NativeScript>() {
    let class = T::class();
    assert!(
        !class.is_repeatable,
        "the script {} cannot be repeatable",
        class.name
    );
    register::<T>();
    script::enlist::<T>();
}

/// Every known class, each after its parent.
pub fn classes() -> Vec<&'static Class> {
    CLASSES
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
}

/// The known class with this name.
pub fn find_class(name: &str) -> Option<&'static Class> {
    let classes = CLASSES.read().unwrap_or_else(PoisonError::into_inner);
    classes.iter().copied().find(|class| class.name == name)
}
