//! Turns groups into bundles, and leaves the game as it is.

use std::rc::Rc;

use ferrokit_schedule::chunks::Cell;
use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::group::{Group, Survey};
use super::member::{Life, Member, Origin, listed};
use super::muster::{Call, Muster, groups_by_cell};
use super::place::Place;
use super::store::{Bundle, Held, Seat, Sleeper, Store};
use super::stream::{Stream, Unit};
use super::{entry, key, links, live};
use crate::runtime::{Misuse, OrReport};
use crate::save::KitPersist;
use crate::save::shared::{Detacher, capture_node, replace_captured};
use crate::world::habitat::{Habitat, Keeper};

/// The store as it would be if everything went to sleep now.
pub(super) fn everything(stream: &Stream) -> Store {
    if let Some(reset) = &*stream.reset.borrow() {
        return reset.store.clone();
    }
    let survey = Survey::of(stream);
    entry::take_notices(&survey);
    let members = stream
        .members
        .borrow()
        .matching(|it| it.life.get() == Life::Awake);
    let (staying, mut gone): (Vec<_>, Vec<_>) =
        (members.into_iter()).partition(|it| survey.unit_of(it).is_some());
    let unsettled = stream.step.get().zip(survey.habitat.as_ref());
    let unsettled = FxHashSet::from_iter(
        unsettled
            .into_iter()
            .flat_map(|(mark, it)| it.spawned_since(mark)),
    );
    let entities = survey.free_entities(|_| true).into_iter();
    let entities = entities
        .filter(|it| !unsettled.contains(it))
        .map(Unit::Entity);
    let mut muster = Muster::of(
        staying
            .iter()
            .map(|it| Unit::Node(it.id))
            .chain(entities)
            .collect(),
    );

    let mut store = stream.store.borrow().clone();
    loop {
        let batch = match muster.step(&survey) {
            Call::Worked => continue,
            Call::Batch(batch) => batch,
            Call::Done => break,
        };
        for (cell, groups) in groups_by_cell(&survey, &batch) {
            let bundle = bundle(&survey, &groups, cell).or_report("KitStreamer.to_data");
            store.put(cell, bundle.unwrap_or_default());
        }
    }
    gone.retain(|it| it.is_missed());
    for member in gone {
        let root = stream.members.borrow().with_key(key::split(member.key()).0);
        store.bury(
            member.key(),
            root.is_some_and(|it| survey.unit_of(&it).is_some()),
        );
    }
    store
}

/// What has changed of the groups that stand in a cell.
pub(super) fn bundle(survey: &Survey, groups: &[Group], cell: Cell) -> Result<Bundle, Misuse> {
    let members = || groups.iter().flat_map(|it| &it.members);
    for node in members().filter_map(|it| live(it.id)) {
        for marker in KitPersist::markers_of(&node)
            .iter()
            .filter(|it| it.is_instance_valid())
        {
            marker.signals().about_to_capture().emit();
        }
    }
    let tops = FxHashSet::from_iter(groups.iter().flat_map(|it| &it.units).copied());
    let seat_of = |member: &Rc<Member>| {
        let is_top = tops.contains(&Unit::Node(member.id));
        let (seat, has_moved) = seat(survey, member, &live(member.id)?, is_top.then_some(cell))?;
        Some((member.clone(), seat, has_moved))
    };
    let seated = Vec::from_iter(members().filter_map(seat_of));

    let mut entities = None;
    if let Some(habitat) = &survey.habitat {
        let mut all = Vec::from_iter(groups.iter().flat_map(|it| &it.entities).copied());
        all.retain(|it| habitat.contains(*it));
        all.sort_by_cached_key(|it| habitat.rank(*it));
        let is_moved = seated
            .iter()
            .any(|(_, seat, has_moved)| *has_moved || *seat != Seat::Home);
        if !all.is_empty()
            && (is_moved || !all.iter().all(|it| is_as_spawned(survey, habitat, *it)))
        {
            entities = Some(write(survey, habitat, &all)?);
        }
    }
    let mut detacher = Detacher::new();
    let sleeper = |(member, seat, has_moved): (Rc<Member>, Seat, bool)| {
        let entity = held(survey, &live(member.id)?, entities.is_some());
        sleeper(survey, &member, seat, has_moved, entity, &mut detacher)
    };
    let sleepers = seated.into_iter().filter_map(sleeper).collect();
    detacher.free_circles_later();
    Ok(Bundle { sleepers, entities })
}

