//! Timers, components that last for a while, and the speed of a world.

use std::cell::RefCell;

use ferrokit_world::declare::register_script;
use ferrokit_world::{
    Context, Entity, Motion, NativeScript, Result, Script, Speed, TimerId, Transform, TypeKey,
    Vec2, World, component,
};

use crate::support::*;

thread_local! {
    static RUNG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

component! {
    /// Writes down its timers, some of which do more.
    #[class("Bell")]
    pub struct Bell: Script {
        /// Whether `on_create` starts a timer and spawns a clapper.
        sets_up: bool = false,
        /// What it has spawned.
        clapper: Option<Entity> = None,
    }
}

impl NativeScript for Bell {
    fn on_create(&mut self, context: &mut Context) -> Result<()> {
        if self.sets_up {
            context.every(0.5, "own")?;
            self.clapper = Some(context.world.spawn(&[], Vec2::ZERO)?);
        }
        Ok(())
    }

    fn on_timer(&mut self, context: &mut Context, name: &str) -> Result<()> {
        RUNG.with_borrow_mut(|rung| rung.push(name.to_owned()));
        match name {
            "again" => drop(context.after(0.0, name)?),
            "die" => context.despawn(),
            _ => {}
        }
        Ok(())
    }
}

fn bell(world: &mut World) -> ferrokit_world::ComponentRef {
    register_script::<Bell>();
    let entity = world.spawn(&parts![Bell::default()], Vec2::ZERO).unwrap();
    find::<Bell>(world, entity)
}

fn rung_in(world: &mut World, steps: usize) -> Vec<String> {
    run(world, steps);
    RUNG.take()
}

#[test]
fn whole_number_of_steps_is_exact_at_any_rate() {
    for rate in [7, 30, 50, 60, 90, 120, 144, 240] {
        let mut world = World::new();
        let script = bell(&mut world);
        for steps in [1, 3, rate, 5 * rate + 1] {
            let seconds = f64::from(steps) / f64::from(rate);
            world.after(script, seconds, "exact").unwrap();
            let rings = |_: &i32| {
                world.step(1.0 / rate as f32).unwrap();
                !RUNG.take().is_empty()
            };
            assert_eq!((1..2000).find(rings), Some(steps), "at {rate} a second");
        }
    }
}

#[test]
fn timer_that_a_timer_starts_waits_for_the_next_step() {
    let mut world = World::new();
    let script = bell(&mut world);
    world.after(script, 0.0, "again").unwrap();
    world.every(script, 0.001, "short").unwrap();
    assert_eq!(rung_in(&mut world, 3).len(), 6);
}

#[test]
fn timers_end_with_a_script_that_despawns_in_the_same_step() {
    let mut world = World::new();
    let script = bell(&mut world);
    world.after(script, 0.0, "die").unwrap();
    world.after(script, 0.0, "late").unwrap();
    assert_eq!(rung_in(&mut world, 1), ["die"]);
    let heir = bell(&mut world);
    assert_eq!(world.timers(heir.entity).count(), 0);
}

#[test]
fn bad_times_and_targets_are_refused() {
    let mut world = World::new();
    let script = bell(&mut world);
    let before = world.checksum();
    for seconds in [-1.0, f64::NAN, f64::INFINITY, 1e10] {
        assert_refused(world.after(script, seconds, "a"), "seconds");
        let motion = Motion::default().into();
        assert_refused(world.add_for(script.entity, &motion, seconds), "seconds");
    }
    assert_refused(world.every(script, 0.0, "a"), "seconds");
    assert_refused(world.after(script.entity.transform(), 1.0, "a"), "script");
    let transform = Transform::default().into();
    assert!(world.add_for(script.entity, &transform, 1.0).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn component_lasts_its_time_from_the_last_renewal() {
    let mut world = World::new();
    let entity = world.spawn(&[], Vec2::ZERO).unwrap();
    let motion = with(Motion::default(), |it| it.velocity = at(60.0, 0.0)).into();
    let first = world.add_for(entity, &motion, 0.5).unwrap();
    run(&mut world, 20);
    assert_eq!(world.add_for(entity, &motion, 0.5), Ok(first));
    run(&mut world, 29);
    assert!(world.has(entity, TypeKey::of::<Motion>()));
    run(&mut world, 1);
    assert!(!world.has(entity, TypeKey::of::<Motion>()));
    assert_near(position(&world, entity).x, 50.0, 0.001);
}

#[test]
fn checksum_follows_timers_and_not_the_age_of_the_world() {
    let [mut old, mut young] = [World::new(), World::new()];
    let scripts = [bell(&mut old), bell(&mut young)];
    run(&mut old, 100);
    run(&mut young, 1);
    old.after(scripts[0], 1.0, "a").unwrap();
    assert_ne!(old.checksum(), young.checksum());
    young.after(scripts[1], 1.0, "a").unwrap();
    assert_eq!(old.checksum(), young.checksum());
    run(&mut old, 1);
    assert_ne!(old.checksum(), young.checksum());
}

#[test]
fn rerun_of_on_create_finds_its_timer_and_gives_back_what_it_spawned() {
    let mut world = World::new();
    let clapper = bell(&mut world).entity;
    let loaded = with(Bell::default(), |it| {
        (it.sets_up, it.clapper) = (true, Some(clapper))
    });
    let entity = world.spawn(&parts![loaded], Vec2::ZERO).unwrap();
    let script = find::<Bell>(&world, entity);
    world.every(script, 0.5, "own").unwrap();
    world.begin_rerun(entity);
    world.create_script(script);
    let repeated = world.end_rerun();
    assert_eq!((repeated.surplus.len(), world.entity_count()), (1, 3));
    assert_eq!(world.get::<Bell>(entity).unwrap().clapper, Some(clapper));
    assert_eq!(rung_in(&mut world, 60), ["own", "own"]);
}

/// A timer that counts its own steps down.
#[derive(Clone)]
struct Countdown {
    entity: Entity,
    id: TimerId,
    left: usize,
    interval: Option<usize>,
}

#[test]
fn random_timers_fire_as_countdowns_do() {
    for seed in 0..20 {
        let (mut world, mut dice) = (World::new(), Dice::new(seed));
        let mut scripts = Vec::from_iter((0..6).map(|_| bell(&mut world)));
        let (mut model, mut saved) = (Vec::<Countdown>::new(), None);
        for _ in 0..600 {
            let at = dice.below(scripts.len());
            let (script, entity) = (scripts[at], scripts[at].entity);
            match dice.below(16) {
                kind @ 0..5 => {
                    let (left, name) = (1 + dice.below(40), world.last_timer_id().0 + 1);
                    let (seconds, name) = (left as f64 / 60.0, name.to_string());
                    let interval = (kind == 0).then_some(left);
                    let id = match interval {
                        Some(_) => world.every(script, seconds, name),
                        None => world.after(script, seconds, name),
                    };
                    model.push(Countdown {
                        entity,
                        id: id.unwrap(),
                        left,
                        interval,
                    });
                }
                5 | 6 => {
                    let id = TimerId(world.last_timer_id().0 - dice.below(10) as i64);
                    let gone = model.extract_if(.., |it| (it.entity, it.id) == (entity, id));
                    assert_eq!(world.cancel_timer(entity, id), gone.count() == 1);
                }
                7 => world.set_enabled(entity, dice.below(2) == 0).unwrap(),
                8 => _ = world.set_parent(entity, Some(scripts[dice.below(6)].entity)),
                9 => {
                    world.despawn(entity).unwrap();
                    model.retain(|it| world.contains(it.entity));
                    scripts.retain(|it| world.contains(it.entity));
                    scripts.resize_with(6, || bell(&mut world));
                }
                10 => saved = Some((world.snapshot().unwrap(), model.clone(), scripts.clone())),
                11 if saved.is_some() && dice.below(4) == 0 => {
                    let snapshot;
                    (snapshot, model, scripts) = saved.take().unwrap();
                    world.restore(&through_bytes(&snapshot)).unwrap();
                }
                _ => {}
            }
            let mut due = Vec::new();
            model.retain_mut(|it| {
                it.left -= usize::from(world.is_active(it.entity.slot));
                if it.left == 0 {
                    due.push(it.id.0.to_string());
                    it.left = it.interval.unwrap_or(0);
                }
                it.left > 0
            });
            let mut rung = rung_in(&mut world, 1);
            rung.sort();
            due.sort();
            assert_eq!(rung, due, "seed {seed}");
        }
    }
}

fn speed(scale: f64) -> Speed {
    with(Speed::default(), |it| it.set_scale(scale).unwrap())
}

#[test]
fn ticks_get_their_share_of_steps() {
    for (scale, steps) in [
        (0.0, 0),
        (0.1, 60),
        (1.0 / 3.0, 200),
        (1.5, 900),
        (4.0, 2400),
    ] {
        let mut speed = speed(scale);
        assert_eq!((0..600).map(|_| speed.tick()).sum::<u32>(), steps);
    }
    for scale in [-1.0, f64::NAN, 101.0] {
        assert_refused(Speed::default().set_scale(scale), "speed_scale");
    }
}

#[test]
fn picture_advances_evenly_at_any_speed() {
    for scale in [0.05, 0.25, 0.4, 0.9, 1.5, 3.0] {
        let (mut world, mut speed) = (World::new(), speed(scale));
        let motion = with(Motion::default(), |it| it.velocity = at(60.0, 0.0));
        let mover = world.spawn(&parts![motion], Vec2::ZERO).unwrap();
        for tick in 1..=100 {
            if !speed.is_between_steps() {
                world.begin_tick();
            }
            run(&mut world, speed.tick() as usize);
            let shown = world.blended_transform(mover, speed.blend_fraction(1.0));
            assert_near(shown.unwrap().position.x, tick as f32 * scale as f32, 0.01);
        }
    }
}
