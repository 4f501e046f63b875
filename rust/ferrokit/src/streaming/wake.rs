//! Brings a bundle back into the game.

use std::rc::Rc;

use ferrokit_schedule::chunks::Cell;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::entry::{Intake, Part, chunk_above, take_notices};
use super::group::Survey;
use super::member::{Life, Member, Origin, holders};
use super::store::{Bundle, Held, Seat, Sleeper};
use super::stream::Stream;
use super::{discard, key, links, live};
use crate::loading::Failure;
use crate::loading::gradual::Blueprint;
use crate::pool;
use crate::runtime::Misuse;
use crate::save::KitPersist;
use crate::save::shared::{Restoring, restore_nodes, teleporting};
use crate::world::habitat::Mark;

/// The scenes that a cell's sleepers are made from, by their files.
pub(super) type Scenes = FxHashMap<String, Result<Rc<Blueprint>, Failure>>;

/// The file from which a sleeper is made, unless it comes with its parent.
pub(super) fn scene_of(stream: &Stream, sleeper: &Sleeper) -> Option<String> {
    let of_chunk = || key::cell(&sleeper.key).map(|it| stream.scene_path(it));
    (sleeper.seat != Seat::Home).then(|| of_chunk().or_else(|| sleeper.scene.clone()))?
}

fn waking(stream: &Stream, key: &str) -> Option<(Rc<Member>, Gd<Node>)> {
    let member = stream.members.borrow().with_key(key)?;
    let node = live(member.id).filter(|_| member.life.get() == Life::Waking)?;
    Some((member, node))
}

/// Whether all that a bundle needs has entered.
pub(super) fn is_ready(stream: &Stream, bundle: &Bundle) -> bool {
    bundle.sleepers.iter().rev().all(|sleeper| {
        waking(stream, &sleeper.key).is_some()
            && !matches!(&sleeper.seat, Seat::Under(parent) if links::find(stream, parent).is_none())
    })
}

fn warn(cell: Cell, cause: &str, fix: impl std::fmt::Display) {
    let cause = format_args!("in the chunk {}, {cause}", key::of_cell(cell));
    Misuse::new(cause, fix).warn("KitStreamer");
}

/// Gives the other bundles of which a node has entered meanwhile.
pub(super) fn wake(survey: &Survey, cell: Cell, number: u64, scenes: &Scenes) -> Vec<u64> {
    let stream = survey.stream;
    let Some(bundle) = stream.store.borrow().bundle(cell, number) else {
        return Vec::new();
    };
    if let Some(why) = obstacle(survey, &bundle, scenes) {
        warn(
            cell,
            "something cannot come back yet",
            format_args!("{why} It stays in the data"),
        );
        for (member, node) in bundle
            .sleepers
            .iter()
            .filter_map(|it| waking(stream, &it.key))
        {
            stream.members.borrow_mut().remove(&member);
            survey.quietly(|| discard(&node));
        }
        return Vec::new();
    }
    take_notices(survey);
    stream.step.set(Some(Mark::now()));
    let (mut intake, mut woken, mut placeless) = (Intake::default(), Vec::new(), Vec::new());
    for sleeper in &bundle.sleepers {
        match seat(survey, cell, sleeper, scenes, &mut intake) {
            Some(member) => woken.push((sleeper, member)),
            // A later version of the game may have a place for it again. Its entity cannot wait.
            None if !matches!(sleeper.entity, Held::Saved(_)) => placeless.push(sleeper.clone()),
            None => {}
        }
    }
    restore_properties(survey, cell, &woken);
    let unwoken = restore_entities(survey, cell, &bundle, &woken);

    let rest = Bundle {
        sleepers: placeless,
        entities: unwoken,
    };
    let _taken = stream.store.borrow_mut().take(cell, number);
    stream.store.borrow_mut().put(cell, rest);
    woken.iter().for_each(|(_, it)| it.life.set(Life::Awake));
    let begun = intake.commit(survey, cell);
    for node in woken.iter().filter_map(|(_, it)| live(it.id)) {
        for marker in KitPersist::markers_of(&node)
            .iter()
            .filter(|it| it.is_instance_valid())
        {
            marker.signals().restored().emit();
        }
    }
    begun
}

/// Why a bundle must stay whole for now.
fn obstacle(survey: &Survey, bundle: &Bundle, scenes: &Scenes) -> Option<String> {
    if bundle.entities.is_some() && survey.habitat.is_none() {
        return Some("The streamer has no KitWorld2D for its entities.".to_owned());
    }
    let mut files = bundle
        .sleepers
        .iter()
        .filter_map(|it| scene_of(survey.stream, it));
    files.find_map(|file| match scenes.get(&file)? {
        Ok(_) | Err(Failure::Missing(_)) => None,
        Err(failure) => Some(failure.to_string()),
    })
}

/// Finds or makes a sleeper's node, and gives it its parent and its name.
fn seat(
    survey: &Survey,
    cell: Cell,
    sleeper: &Sleeper,
    scenes: &Scenes,
    intake: &mut Intake,
) -> Option<Rc<Member>> {
    let stream = survey.stream;
    let parent = match &sleeper.seat {
        Seat::Home => None,
        Seat::Guest => Some(stream.node()?),
        Seat::Under(key) => {
            (links::find(stream, key).or_else(|| stream.root(cell))).or_else(|| stream.node())
        }
    };
    if let Some(parent) = &parent
        && stream.members.borrow().with_key(&sleeper.key).is_none()
    {
        let mark = Mark::now();
        make(survey, cell, sleeper, parent, scenes, intake);
        intake.settle(survey, cell, mark, true);
    }
    let (member, mut node) = waking(stream, &sleeper.key)?;
    let is_new = |parent: &Gd<Node>| {
        parent.is_instance_valid()
            && node.get_parent().as_ref() != Some(parent)
            && *parent != node
            && !node.is_ancestor_of(parent)
    };
    if let Some(parent) = parent.filter(is_new).filter(|_| !member.is_chunk_root()) {
        node.reparent_ex(&parent)
            .keep_global_transform(false)
            .done();
    }
    let mut node = live(member.id)?;
    member.under.set(chunk_above(survey, &node));
    member.is_guest.set(sleeper.seat == Seat::Guest);
    if let Some(name) = sleeper
        .name
        .as_ref()
        .filter(|it| node.get_name() != it.as_str())
    {
        node.set_name(name);
    }
    Some(member)
}

