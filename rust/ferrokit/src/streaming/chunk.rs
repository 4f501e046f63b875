//! One chunk on its way into the game and out of it, a step at a time.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::task::{Poll, ready};

use ferrokit_schedule::chunks::{Cell, Stage};
use godot::prelude::*;

use super::entry::{Intake, Part, is_away, take_notices};
use super::group::Survey;
use super::member::{Life, Member, Origin};
use super::muster::{Call, Muster};
use super::sleep::{bury_if_gone, dismiss, put_away};
use super::stream::{Stream, Unit, to_vector};
use super::wake::{Scenes, is_ready, scene_of, wake};
use super::{key, links, place};
use crate::loading::Failure;
use crate::loading::gradual::{Arrival, Departure, Entrant, Next, Reading};
use crate::runtime::Misuse;
use crate::world::habitat::Mark;

enum Phase {
    Outside,
    /// Its root is in the tree, and the children of its graduals follow.
    Arriving(Arrival),
    /// The bundles that are left, the last of which comes next.
    Waking(Vec<u64>),
    Inside,
    /// Its members go to the store.
    Settling(Muster),
    /// Its nodes are freed.
    Departing(Option<Departure>),
}

pub(super) struct Chunk {
    cell: Cell,
    /// Its own file, and then those of its sleepers.
    readings: Vec<(String, Rc<Reading>)>,
    scenes: Scenes,
    phase: Phase,
    /// The bundles of which a node has entered.
    begun: BTreeSet<u64>,
    retired: Vec<Rc<Member>>,
    /// Whether `chunk_loaded` was emitted, and `chunk_unloading` not yet.
    is_announced: bool,
}

impl Chunk {
    pub fn new(stream: &Stream, cell: Cell, mut read: impl FnMut(&str) -> Rc<Reading>) -> Self {
        let (own, store) = (stream.scene_path(cell), stream.store.borrow());
        let sleepers = store.bundles(cell).flat_map(|(_, it)| &it.sleepers);
        let mut others = BTreeSet::from_iter(sleepers.filter_map(|it| scene_of(stream, it)));
        drop(store);
        others.remove(&own);
        let files = std::iter::once(own).chain(others);
        Self {
            cell,
            readings: files.map(|it| (it.clone(), read(&it))).collect(),
            scenes: Scenes::default(),
            phase: Phase::Outside,
            begun: BTreeSet::new(),
            retired: Vec::new(),
            is_announced: false,
        }
    }

    /// A cell without a file is empty ground, and no failure.
    pub fn poll_read(&mut self) -> Poll<Result<(), Failure>> {
        let outcomes = Vec::from_iter(self.readings.iter().map(|(_, it)| it.poll()));
        for ((file, _), outcome) in self.readings.iter().zip(outcomes) {
            self.scenes.insert(file.clone(), ready!(outcome));
        }
        Poll::Ready(match &self.scenes[&self.readings[0].0] {
            Ok(_) | Err(Failure::Missing(_) | Failure::EmptyPath) => Ok(()),
            Err(failure) => Err(failure.clone()),
        })
    }

    pub fn fail(&mut self, stream: &Stream, failure: &Failure) {
        stream.plan.borrow_mut().report(self.cell, Stage::Failed);
        (self.readings, self.scenes) = Default::default();
        if !stream
            .node()
            .is_some_and(|it| it.has_connections("chunk_failed"))
        {
            let fix = format_args!("{failure} Correct the file, or connect to chunk_failed");
            Misuse::new("a chunk failed unnoticed", fix).warn("KitStreamer");
        }
        stream.emit(
            "chunk_failed",
            vslice![to_vector(self.cell), failure.to_string()],
        );
    }

    /// Whether a node has entered and waits for its state, so that the frame must not end yet.
    pub fn is_half_awake(&self) -> bool {
        !self.begun.is_empty()
    }

    pub fn step_in(&mut self, survey: &Survey) {
        match &mut self.phase {
            Phase::Outside => self.enter_root(survey),
            Phase::Arriving(arrival) => match arrival.step() {
                Next::Child(child) => self.enter_child(survey, child),
                Next::Worked => {}
                Next::Done => self.wake_the_rest(survey.stream),
            },
            Phase::Waking(left) => match self.begun.pop_first().or_else(|| left.pop()) {
                Some(number) => {
                    left.retain(|it| *it != number);
                    self.begun
                        .extend(wake(survey, self.cell, number, &self.scenes));
                }
                None => self.announce(survey.stream),
            },
            Phase::Inside | Phase::Settling(_) | Phase::Departing(_) => {}
        }
    }

    fn enter_root(&mut self, survey: &Survey) {
        let (stream, cell) = (survey.stream, self.cell);
        let Ok(blueprint) = self.scenes[&self.readings[0].0].clone() else {
            return self.wake_the_rest(stream);
        };
        take_notices(survey);
        let mark = Mark::now();
        let (mut root, arrival) = match blueprint.instantiate() {
            Ok(made) => made,
            Err(failure) => return self.fail(stream, &failure),
        };
        self.phase = Phase::Arriving(arrival);
        root.set_name(&format!("Chunk_{}_{}", cell[0], cell[1]));
        place::shift(&root, stream.corner_of(cell));
        stream.roots.borrow_mut().insert(cell, root.instance_id());
        self.enter(
            survey,
            &root.clone(),
            &key::of_cell(cell),
            mark,
            &mut || match stream.node() {
                Some(mut streamer) if root.is_instance_valid() => streamer.add_child(&root),
                _ => super::discard(&root),
            },
        );
    }

