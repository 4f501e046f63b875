//! Brings an entity in line with its node.
//!
//! A restore can bring back any older form of the entity, or that of another process. So only what
//! differs is written, which keeps a replay exact. What has to go is left for the host to remove,
//! since its contacts must be heard to end.

use std::collections::VecDeque;

use crate::{
    AnyComponent, BodyType, ComponentRef, Entity, Result, RigidBody, Template, Transform, TypeKey,
    World,
};

/// In metres. A node that gets further in one step was put there, and pushes nothing on its way.
const LONGEST_SLIDE: f32 = 4.0;

/// A changed collider takes the place of the most similar among this many, which are in the order
/// of the node's shapes.
const MOST_CANDIDATES: usize = 8;

/// Moves the entity, and makes it kinematic or static. Adds its body to `spare` if that has to go.
pub fn fit_body(
    world: &mut World,
    entity: Entity,
    transform: Transform,
    is_kinematic: bool,
    spare: &mut Vec<ComponentRef>,
) -> Result<()> {
    match world.find(entity, TypeKey::of::<RigidBody>())? {
        None if is_kinematic => {
            let body = RigidBody {
                body_type: BodyType::Kinematic,
                ..RigidBody::default()
            };
            world.add(entity, &body.into())?;
        }
        body => spare.extend(body.filter(|_| !is_kinematic)),
    }
    let old = world.transform(entity)?;
    if old != transform {
        world.set_transform(entity, transform)?;
        let reach = LONGEST_SLIDE * world.settings().pixels_per_meter;
        if old.position.distance(transform.position) > reach {
            world.teleport(entity, transform.position)?;
        }
    }
    Ok(())
}

/// Makes the entity's components `old` into `new`, and adds those that are left over to `spare`.
///
/// One that is right already stays untouched, and a collider that changed keeps its contacts. One that is
/// refused is left out, and does not stop the others.
pub fn fit_components<'a>(
    world: &mut World,
    entity: Entity,
    old: impl IntoIterator<Item = ComponentRef>,
    new: impl IntoIterator<Item = &'a dyn AnyComponent>,
    spare: &mut Vec<ComponentRef>,
) -> Result<()> {
    let copy = |component| Ok((component, world.read(component)?.boxed()));
    let mut unmatched = old.into_iter().map(copy).collect::<Result<VecDeque<_>>>()?;
    let mut missing = Vec::from_iter(new);
    missing.retain(|new| {
        let is_same = |(_, old): &(_, Box<dyn AnyComponent>)| {
            old.dyn_class() == new.dyn_class() && differences(&**old, *new).next().is_none()
        };
        let same = unmatched.iter().position(is_same);
        same.and_then(|at| unmatched.remove(at)).is_none()
    });
    let mut outcome = Ok(());
    for new in missing {
        let nearest = (0..unmatched.len())
            .filter(|at| unmatched[*at].1.dyn_class() == new.dyn_class())
            .take(MOST_CANDIDATES)
            .min_by_key(|at| differences(&*unmatched[*at].1, new).count());
        let written = match nearest.and_then(|at| unmatched.remove(at)) {
            Some((component, old)) => differences(&*old, new)
                .try_for_each(|field| world.set_field(component, field, new.field(field)))
                .inspect_err(|_| spare.push(component)),
            None => world.add(entity, &Template::Native(new.boxed())).map(drop),
        };
        outcome = outcome.and(written);
    }
    spare.extend(unmatched.into_iter().map(|(component, _)| component));
    outcome
}

/// The fields in which two components of one class differ.
fn differences(a: &dyn AnyComponent, b: &dyn AnyComponent) -> impl Iterator<Item = usize> {
    let fields = a.dyn_class().public_fields().map(|(index, _)| index);
    fields.filter(|index| a.field(*index) != b.field(*index))
}
