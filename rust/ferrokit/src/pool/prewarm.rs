//! Making nodes ahead of their use, a few in each frame.

use std::rc::{Rc, Weak};
use std::task::Poll;
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;

use super::stock::Stock;
use crate::runtime::{OrReport, frame};

/// A [method KitPool.prewarm] that is under way.
///
/// ```gdscript
/// await Pools.get_pool(BULLET).prewarm(500).wait()
/// ```
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitPrewarmTask {
    outcome: Option<bool>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KitPrewarmTask {
    /// Emitted once, when the work has ended. `completed` is `false` if the pool went away or its
    /// scene could not be instantiated.
    #[signal]
    fn finished(completed: bool);

    /// Await this for the end of the work, whether it has come or not. Gives `true` if the pool has
    /// the nodes that were asked for.
    #[func]
    pub fn wait(&self) -> Variant {
        match self.outcome {
            Some(completed) => completed.to_variant(),
            None => crate::runtime::waiters::wait_for(self.to_gd()),
        }
    }

    /// Whether the work has ended.
    #[func]
    pub fn is_finished(&self) -> bool {
        self.outcome.is_some()
    }
}

/// Grows the pool to `count` nodes.
pub(super) fn start(stock: &Rc<Stock>, count: usize) -> Gd<KitPrewarmTask> {
    let task = Gd::from_init_fn(|base| KitPrewarmTask {
        outcome: None,
        base,
    });
    let (stock, mut running) = (Rc::downgrade(stock), task.clone());
    frame::poll_each_frame(move || {
        grow(&stock, |_| count).map(|completed| {
            running.bind_mut().outcome = Some(completed);
            running.emit_signal("finished", vslice![completed]);
        })
    });
    task
}

/// Grows the pool to its `initial_size`, which may still change on the way.
pub(super) fn fill(stock: &Rc<Stock>) {
    let wanted = |stock: &Stock| stock.settings.get().initial_size;
    if stock.total() >= wanted(stock) || stock.is_filling.replace(true) {
        return;
    }
    let stock = Rc::downgrade(stock);
    frame::poll_each_frame(move || {
        grow(&stock, wanted).map(|_| {
            stock
                .upgrade()
                .iter()
                .for_each(|stock| stock.is_filling.set(false))
        })
    });
}

/// Makes nodes until the pool's budget for this frame is spent, but at least one.
fn grow(stock: &Weak<Stock>, wanted: impl Fn(&Stock) -> usize) -> Poll<bool> {
    let Some(stock) = stock.upgrade() else {
        return Poll::Ready(false);
    };
    let (start, frame) = (Instant::now(), Engine::singleton().get_process_frames());
    loop {
        let settings = stock.settings.get();
        if !stock.is_open() {
            return Poll::Ready(false);
        } else if stock.total() >= wanted(&stock).min(settings.limit()) {
            return Poll::Ready(true);
        } else if stock.exhausted_frame.get() == Some(frame) {
            return Poll::Pending;
        }
        match stock.add_idle().or_report("KitPool.prewarm") {
            None => return Poll::Ready(false),
            Some(false) => return Poll::Pending,
            Some(true)
                if start.elapsed().as_secs_f64() * 1000.0 >= settings.prewarm_budget_msec =>
            {
                stock.exhausted_frame.set(Some(frame));
            }
            Some(true) => {}
        }
    }
}
