//! An entity's timers.

use ferrokit_world::TimerId;

use super::cell::Cell;
use super::handle::{self, Handle};
use crate::runtime::{Misuse, require_main_thread};
use crate::world::hosting::{Blueprint, timers};

pub(super) fn start(
    this: &Handle,
    component: u64,
    method: &Cell,
    seconds: f64,
    repeats: u32,
    id: &mut u64,
) -> Result<(), Misuse> {
    let method = method.open().into_text();
    let (host, component) = (this.host()?, handle::variant(component)?);
    let timer = timers::start_timer(
        &host,
        this.to_entity(),
        &component,
        &method,
        seconds,
        repeats != 0,
    )?;
    *id = timer.0.cast_unsigned();
    Ok(())
}

pub(super) fn cancel(this: &Handle, id: u64, was_waiting: &mut u32) -> Result<(), Misuse> {
    require_main_thread()?;
    *was_waiting = match this.host() {
        Ok(host) => (host.world()?).cancel_timer(this.to_entity(), TimerId(id.cast_signed())),
        Err(_) => false,
    }
    .into();
    Ok(())
}

pub(super) fn time_left(this: &Handle, id: u64, seconds: &mut f64) -> Result<(), Misuse> {
    require_main_thread()?;
    *seconds = match this.host() {
        Ok(host) => (host.world()?).timer_time_left(this.to_entity(), TimerId(id.cast_signed())),
        Err(_) => None,
    }
    .unwrap_or_default();
    Ok(())
}

pub(super) fn add_component_for(
    this: &Handle,
    template: u64,
    seconds: f64,
    result: &mut Cell,
) -> Result<(), Misuse> {
    let host = this.host()?;
    let blueprint = Blueprint::of_one(&handle::variant(template)?)?;
    *result = Cell::object(timers::add_for(
        &host,
        this.to_entity(),
        &blueprint,
        seconds,
    )?);
    Ok(())
}