    fn enter_child(&mut self, survey: &Survey, child: Entrant) {
        let key = key::join(&key::of_cell(self.cell), &child.home);
        if !is_away(survey, Some(self.cell), &key) {
            take_notices(survey);
            let (top, mut child) = (child.node.clone(), Some(child));
            self.enter(survey, &top, &key, Mark::now(), &mut || {
                child.take().map_or((), Entrant::enter)
            });
        }
    }

    fn enter(
        &mut self,
        survey: &Survey,
        top: &Gd<Node>,
        key: &str,
        mark: Mark,
        enter: &mut dyn FnMut(),
    ) {
        let (stream, cell, mut intake) = (survey.stream, self.cell, Intake::default());
        let part = Part {
            top,
            key,
            scene: None,
            origin: Origin::Placed,
            is_at_home: !key::split(key).1.is_empty(),
            cell: Some(cell),
        };
        let is_repeated =
            (stream.store.borrow().records.get(&cell)).is_some_and(|it| it.filled.contains(key));
        stream.step.set(Some(mark));
        intake.admit(survey, &part, Some(enter));
        if intake.settle(survey, cell, mark, is_repeated) {
            let mut store = stream.store.borrow_mut();
            store
                .records
                .entry(cell)
                .or_default()
                .filled
                .insert(key.to_owned());
        }
        let touched = BTreeSet::from_iter(intake.commit(survey, cell));
        self.begun.extend(&touched);
        for number in touched {
            let bundle = stream.store.borrow().bundle(cell, number);
            if bundle.is_none_or(|it| is_ready(stream, &it)) {
                self.begun.remove(&number);
                self.begun.extend(wake(survey, cell, number, &self.scenes));
            }
        }
    }

    fn wake_the_rest(&mut self, stream: &Stream) {
        let mut left = Vec::from_iter(stream.store.borrow().bundles(self.cell).map(|it| it.0));
        left.reverse();
        self.phase = Phase::Waking(left);
    }

    fn announce(&mut self, stream: &Stream) {
        self.phase = Phase::Inside;
        // Its own reading serves the other cells that have this scene, and the guests that come from it.
        self.readings.truncate(1);
        self.scenes.clear();
        stream.getters.take();
        links::tie_loose(stream);
        stream.plan.borrow_mut().report(self.cell, Stage::Present);
        if let Some(root) = stream.root(self.cell) {
            self.is_announced = true;
            stream.emit("chunk_loaded", vslice![to_vector(self.cell), root]);
        }
    }

    pub fn announce_end(&mut self, stream: &Stream) {
        if let Some(root) = stream
            .root(self.cell)
            .filter(|_| std::mem::take(&mut self.is_announced))
        {
            stream.emit("chunk_unloading", vslice![to_vector(self.cell), root]);
        }
    }

    /// Gives `true` once nothing of it is left.
    pub fn step_out(&mut self, survey: &Survey) -> bool {
        let (stream, cell) = (survey.stream, self.cell);
        match &mut self.phase {
            Phase::Settling(muster) => match muster.step(survey) {
                Call::Worked => {}
                Call::Batch(batch) => self.retired.extend(put_away(survey, &batch, Some(cell))),
                Call::Done => self.muster_latecomers(survey),
            },
            Phase::Departing(departure) => {
                let mut is_gone = true;
                if let Some(member) = self.retired.pop() {
                    match member.under.get() == Some(cell) && member.goes_with_chunk() {
                        true => stream.members.borrow_mut().remove(&member),
                        false => dismiss(survey, &member),
                    }
                    return false;
                } else if let Some(departure) = departure {
                    survey.quietly(|| is_gone = departure.step());
                }
                if is_gone {
                    stream.roots.borrow_mut().remove(&cell);
                    stream.closed.borrow_mut().remove(&cell);
                }
                return is_gone;
            }
            _ => {
                self.phase = Phase::Inside;
                self.announce_end(stream);
                take_notices(survey);
                let is_here =
                    |it: &Member| it.under.get() == Some(cell) || it.seen_in.get() == Some(cell);
                let members = stream.members.borrow().matching(is_here);
                let entities = survey
                    .free_entities(|it| it == cell)
                    .into_iter()
                    .map(Unit::Entity);
                let units = members.iter().map(|it| Unit::Node(it.id)).chain(entities);
                self.phase = Phase::Settling(Muster::of(units.collect()));
            }
        }
        false
    }

    /// Closes the chunk, unless members have appeared in it since the last muster.
    fn muster_latecomers(&mut self, survey: &Survey) {
        let (stream, cell) = (survey.stream, self.cell);
        take_notices(survey);
        let is_left = |it: &Member| it.under.get() == Some(cell) && it.life.get() != Life::Retired;
        let mut units = Vec::new();
        let members = stream.members.borrow().matching(is_left);
        for member in members {
            match survey.unit_of(&member) {
                Some(unit) => units.push(unit),
                // Its sleeper is still in the store.
                None if member.life.get() == Life::Waking => {
                    stream.members.borrow_mut().remove(&member)
                }
                None if bury_if_gone(stream, &member) => {}
                None => member.under.set(None),
            }
        }
        self.phase = match units.is_empty() {
            false => Phase::Settling(Muster::of(units)),
            true => {
                stream.closed.borrow_mut().insert(cell);
                Phase::Departing(stream.root(cell).map(|it| Departure::of(&it)))
            }
        };
    }
}
