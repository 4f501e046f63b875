//! Native scripts.

use std::cell::RefCell;

use ferrokit_world::declare::register_script;
use ferrokit_world::{
    Contact, Context, Entity, Error, Input, NativeScript, Result, Script, Transform, Value, Vec2,
    World, component,
};

use crate::support::*;

type Hook = Box<dyn FnMut(&str, &mut Context) -> Result<()>>;

thread_local! {
    static CALLS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
}

component! {
    /// Writes down its callbacks, and runs the test's hook in each.
    #[class("Probe")]
    pub struct Probe: Script {
        /// Starts each of its entries.
        label: String = String::new(),
        /// How often it was updated. It soon breaks this rule.
        #[field(range(0.0, 1.0))]
        updates: i64 = 0,
    }
}

impl Probe {
    fn note(&self, callback: &str, context: &mut Context) -> Result<()> {
        let call = format!("{} {callback}", self.label);
        CALLS.with_borrow_mut(|calls| calls.push(call.clone()));
        HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook(&call, context)))
    }
}

impl NativeScript for Probe {
    fn on_create(&mut self, context: &mut Context) -> Result<()> {
        self.note("create", context)
    }

    fn on_update(&mut self, context: &mut Context, _: f32) -> Result<()> {
        self.updates += 1;
        self.note("update", context)
    }

    fn on_destroy(&mut self, context: &mut Context) -> Result<()> {
        self.note("destroy", context)
    }

    fn on_collision_started(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        assert_eq!(contact.collider.entity, context.entity);
        self.note("started", context)
    }

    fn on_collision_ended(&mut self, context: &mut Context, _: &Contact) -> Result<()> {
        self.note("ended", context)
    }
}

fn probe(label: &str) -> Probe {
    register_script::<Probe>();
    with(Probe::default(), |it| it.label = label.to_owned())
}

fn spawn(world: &mut World, label: &str) -> Entity {
    world.spawn(&parts![probe(label)], Vec2::ZERO).unwrap()
}

/// Runs `act` in each callback that is written down as `call`.
fn on(call: &'static str, mut act: impl FnMut(&mut Context) -> Result<()> + 'static) {
    HOOK.set(Some(Box::new(move |now, context| {
        if now == call { act(context) } else { Ok(()) }
    })));
}

/// The callbacks since this was last asked, and those of some more steps.
fn calls(world: &mut World, steps: usize) -> String {
    run(world, steps);
    CALLS.take().join(", ")
}

#[test]
fn script_is_created_on_its_first_update_and_destroyed_once() {
    let mut world = World::new();
    let (a, b, unborn) = (
        spawn(&mut world, "a"),
        spawn(&mut world, "b"),
        spawn(&mut world, "c"),
    );
    world.despawn(unborn).unwrap();
    assert_eq!(calls(&mut world, 0), "");
    assert_eq!(
        calls(&mut world, 2),
        "a create, a update, b create, b update, a update, b update"
    );
    world.remove(find::<Probe>(&world, b)).unwrap();
    world.despawn(b).unwrap();
    world.despawn(a).unwrap();
    assert_eq!(calls(&mut world, 1), "b destroy, a destroy");
}

#[test]
fn discarded_entity_gets_no_on_destroy() {
    let mut world = World::new();
    let [a, _] = ["a", "b"].map(|label| spawn(&mut world, label));
    calls(&mut world, 1);
    world.discard(a).unwrap();
    assert_eq!(calls(&mut world, 1), "b update");
}

#[test]
fn copy_of_a_running_script_is_created_anew() {
    let mut world = World::new();
    let original = spawn(&mut world, "a");
    calls(&mut world, 1);
    let copy = with(world.get::<Probe>(original).unwrap(), |it| {
        it.label = "b".to_owned()
    });
    world.spawn(&parts![copy], Vec2::ZERO).unwrap();
    assert_eq!(calls(&mut world, 1), "a update, b create, b update");
}

#[test]
fn scripts_impulse_shows_in_the_same_step_and_components_outlive_on_destroy() {
    let mut world = space();
    let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    world.add(ball, &probe("a").into()).unwrap();
    on("a update", |it| {
        it.world.apply_central_impulse(it.entity, at(60.0, 0.0))
    });
    run(&mut world, 1);
    assert_near(position(&world, ball).x, 1.0, 1e-4);
    on("a destroy", |it| {
        it.world.apply_central_impulse(it.entity, Vec2::X)
    });
    world.despawn(ball).unwrap();
    assert_eq!(world.take_script_failures(), []);
}

#[test]
fn panic_or_error_disables_that_one_script() {
    let mut world = World::new();
    let [a, _] = ["a", "b"].map(|label| spawn(&mut world, label));
    on("a update", |_| panic!("on purpose"));
    assert_eq!(
        calls(&mut world, 2),
        "a create, a update, b create, b update, b update"
    );
    on("a update", |it| {
        it.edit_transform(|it| it.position.x = f32::NAN)
    });
    write::<Script>(&mut world, a, "enabled", Value::Bool(true)).unwrap();
    assert_eq!(calls(&mut world, 2), "a update, b update, b update");

    let failures = world.take_script_failures();
    assert_eq!(
        (failures.len(), failures[0].class, failures[0].callback),
        (2, "Probe", "on_update")
    );
    assert_eq!(failures[0].message, "it panicked: on purpose");
    assert!(failures[1].message.starts_with("`position` must be"));
    assert_eq!(world.get::<Probe>(a).unwrap().updates, 2);
}