/// Data can make only what asked to be kept.
fn make(
    survey: &Survey,
    cell: Cell,
    sleeper: &Sleeper,
    parent: &Gd<Node>,
    scenes: &Scenes,
    intake: &mut Intake,
) -> Option<()> {
    let blueprint = match scenes.get(&scene_of(survey.stream, sleeper)?)? {
        Ok(blueprint) => blueprint,
        Err(failure) => {
            warn(
                cell,
                "a node cannot come back",
                format_args!("{failure} Restore or redirect it"),
            );
            return None;
        }
    };
    let (home, is_spawned) = (
        key::split(&sleeper.key).1,
        key::spawn(&sleeper.key).is_some(),
    );
    let is_allowed = match is_spawned {
        true => blueprint.has_any(&["KitPersist", "KitEntity2D"]),
        false => !home.is_empty(),
    };
    is_allowed.then_some(())?;
    let pooled = blueprint
        .whole()
        .filter(|_| sleeper.is_pooled && home.is_empty());
    let mut node = match pooled {
        Some(scene) => pool::acquire_under(scene, parent)?,
        None => blueprint.extract(home)?,
    };
    let is_holder = home.is_empty() || holders(&node).first() == Some(&node);
    if !is_holder || !parent.is_instance_valid() {
        discard(&node);
        return None;
    }
    // A pool may hand out a node whose last use the patrol has not buried yet.
    for stale in holders(&node)
        .iter()
        .chain([&node])
        .filter_map(|it| survey.member(it.instance_id()))
    {
        survey.stream.members.borrow_mut().remove(&stale);
    }
    let top = node.clone();
    let mut enter = || {
        if !node.is_instance_valid() || !parent.is_instance_valid() {
            return discard(&node);
        }
        sleeper.name.as_ref().inspect(|it| node.set_name(*it));
        sleeper
            .place
            .inspect(|it| it.apply(&node, parent, survey.space));
        parent.clone().add_child(&node);
    };
    let part = Part {
        top: &top,
        key: &sleeper.key,
        scene: sleeper.scene.as_deref(),
        origin: match home.is_empty() {
            true => Origin::Spawned {
                is_pooled: pooled.is_some(),
            },
            false => Origin::Placed,
        },
        is_at_home: false,
        cell: Some(cell),
    };
    intake.admit(survey, &part, pooled.is_none().then_some(&mut enter));
    Some(())
}

fn restore_properties(survey: &Survey, cell: Cell, woken: &[(&Sleeper, Rc<Member>)]) {
    let stream = survey.stream;
    let woken = Vec::from_iter(
        woken
            .iter()
            .filter_map(|(it, member)| Some((*it, member, live(member.id)?))),
    );
    let mut mobile = Vec::<Gd<Node>>::new();
    for (_, member, node) in &woken {
        if member.is_mobile(node) && !mobile.last().is_some_and(|it| it.is_ancestor_of(node)) {
            mobile.push(node.clone());
        }
    }
    let restoring = Vec::from_iter(woken.iter().map(|(sleeper, _, node)| Restoring {
        node: node.clone(),
        state: &sleeper.state,
    }));
    let lost = teleporting(&mobile, || {
        let lost = restore_nodes(&restoring, &|it| links::find(stream, it));
        for (sleeper, member, _) in &woken {
            let node = live(member.id).and_then(|it| Some((it.get_parent()?, it)));
            if let Some((place, (parent, node))) = sleeper.place.zip(node) {
                place.apply(&node, &parent, survey.space);
            }
        }
        lost
    });
    for mut node in mobile.into_iter().filter(Gd::is_instance_valid) {
        node.reset_physics_interpolation();
    }
    for ((sleeper, member, _), lost) in woken.iter().zip(lost) {
        for property in links::note_loose(stream, member, &sleeper.state, lost) {
            let cause = format!("{}:{property} could not be restored", sleeper.key);
            warn(
                cell,
                &cause,
                "Keep its type and list it, or rename it with Saves.rename_field",
            );
        }
    }
}

/// Gives the entities back if the world refuses them, and no node has taken their place.
fn restore_entities(
    survey: &Survey,
    cell: Cell,
    bundle: &Bundle,
    woken: &[(&Sleeper, Rc<Member>)],
) -> Option<VarDictionary> {
    let heir = |(sleeper, member): &(&Sleeper, Rc<Member>)| match sleeper.entity {
        Held::Unchanged => None,
        Held::Despawned => Some((live(member.id)?, None)),
        Held::Saved(uuid) => Some((live(member.id)?, Some(uuid))),
    };
    let heirs = Vec::from_iter(woken.iter().filter_map(heir));
    let outcome = survey
        .habitat
        .as_ref()?
        .wake(bundle.entities.as_ref(), &heirs);
    let (Ok(message) | Err(message)) = &outcome;
    if !message.is_empty() {
        warn(
            cell,
            "an entity does not fit the game",
            message.trim_end_matches('.'),
        );
    }
    (bundle.entities.clone()).filter(|_| outcome.is_err() && heirs.is_empty())
}
