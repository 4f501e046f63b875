//! `KitWorld2D.from_data_async`: a load in a slice of each frame.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use ferrokit_save::{Error, ErrorKind, Result, Value};
use godot::prelude::*;

use super::directory::Outside;
use super::mistakes::Mistakes;
use super::pace::{self, Pace, next_slice};
use super::report::{name_entity, summarize};
use super::staged::Staged;
use super::{given, load, read};
use crate::runtime::Misuse;
use crate::runtime::frame::poll_each_frame;
use crate::save::KitSaveTask;
use crate::save::shared::loaded;
use crate::world::KitWorld2D;
use crate::world::hosting::Host;

/// A message about what was left out, and a line for each part.
type Summary = (String, Vec<String>);

/// Counts the loads of a world. Only the last one may go on.
#[derive(Default)]
struct Loads(Cell<u64>);

/// Ends a load that is under way in a world, for one that was asked for later.
pub(super) fn supersede(host: &Host) -> u64 {
    let Loads(count) = &*host.extension::<Loads>();
    count.update(|it| it + 1);
    count.get()
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// Like [method from_data], but builds the entities aside, for about `budget_msec` in each frame,
    /// and then swaps them in at once. Until then the world plays on, and `data` must stay as it is.
    ///
    /// It fails if the world is freed first, or if another load of it is started.
    #[func(gd_self)]
    fn from_data_async(
        this: Gd<Self>,
        data: Variant,
        #[opt(default = 2.0)] budget_msec: f64,
    ) -> Option<Gd<KitSaveTask>> {
        Self::call(this, "from_data_async", |host| {
            let budget = Duration::try_from_secs_f64(budget_msec / 1000.0).map_err(|_| {
                Misuse::new(
                    format_args!("budget_msec cannot be {budget_msec}"),
                    "Use 0 or more",
                )
            })?;
            let (host, pace) = (Host::find(host.id)?, Rc::<Pace>::default());
            let mut load = Gradual {
                number: supersede(&host),
                work: Some(Box::pin(run(host.clone(), data, pace.clone(), budget))),
                host,
                pace,
                budget,
            };
            Ok(KitSaveTask::of(move || {
                load.advance().map(|it| loaded(&"data".into(), it))
            }))
        })
    }
}

type Work = Pin<Box<dyn Future<Output = std::result::Result<Result<Summary>, Misuse>>>>;

struct Gradual {
    host: Rc<Host>,
    number: u64,
    work: Option<Work>,
    pace: Rc<Pace>,
    budget: Duration,
}

impl Gradual {
    fn advance(&mut self) -> Option<Result<Summary>> {
        let (host, work) = (&self.host, self.work.as_mut()?);
        let stopped = |cause: &dyn std::fmt::Display| Err(Error::new(ErrorKind::Cancelled, cause));
        let outcome = if Host::find(host.id).is_err() {
            stopped(&"the world was freed")
        } else if host.extension::<Loads>().0.get() != self.number {
            stopped(&"a later load has taken its place")
        } else {
            // A callback may be running a frame of its own.
            host.require_idle().ok()?;
            self.pace.begin_slice(self.budget);
            match host.callback(|| pace::advance(work.as_mut())) {
                Poll::Pending => return None,
                Poll::Ready(Ok(outcome)) => outcome,
                Poll::Ready(Err(misuse)) => {
                    misuse.report("KitWorld2D.from_data_async");
                    Err(read::refusal(misuse))
                }
            }
        };
        self.work = None;
        Some(outcome)
    }
}

async fn run(
    host: Rc<Host>,
    data: Variant,
    pace: Rc<Pace>,
    budget: Duration,
) -> std::result::Result<Result<Summary>, Misuse> {
    let mistakes = Mistakes::left_out();
    let (scene, live) = match given::convert(&data, &pace).await {
        Ok(converted) => converted,
        Err(error) => return Ok(Err(error)),
    };
    let failed = |error| Ok(Err(name_entity(error, &scene)));
    let (mut plan, mut variables) =
        match read::read(&scene, live, Outside::Mirrors, &mistakes, &pace).await {
            Ok(read) => read,
            Err(error) => return failed(error),
        };
    // The copy of the world comes as late as it can, so that little has changed by the swap.
    let early = Mistakes::left_out();
    let has_variables = variables.set_before_spawning(&early, &pace).await;
    let staged = match Staged::build(&host, &mut plan, &mistakes, &pace)
        .await?
        .and_then(|it| has_variables.map(|()| it))
    {
        Ok(staged) => staged,
        Err(error) => return failed(error),
    };
    early
        .into_list()
        .into_iter()
        .for_each(|it| mistakes.note(it));

    next_slice().await;
    load::replace(&host, &mut plan, &mut variables, &mistakes, Some(&staged))?;
    let summary = summarize(mistakes.into_list(), &scene);
    let parts = (variables
        .dismantle()
        .chain(plan.entities.into_iter().map(drop)))
    .chain(std::iter::once(staged).map(drop))
    .chain(dismantle(scene));
    free_gradually(parts, budget);
    Ok(Ok(summary))
}

fn dismantle(scene: Value) -> impl Iterator<Item = ()> {
    let parts = match scene {
        Value::Dictionary(parts) => parts,
        _ => Vec::new(),
    };
    parts
        .into_iter()
        .flat_map(|(_, part)| -> Box<dyn Iterator<Item = ()>> {
            match part {
                Value::Array(items) => Box::new(items.into_iter().map(drop)),
                Value::Dictionary(entries) => Box::new(entries.into_iter().map(drop)),
                _ => Box::new(std::iter::empty()),
            }
        })
}

/// Freeing all that a load has used takes longer than the swap.
fn free_gradually(mut parts: impl Iterator<Item = ()> + 'static, budget: Duration) {
    let pace = Pace::default();
    poll_each_frame(move || {
        pace.begin_slice(budget);
        match parts.any(|()| pace.is_over()) {
            true => Poll::Pending,
            false => Poll::Ready(()),
        }
    });
}