fn write(survey: &Survey, habitat: &Habitat, entities: &[Entity]) -> Result<VarDictionary, Misuse> {
    let is_frozen = |entity| {
        let frozen = survey.stream.frozen.borrow();
        frozen
            .get(&Unit::Entity(entity))
            .is_some_and(|it| it.mode.is_some())
    };
    habitat.write(entities, is_frozen)
}

/// Whether a node would get just this entity if its scene were loaded again.
fn is_as_spawned(survey: &Survey, habitat: &Habitat, entity: Entity) -> bool {
    let Keeper::Node(id) = habitat.keeper(entity) else {
        return false;
    };
    let first = survey
        .member(id)
        .and_then(|it| it.birth.first_entity.get().cloned());
    first.is_some_and(|first| write(survey, habitat, &[entity]).is_ok_and(|now| now == first))
}

fn held(survey: &Survey, node: &Gd<Node>, is_written: bool) -> Held {
    let Some(habitat) = &survey.habitat else {
        return Held::Unchanged;
    };
    match habitat.entity_of(node).and_then(|it| habitat.uuid(it)) {
        Some(uuid) if is_written => Held::Saved(uuid),
        None if habitat.has_lost_entity(node) => Held::Despawned,
        _ => Held::Unchanged,
    }
}

/// Also gives whether that is another parent than it has now. `cell` is where a unit's top will sleep.
fn seat(
    survey: &Survey,
    member: &Member,
    node: &Gd<Node>,
    cell: Option<Cell>,
) -> Option<(Seat, bool)> {
    let (streamer, parent) = (survey.stream.node()?, node.get_parent()?);
    let is_guest = member.is_guest.get() && parent == streamer;
    let is_at_home = member.is_at_home(node) || member.is_chunk_root();
    let has_left = cell
        .zip(member.under.get())
        .is_some_and(|(to, from)| to != from);
    Some(match () {
        () if is_guest && cell.is_some() && cell == key::cell(member.key()) => (Seat::Home, true),
        () if is_guest => (Seat::Guest, false),
        () if has_left && is_at_home => (Seat::Guest, true),
        () if has_left => (Seat::Under(key::STREAMER.to_owned()), true),
        () if is_at_home => (Seat::Home, false),
        () => {
            let parent = survey.stream.members.borrow().key_of(&parent, &streamer)?;
            (Seat::Under(parent), false)
        }
    })
}

/// `None` if its scene brings it back as it is, or if nothing can.
fn sleeper(
    survey: &Survey,
    member: &Member,
    seat: Seat,
    has_moved: bool,
    entity: Held,
    detacher: &mut Detacher,
) -> Option<Sleeper> {
    let (birth, node) = (&member.birth, live(member.id)?);
    let listed = listed(&node);
    let own_name = key::split(&birth.key).1.rsplit('/').next();
    let name = Some(node.get_name().to_string())
        .filter(|it| !member.is_chunk_root() && !key::is_automatic(it) && Some(&**it) != own_name);
    let is_as_new = seat == Seat::Home
        && !has_moved
        && name.is_none()
        && entity == Held::Unchanged
        && member.loose_links.borrow().is_empty()
        && (listed.is_empty()
            || birth
                .baseline
                .as_ref()
                .is_some_and(|it| it.holds(&node, &listed)));
    if is_as_new || (key::spawn(&birth.key).is_some() && birth.scene.is_none()) {
        return None;
    }
    let node = live(member.id)?;
    let needs_place = has_moved || (!birth.lists_position && member.is_mobile(&node));
    let place = Place::of(&node, survey.space).filter(|_| needs_place);
    let mut state = capture_node(
        &node,
        &birth.key,
        &|it| links::name(survey.stream, it),
        detacher,
    );
    links::keep_loose(member, &mut state);
    let frozen = survey
        .stream
        .frozen
        .borrow()
        .get(&Unit::Node(member.id))
        .copied();
    if let Some(mode) = frozen.and_then(|it| it.mode) {
        replace_captured(&state, "process_mode", &mode.to_variant());
    }
    Some(Sleeper {
        key: birth.key.clone(),
        scene: birth.scene.clone(),
        is_pooled: birth.origin == Origin::Spawned { is_pooled: true },
        seat,
        name,
        place,
        state,
        entity,
    })
}
