//! Coroutines written in Rust. Each method gives its coroutine, which scripts can stop or await.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use ferrokit::coroutine::{self, Child, KitCoroutine, KitCoroutineLauncher, Phase, Waits};
use ferrokit::runtime::background;
use godot::prelude::*;

/// A lighthouse whose duties take time.
#[derive(GodotClass)]
#[class(base = Node2D, init)]
pub struct Lighthouse {
    /// How often the lamp has flashed.
    #[var]
    flashes: i64,
    base: Base<Node2D>,
}

#[godot_api]
impl Lighthouse {
    /// Emit it to tell the keeper of a ship.
    #[signal]
    fn ship_sighted(ship: GString);

    /// Flashes now and after each `interval`, until it is cancelled. Its result is `flashes`.
    #[func]
    fn flash(&mut self, interval: f64) -> Option<Gd<KitCoroutine>> {
        let mut this = self.to_gd();
        // The future binds the lighthouse before `start` returns, which this guard allows.
        let owner = self.base_mut();
        coroutine::start(&owner, async move |co| {
            loop {
                this.bind_mut().flashes += 1;
                if !co.seconds(interval).await {
                    return this.bind().flashes;
                }
            }
        })
    }

    /// Turns the lamp by a tenth of a radian in each of `ticks` physics ticks.
    #[func(gd_self)]
    fn turn(
        this: Gd<Self>,
        launcher: Gd<KitCoroutineLauncher>,
        ticks: u32,
    ) -> Option<Gd<KitCoroutine>> {
        let mut lamp = this.clone();
        coroutine::start_on(&launcher, &this, Phase::Physics, async move |co| {
            for _ in 0..ticks {
                if !co.next_frame().await {
                    break;
                }
                lamp.rotate(0.1);
            }
        })
    }

    /// Waits until the lighthouse is visible, then for a ship. Its result is the ship's name.
    #[func(gd_self)]
    fn keep_watch(this: Gd<Self>, patience: f64) -> Option<Gd<KitCoroutine>> {
        let lamp = this.clone();
        let sighted = Signal::from_object_signal(&this, "ship_sighted");
        coroutine::start(&this, async move |co| {
            let ship = co.run(async move |co| {
                co.until(move || lamp.is_visible(), None)
                    .await
                    .then_some(())?;
                co.wait_signal(sighted, Some(patience)).await
            });
            ship.await
                .flatten()
                .unwrap_or_else(|| "nobody".to_variant())
        })
    }

    /// Sends out boats that each take some seconds. Its result is the time of the first to come
    /// back, or if `wait_for_all`, those of all.
    #[func(gd_self)]
    fn send_boats(
        this: Gd<Self>,
        trips: PackedFloat64Array,
        wait_for_all: bool,
    ) -> Option<Gd<KitCoroutine>> {
        coroutine::start(&this, async move |co| {
            let boats = trips.as_slice().iter().map(|&seconds| {
                Child::new(async move |co| {
                    co.seconds(seconds).await;
                    seconds
                })
            });
            if wait_for_all {
                co.all(boats).await.unwrap_or_default().to_variant()
            } else {
                co.any(boats).await.unwrap_or_default()
            }
        })
    }

    /// Works out the tide on another thread, and moves there. Its result is the level, or -1 if
    /// it was cancelled. A `period` of 0 makes the work panic, which also gives -1.
    #[func(gd_self)]
    fn follow_tide(this: Gd<Self>, period: i64) -> Option<Gd<KitCoroutine>> {
        let mut lighthouse = this.clone();
        coroutine::start(&this, async move |co| {
            let Some(level) = co.background(tide_level(period)).await else {
                return -1;
            };
            lighthouse.set_position(Vector2::new(0.0, level as f32));
            level
        })
    }

    /// Like `follow_tide` without the move, but gives up after `patience` seconds of game time.
    /// Here a `period` of 0 makes the future itself panic, which stops its coroutine.
    #[func(gd_self)]
    fn ask_tide(this: Gd<Self>, period: i64, patience: f64) -> Option<Gd<KitCoroutine>> {
        coroutine::start(&this, async move |co| {
            let job = background::handle().spawn(tide_level(period));
            let answer = within(&co, patience, job).await;
            answer.map_or(-1, |level| level.expect("the tide should have a period"))
        })
    }
}

/// Stands for slow work, such as a web request: it takes `period` milliseconds.
async fn tide_level(period: i64) -> i64 {
    tokio::time::sleep(std::time::Duration::from_millis(period.unsigned_abs())).await;
    1000 / period
}

/// Races any future against a wait.
async fn within<T>(co: &Waits, seconds: f64, future: impl Future<Output = T>) -> Option<T> {
    let (mut future, mut timeout) = (pin!(future), pin!(co.seconds(seconds)));
    poll_fn(|context| match future.as_mut().poll(context) {
        Poll::Ready(value) => Poll::Ready(Some(value)),
        Poll::Pending => timeout.as_mut().poll(context).map(|_| None),
    })
    .await
}
