//! Takes groups out of the game, stops them, and moves them out of chunks that leave.

use std::rc::Rc;

use ferrokit_schedule::chunks::{Cell, Stage};
use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::group::{Group, Survey};
use super::member::{Life, Member, listed};
use super::muster::groups_by_cell;
use super::place::Place;
use super::stream::{Frozen, Ground, Stream, Unit};
use super::{capture, discard, key, live};
use crate::runtime::OrReport;

/// Puts to sleep what stands where there is no ground, and rescues the rest from leaving chunks.
///
/// The members that sleep in the cell `retiring` are only stopped, and given back for the caller to
/// free. So the chunk's scripts and links find them until the end.
pub(super) fn put_away(survey: &Survey, batch: &[Unit], retiring: Option<Cell>) -> Vec<Rc<Member>> {
    let (stream, mut retired) = (survey.stream, Vec::new());
    for (cell, groups) in groups_by_cell(survey, batch) {
        let stays = |it: &Group| it.is_resident || stream.ground(cell) != Ground::Gone;
        let (mut staying, mut going): (Vec<_>, Vec<_>) = groups.into_iter().partition(stays);
        let bundle = (!going.is_empty()).then(|| capture::bundle(survey, &going, cell));
        match bundle.map(|it| it.or_report("KitStreamer")) {
            None => {}
            Some(None) => {
                let units = going.iter().flat_map(|it| &it.units);
                stream.sleepless.borrow_mut().extend(units);
                staying.append(&mut going);
            }
            Some(Some(bundle)) => {
                stream.store.borrow_mut().put(cell, bundle);
                retired.extend(take_out(survey, &going, retiring == Some(cell)));
            }
        }
        staying.iter().for_each(|it| rescue(survey, it));
    }
    retired
}

fn take_out(survey: &Survey, groups: &[Group], is_retiring: bool) -> Vec<Rc<Member>> {
    let stream = survey.stream;
    let members = Vec::from_iter(groups.iter().flat_map(|it| &it.members).cloned());
    members.iter().for_each(|it| it.life.set(Life::Retired));
    let mut entities = Vec::new();
    for unit in groups.iter().flat_map(|it| &it.units) {
        stream.frozen.borrow_mut().remove(unit);
        match *unit {
            Unit::Entity(entity) => entities.push(entity),
            Unit::Node(id) => {
                // Stopping a whole chunk takes long, and a root without a marker has nothing to keep.
                let is_bare_root = |it: &Gd<Node>| {
                    survey.member(id).is_some_and(|it| it.is_chunk_root()) && listed(it).is_empty()
                };
                if let Some(mut node) = live(id).filter(|it| is_retiring && !is_bare_root(it)) {
                    node.set_process_mode(ProcessMode::DISABLED);
                }
            }
        }
    }
    if let Some(habitat) = &survey.habitat {
        habitat.despawn(&entities);
    }
    if is_retiring {
        return members;
    }
    members.iter().for_each(|it| dismiss(survey, it));
    Vec::new()
}

/// Frees a retired member, and forgets it.
pub(super) fn dismiss(survey: &Survey, member: &Member) {
    survey.stream.members.borrow_mut().remove(member);
    if let Some(mut node) = live(member.id) {
        if crate::pool::origin(&node).is_some() {
            // A pool without a reset would hand it out stopped.
            node.set_process_mode(ProcessMode::INHERIT);
        }
        survey.quietly(|| discard(&node));
    }
}

/// Moves a group's nodes out of the chunks that are leaving, to the streamer itself.
pub(super) fn rescue(survey: &Survey, group: &Group) {
    let is_leaving = |member: &Rc<Member>| {
        (member.under.get()).is_some_and(|it| survey.stream.stage(it) == Some(Stage::Leaving))
    };
    for unit in group.units.iter().filter(|_| !group.is_fixture) {
        if let Unit::Node(id) = *unit
            && let Some(member) = survey.member(id).filter(is_leaving)
        {
            emigrate(survey, &member);
        }
    }
    for member in &group.members {
        let node = live(member.id);
        member
            .under
            .set(node.and_then(|it| super::entry::chunk_above(survey, &it)));
    }
}

fn emigrate(survey: &Survey, member: &Member) -> Option<()> {
    let node = live(member.id)?;
    let (place, is_at_home) = (Place::of(&node, survey.space), member.is_at_home(&node));
    let mut parts = Vec::from_iter(node.find_children_ex("*").done().iter_shared());
    parts.retain(|it| {
        it.get_owner()
            .is_some_and(|owner| owner.is_ancestor_of(&node))
    });
    member.is_guest.set(is_at_home);
    node.get_parent()?.remove_child(&node);

    let (node, streamer) = (live(member.id)?, survey.stream.node());
    let Some(mut streamer) = streamer else {
        node.free();
        return None;
    };
    node.get_parent().is_none().then_some(())?;
    // Godot has taken their owner away, and with it their unique names.
    for mut part in parts {
        if part.is_instance_valid() && node.is_ancestor_of(&part) {
            part.set_owner(&node);
        }
    }
    place.inspect(|it| it.apply(&node, &streamer, survey.space));
    streamer.add_child(&node);
    live(member.id)?.reset_physics_interpolation();
    Some(())
}

/// Stops a group until [`thaw`], so that it neither falls nor walks through walls that are not there.
pub(super) fn freeze(survey: &Survey, group: &Group) {
    for unit in &group.units {
        if let Some(frozen) = survey.stream.frozen.borrow_mut().get_mut(unit) {
            frozen.cell = group.cell;
            continue;
        }
        let mode = match *unit {
            Unit::Entity(entity) => (survey.habitat.as_ref())
                .is_some_and(|it| it.is_enabled(entity))
                .then_some(ProcessMode::INHERIT),
            Unit::Node(id) => live(id).map(|it| it.get_process_mode()),
        };
        let (cell, mode) = (group.cell, mode.filter(|it| *it != ProcessMode::DISABLED));
        survey
            .stream
            .frozen
            .borrow_mut()
            .insert(*unit, Frozen { cell, mode });
        if mode.is_some() {
            switch(survey.stream, *unit, ProcessMode::DISABLED);
        }
    }
}

pub(super) fn thaw(stream: &Stream, unit: Unit) {
    let frozen = stream.frozen.borrow_mut().remove(&unit);
    if let Some(mode) = frozen.and_then(|it| it.mode) {
        switch(stream, unit, mode);
    }
}

fn switch(stream: &Stream, unit: Unit, mode: ProcessMode) -> Option<()> {
    match unit {
        Unit::Node(id) => live(id)?.set_process_mode(mode),
        Unit::Entity(entity) => stream
            .habitat()?
            .set_enabled(entity, mode != ProcessMode::DISABLED),
    }
    Some(())
}

/// Forgets a member if its node was freed or released, and notes that it is gone.
pub(super) fn bury_if_gone(stream: &Stream, member: &Member) -> bool {
    let is_there = live(member.id).is_some_and(|it| !crate::pool::is_within_idle(&it));
    if is_there || member.life.get() != Life::Awake {
        return false;
    }
    stream.members.borrow_mut().remove(member);
    thaw(stream, Unit::Node(member.id));
    if member.is_missed() {
        let root = stream.members.borrow().with_key(key::split(member.key()).0);
        stream.store.borrow_mut().bury(member.key(), root.is_some());
    }
    true
}