#[test]
fn spawning_and_despawning_from_inside_skips_nobody() {
    let mut world = World::new();
    let [a, _, _] = ["a", "b", "c"].map(|label| spawn(&mut world, label));
    calls(&mut world, 1);
    on("b update", move |it| {
        it.despawn();
        it.despawn();
        spawn(it.world, "d");
        it.world
            .add(it.entity, &ferrokit_world::Sprite::default().into())?;
        it.world.despawn(a)
    });
    assert_eq!(
        calls(&mut world, 1),
        "a update, b update, c update, b destroy, a destroy"
    );
    assert_eq!(calls(&mut world, 1), "c update, d create, d update");
}

#[test]
fn scripts_keep_their_fields_when_one_of_them_moves_the_storage() {
    let mut world = World::new();
    let entities = ["a", "b", "c"].map(|label| spawn(&mut world, label));
    calls(&mut world, 1);
    // The new ones outgrow the column, and the sprite moves "b" to another one.
    on("b update", |it| {
        let many = [Vec2::ZERO; 1000];
        it.world
            .spawn_batch(&mut parts![probe("d")], &many, |_| {})?;
        let sprite = ferrokit_world::Sprite::default().into();
        it.world.add(it.entity, &sprite).map(drop)
    });
    assert_eq!(calls(&mut world, 1), "a update, b update, c update");
    let fields = entities.map(|it| world.get::<Probe>(it).map(|it| (it.label, it.updates)));
    assert_eq!(
        fields,
        ["a", "b", "c"].map(|label| Ok((label.to_owned(), 2)))
    );
}

#[test]
fn moving_a_dead_entity_through_the_context_is_refused() {
    let mut world = World::new();
    let dead = spawn(&mut world, "a");
    world.despawn(dead).unwrap();
    let heir = spawn(&mut world, "b");
    on("b update", move |it| {
        it.entity = dead;
        it.edit_transform(|it| it.position.x += 1.0)
    });
    calls(&mut world, 1);
    assert_eq!(world.transform(heir).unwrap().position, Vec2::ZERO);
    let failures = world.take_script_failures();
    assert_eq!(failures[0].message, Error::DeadEntity.to_string());
}

#[test]
fn stepping_and_restoring_from_inside_are_refused() {
    let mut world = World::new();
    let snapshot = world.snapshot().unwrap();
    spawn(&mut world, "a");
    on("a update", move |it| {
        assert_eq!(it.world.step(DELTA), Err(Error::Stepping));
        assert_eq!(it.world.restore(&snapshot), Err(Error::Stepping));
        assert!(it.world.snapshot().is_err());
        Ok(())
    });
    assert_eq!(calls(&mut world, 1), "a create, a update");
    assert_eq!(world.take_script_failures(), []);
}

#[test]
fn both_sides_hear_of_a_contact_without_a_listener() {
    let mut world = World::new();
    for label in ["a", "b"] {
        let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
        world.add(ball, &probe(label).into()).unwrap();
    }
    on("b started", |it| {
        assert_eq!(it.world.next_parting(it.entity.transform()), None);
        it.world.despawn(it.entity)
    });
    assert!(calls(&mut world, 1).ends_with("b started, a started, b ended, a ended, b destroy"));
    assert_eq!(world.take_script_failures(), []);
}

#[test]
fn restore_runs_no_callback_and_remembers_who_was_created() {
    let mut world = World::new();
    let a = spawn(&mut world, "a");
    calls(&mut world, 1);
    spawn(&mut world, "b");
    let snapshot = world.snapshot().unwrap();
    world.despawn(a).unwrap();
    calls(&mut world, 1);
    world.restore(&snapshot).unwrap();
    assert_eq!(calls(&mut world, 1), "a update, b create, b update");
}

#[test]
fn field_that_its_script_carried_past_its_rules_blocks_nothing() {
    let mut world = World::new();
    let a = spawn(&mut world, "a");
    run(&mut world, 5);
    world.edit(a, |it: &mut Probe| it.label.push('!')).unwrap();
    assert_refused(world.edit(a, |it: &mut Probe| it.updates = 6), "updates");
    let mut copy = World::new();
    copy.restore(&through_bytes(&world.snapshot().unwrap()))
        .unwrap();
    assert_eq!(copy.get::<Probe>(a).unwrap().updates, 5);
}

#[test]
fn script_reads_the_hosts_input() {
    struct HoldsRight;

    impl Input for HoldsRight {
        fn action_strength(&self, action: &str) -> f32 {
            f32::from(action == "right")
        }

        fn is_action_just_pressed(&self, _: &str) -> bool {
            false
        }

        fn is_key_pressed(&self, _: char) -> bool {
            false
        }

        fn mouse_position(&self) -> Vec2 {
            Vec2::ZERO
        }
    }

    let mut world = World::new();
    let a = spawn(&mut world, "a");
    on("a update", |it| {
        let way = it.input().action_strength("right");
        it.edit(|it: &mut Transform| it.position.x += way)
    });
    run(&mut world, 2);
    world.set_input(HoldsRight);
    run(&mut world, 3);
    assert_eq!(position(&world, a).x, 3.0);
}
