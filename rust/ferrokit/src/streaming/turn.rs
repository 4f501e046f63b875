//! A streamer's work in each frame.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::task::Poll;

use ferrokit_schedule::chunks::{Cell, Chore, Stage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chunk::Chunk;
use super::entry::take_notices;
use super::group::Survey;
use super::member::Life;
use super::patrol::Patrol;
use super::sleep::{rescue, thaw};
use super::stream::{Stream, Unit};
use super::wake::{Scenes, wake};
use super::{discard, live};
use crate::loading::gradual::{Budget, Reading};
use crate::runtime::frame;
use crate::runtime::streamed;

struct Runner {
    chunks: BTreeMap<Cell, Chunk>,
    /// Cells that have the same scene share its reading.
    readings: FxHashMap<String, Weak<Reading>>,
    patrol: Patrol,
    /// Whether anything has been due since `settled` was last emitted.
    has_worked: bool,
}

/// Runs until the streamer is freed, and stands still while that is out of the tree.
pub(super) fn start(stream: Rc<Stream>) {
    let mut runner = Runner {
        chunks: BTreeMap::new(),
        readings: FxHashMap::default(),
        patrol: Patrol::default(),
        has_worked: false,
    };
    frame::poll_each_frame(move || {
        let Some(node) = stream.node() else {
            thaw_all(&stream);
            return Poll::Ready(());
        };
        if node.is_inside_tree() {
            runner.take_turn(&stream);
        }
        Poll::Pending
    });
}

fn thaw_all(stream: &Stream) {
    let frozen = Vec::from_iter(stream.frozen.borrow().keys().copied());
    frozen.into_iter().for_each(|it| thaw(stream, it));
}

impl Runner {
    fn take_turn(&mut self, stream: &Stream) {
        self.has_worked |= stream.is_awaited.take() | !stream.is_settled();
        self.reset_if_asked(stream);
        if stream.must_retry.take() {
            self.forget(stream, |it| stream.stage(it) == Some(Stage::Failed));
        }
        let (mut budget, survey) = (Budget::open(), Survey::of(stream));
        let msec = stream.settings.borrow().budget_msec;
        take_notices(&survey);
        run_errands(&survey);
        if stream.plan.borrow().centre().is_none() {
            return;
        }
        self.collect_reads(stream);
        if !stream.is_interrupted() {
            self.patrol.walk(&survey, &mut budget, msec);
        }
        while !stream.is_interrupted() && self.do_chore(&survey, &mut budget, msec) {}
        drop(budget);
        stream.has_strays.set(self.patrol.has_work(&survey));
        if self.has_worked && stream.is_settled() {
            self.has_worked = false;
            stream.emit("settled", &[]);
        }
    }

    fn collect_reads(&mut self, stream: &Stream) {
        for (cell, chunk) in &mut self.chunks {
            if stream.stage(*cell) == Some(Stage::Reading)
                && let Poll::Ready(outcome) = chunk.poll_read()
            {
                match outcome {
                    Ok(()) => stream.plan.borrow_mut().report(*cell, Stage::Entering),
                    Err(failure) => chunk.fail(stream, &failure),
                }
            }
        }
    }

    /// Gives whether there is time for another.
    fn do_chore(&mut self, survey: &Survey, budget: &mut Budget, msec: f64) -> bool {
        let stream = survey.stream;
        let chore = stream.plan.borrow_mut().due();
        let cell = match chore {
            None => return false,
            Some(Chore::Read(cell)) => {
                let chunk = Chunk::new(stream, cell, |file| self.read(file));
                self.chunks.insert(cell, chunk);
                return true;
            }
            Some(Chore::Enter(cell) | Chore::Leave(cell)) => cell,
        };
        let Some(chunk) = self.chunks.get_mut(&cell) else {
            return false;
        };
        loop {
            let is_done = match chore {
                Some(Chore::Leave(_)) => chunk.step_out(survey),
                _ => {
                    chunk.step_in(survey);
                    stream.stage(cell) != Some(Stage::Entering)
                }
            };
            let has_room = budget.has_room(msec);
            if is_done && chore == Some(Chore::Leave(cell)) {
                self.forget(stream, |it| it == cell);
                return has_room;
            }
            let must_go_on = chunk.is_half_awake() && stream.node().is_some();
            if is_done || (!must_go_on && (!has_room || stream.is_interrupted())) {
                return has_room;
            }
        }
    }

    fn read(&mut self, file: &str) -> Rc<Reading> {
        self.readings.retain(|_, it| it.strong_count() > 0);
        (self.readings.get(file).and_then(Weak::upgrade)).unwrap_or_else(|| {
            let reading = Rc::new(Reading::start(file));
            self.readings
                .insert(file.to_owned(), Rc::downgrade(&reading));
            reading
        })
    }

    fn forget(&mut self, stream: &Stream, is_done: impl Fn(Cell) -> bool) {
        for (cell, _) in self.chunks.extract_if(.., |cell, _| is_done(*cell)) {
            stream.plan.borrow_mut().forget(cell);
        }
    }

    /// Frees all that is in the game, and starts again from the data of `from_data`.
    fn reset_if_asked(&mut self, stream: &Stream) {
        let Some(mark) = stream.reset.borrow().as_ref().map(|it| it.mark) else {
            return;
        };
        self.chunks
            .values_mut()
            .for_each(|it| it.announce_end(stream));
        self.forget(stream, |_| true);
        let survey = Survey::of(stream);
        let members = stream.members.take().matching(|_| true);
        survey.quietly(|| {
            let apart = members.iter().filter(|it| !it.goes_with_chunk());
            for node in apart.filter_map(|it| live(it.id)) {
                if streamed::streamer_of(&node) == Some(stream.id) {
                    discard(&node);
                }
            }
            let roots = stream.roots.take().into_values();
            roots.filter_map(live).for_each(|it| discard(&it));
        });
        if let Some(habitat) = &survey.habitat {
            // The world's own data holds copies of the streamed entities, and may have come later.
            let newer = FxHashSet::from_iter(habitat.spawned_since(habitat.or_last_load(mark)));
            let mut old = survey.free_entities(|_| true);
            old.retain(|it| !newer.contains(it));
            habitat.despawn(&old);
        }
        thaw_all(stream);
        stream.closed.take();
        stream.sleepless.take();
        stream.errands.take();
        self.patrol = Patrol::default();
        if let Some(reset) = stream.reset.take() {
            stream.store.replace(reset.store);
        }
    }
}

/// Sees to the members that have appeared in a closed chunk, or whose sleepers were waiting for them.
fn run_errands(survey: &Survey) {
    for member in survey
        .stream
        .errands
        .take()
        .into_iter()
        .filter_map(|it| survey.member(it))
    {
        let store = &survey.stream.store;
        let cell = (member.under.get())
            .or_else(|| store.borrow().waiting_in(member.key()))
            .filter(|_| member.life.get() == Life::Waking);
        match cell.and_then(|cell| Some((cell, store.borrow().find(cell, member.key())?))) {
            Some((cell, number)) => drop(wake(survey, cell, number, &Scenes::default())),
            None => {
                (survey.group_of(Unit::Node(member.id)).iter()).for_each(|it| rescue(survey, it))
            }
        }
    }
}
