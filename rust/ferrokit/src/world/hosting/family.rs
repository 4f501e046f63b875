//! Gives entities parents, and spawns children and the families that prefabs describe.

use ferrokit_world::{Component, Entity, Error, Template, Transform, Vec2};

use super::blueprint::Blueprint;
use super::expansion::Descendant;
use super::host::Host;
use super::record_loop;
use crate::runtime::Misuse;

/// Gives an entity a parent, or takes its parent away.
pub fn set_parent(host: &Host, entity: Entity, parent: Option<Entity>) -> Result<(), Misuse> {
    if host.world()?.parent(entity)? != parent {
        parent.map_or(Ok(()), |it| require_staying(host, it))?;
    }
    host.changing(|| {
        host.world()?.set_parent(entity, parent)?;
        host.move_nodes()
    })
}

/// Makes an entity a child of `parent`, at `offset` from it.
pub fn attach_to(host: &Host, entity: Entity, parent: Entity, offset: Vec2) -> Result<(), Misuse> {
    host.world()?.uuid(entity)?;
    require_staying(host, parent)?;
    host.changing(|| {
        host.world()?.attach_to(entity, parent, offset)?;
        host.move_nodes()
    })
}

/// Like [`spawn`](Host::spawn), for one child.
pub fn spawn_child(
    host: &Host,
    parent: Entity,
    blueprint: &Blueprint,
    offset: Vec2,
) -> Result<Entity, Misuse> {
    host.world()?.uuid(parent)?;
    host.changing(|| Ok(spawn_families(host, Some(parent), blueprint, &[offset])?[0]))
}

/// Spawns an entity with its prefabs' children at each position, or nothing, and then runs their
/// `_on_create`. It gives the entities at the top.
pub(super) fn spawn_families(
    host: &Host,
    parent: Option<Entity>,
    blueprint: &Blueprint,
    positions: &[Vec2],
) -> Result<Vec<Entity>, Misuse> {
    let size = 1 + blueprint.descendants().len();
    (host.world()?).check_new(&[], size.saturating_mul(positions.len()))?;
    let copies = if blueprint.has_scripts() {
        positions.len()
    } else {
        1
    };
    let build = |_| host.callback(|| Ok((blueprint.build()?, blueprint.build_descendants()?)));
    let families = (0..copies.max(1)).map(build);
    let families = families.collect::<Result<Vec<_>, Misuse>>()?;

    let origin = host.world()?.check_new(&families[0].0, 1)?;
    (positions.iter()).try_for_each(|it| origin.moved_by(*it).map(drop))?;
    check_descendants(host, &families[0].1)?;
    if let Some(parent) = parent {
        require_staying(host, parent)?;
        (host.world()?).check_room_below(parent, blueprint.generations() + 1)?;
    }

    let (mut tops, mut unstarted) = (Vec::new(), Vec::new());
    for (position, (own, below)) in positions.iter().zip(families.iter().cycle()) {
        let top = spawn_member(host, parent, own, *position)?;
        unstarted.extend(spawn_built(host, top, blueprint.descendants(), below)?);
        unstarted.push(top);
        tops.push(top);
    }
    if blueprint.has_scripts() && !host.is_looping() {
        host.start_scripts(&unstarted)?;
    }
    Ok(tops)
}

/// Spawns one family at `place`, whatever transform the blueprint has. It gives the entity at the
/// top, and all of them in the order in which the caller then starts their scripts.
pub fn spawn_placed(
    host: &Host,
    blueprint: &Blueprint,
    parent: Option<Entity>,
    place: Transform,
) -> Result<(Entity, Vec<Entity>), Misuse> {
    let mut templates = host.callback(|| blueprint.build())?;
    templates.retain(|it| it.class() != Some(Transform::class()));
    templates.push(place.into());
    let top = spawn_member(host, parent, &templates, Vec2::ZERO)?;
    let mut unstarted = spawn_descendants(host, top, blueprint).inspect_err(|_| {
        host.discard(top).ok();
    })?;
    unstarted.push(top);
    Ok((top, unstarted))
}

/// Spawns the children of a blueprint's prefabs below its entity, or none of them. It gives them
/// in the order in which the caller then starts their scripts.
fn spawn_descendants(
    host: &Host,
    top: Entity,
    blueprint: &Blueprint,
) -> Result<Vec<Entity>, Misuse> {
    let built = host.callback(|| blueprint.build_descendants())?;
    check_descendants(host, &built)?;
    (host.world()?).check_room_below(top, blueprint.generations())?;
    spawn_built(host, top, blueprint.descendants(), &built)
}

fn check_descendants(host: &Host, built: &[Vec<Template>]) -> Result<(), Misuse> {
    let world = host.world()?;
    Ok((built.iter()).try_for_each(|it| world.check_new(it, built.len()).map(drop))?)
}

/// Gives them with children before their parents, which is the order of `_ready` among nodes.
fn spawn_built(
    host: &Host,
    top: Entity,
    descendants: &[Descendant],
    built: &[Vec<Template>],
) -> Result<Vec<Entity>, Misuse> {
    let (mut line, mut finished) = (vec![top], Vec::with_capacity(built.len()));
    for (descendant, templates) in descendants.iter().zip(built) {
        finished.extend(line.drain(descendant.depth..).rev());
        let entity = spawn_member(host, line.last().copied(), templates, Vec2::ZERO)?;
        host.world()?.set_name(entity, descendant.name())?;
        line.push(entity);
    }
    finished.extend(line.drain(1..).rev());
    Ok(finished)
}

fn spawn_member(
    host: &Host,
    parent: Option<Entity>,
    templates: &[Template],
    position: Vec2,
) -> Result<Entity, Misuse> {
    Ok(match (parent, host.is_looping()) {
        (None, false) => host.world()?.spawn(templates, position)?,
        (None, true) => record_loop::spawn(host, vec![templates.to_vec()], &[position])?[0],
        (Some(parent), false) => host.world()?.spawn_child(parent, templates, position)?,
        (Some(parent), true) => record_loop::spawn_child(host, parent, templates, position)?,
    })
}

/// One that is on its way out takes no new children, or its callbacks could keep it for ever.
fn require_staying(host: &Host, parent: Entity) -> Result<(), Misuse> {
    match host.is_staying(parent.transform())? {
        true => Ok(()),
        false => Err(Error::DeadParent.into()),
    }
}
