//! Describes running coroutines for the debugger.

use ferrokit_schedule::{Phase, Unit, seconds};
use godot::prelude::*;

use super::routine::{Routine, schedule};
use super::wait::Wait;

pub(super) fn describe(routine: &Routine) -> VarDictionary {
    let (paused, active) = schedule(|schedule| {
        (
            schedule.is_paused(routine.id),
            schedule.is_active(routine.id),
        )
    });
    let parent = routine.parent.and_then(Routine::find);
    let mut row = VarDictionary::new();
    row.set("id", routine.handle.instance_id().to_i64());
    row.set(
        "parent",
        parent.map_or(0, |parent| parent.handle.instance_id().to_i64()),
    );
    row.set(
        "owner",
        &Gd::<Node>::try_from_instance_id(routine.home.owner)
            .ok()
            .to_variant(),
    );
    row.set("function", &function(&routine.name.borrow()));
    row.set(
        "tag",
        &routine
            .tag
            .borrow()
            .clone()
            .unwrap_or_default()
            .to_variant(),
    );
    row.set("mode", routine.home.phase as i64);
    row.set("waits_for", &waits_for(routine).to_variant());
    row.set("paused", paused);
    row.set("active", active);
    row
}

fn function(name: &Variant) -> Variant {
    let callable = name.try_to::<Callable>().ok();
    match callable.and_then(|callable| callable.method_name()) {
        Some(method) => GString::from(&method).to_variant(),
        None => name.stringify().to_variant(),
    }
}

fn waits_for(routine: &Routine) -> String {
    if routine.driver.borrow().is_none() {
        return "nothing".into();
    }
    match &*routine.wait.borrow() {
        Wait::None | Wait::Ready(_) => "its turn".into(),
        Wait::Until(..) => "a condition".into(),
        Wait::Signal(link) | Wait::PlainSignal(link) => format!("signal {}", link.signal().name()),
        Wait::Children(children) => counted(children.left() as u64, "child", "children"),
        Wait::Tween { .. } => "a tween".into(),
        Wait::Background | Wait::Work(_) => "background work".into(),
        Wait::PlainFuture => "a future".into(),
        Wait::Alarm => match schedule(|schedule| schedule.alarm(routine.id)) {
            None => "its turn".into(),
            Some((clock, left)) => match (clock.unit, clock.phase) {
                (Unit::Frames, Phase::Idle) => counted(left, "frame", "frames"),
                (Unit::Frames, Phase::Physics) => counted(left, "physics frame", "physics frames"),
                (Unit::Scaled, _) => format!("{:.2} s", seconds(left)),
                (Unit::Real, _) => format!("{:.2} real s", seconds(left)),
            },
        },
    }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
