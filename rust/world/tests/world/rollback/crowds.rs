//! A world that once held a crowd: its snapshots shrink, and those that are left go on as they were.

use ferrokit_world::{Entity, Phase, PinJoint, Vec2, World};

use crate::support::*;

/// Spawns bodies far from everything else.
fn crowd(world: &mut World) -> Vec<Entity> {
    let places: Vec<_> = (0..1500).map(|it| at(it as f32 * 30.0, -1e5)).collect();
    let mut parts = parts![kinematic(Vec2::ZERO), circle(5.0)];
    world.spawn_batch(&mut parts, &places, |_| {}).unwrap()
}

fn despawn(world: &mut World, crowd: Vec<Entity>) {
    crowd.into_iter().for_each(|it| world.despawn(it).unwrap());
}

#[test]
fn snapshot_costs_the_survivors_alone() {
    let size = |had_crowd: bool| {
        let mut world = earth();
        let gone = if had_crowd {
            crowd(&mut world)
        } else {
            Vec::new()
        };
        floor(&mut world);
        for index in 0..20 {
            ball(&mut world, at(index as f32 * 30.0, -10.0), Vec2::ZERO);
        }
        run(&mut world, 2);
        despawn(&mut world, gone);
        run(&mut world, 2);
        world.snapshot().unwrap().to_bytes(&mut Ids).unwrap().len()
    };
    assert!(
        size(true) < size(false) * 5 / 4,
        "{} bytes against {}",
        size(true),
        size(false)
    );
}

#[test]
fn survivors_move_and_touch_as_in_a_world_that_kept_its_crowd() {
    let play = |loses_crowd: bool| {
        let mut world = earth();
        let others = crowd(&mut world);
        floor(&mut world);
        let [resting, lifted, pushed] =
            [0.0, 100.0, 200.0].map(|x| ball(&mut world, at(x, -10.0), Vec2::ZERO));
        let shelf = world
            .spawn(&parts![rectangle(50.0, 10.0)], at(-300.0, -200.0))
            .unwrap();
        let dropped = ball(&mut world, at(-300.0, -215.0), Vec2::ZERO);
        let pin = with(PinJoint::default(), |it| it.anchor = at(-100.0, 0.0));
        let swinging = world
            .spawn(
                &parts![dynamic(Vec2::ZERO), circle(5.0), pin],
                at(900.0, -500.0),
            )
            .unwrap();
        run(&mut world, 200);
        assert!(body(&world, dropped).sleeping);

        if loses_crowd {
            despawn(&mut world, others);
        }
        world.despawn(shelf).unwrap();
        world.teleport(lifted, at(100.0, -900.0)).unwrap();
        world.apply_central_force(pushed, at(6000.0, 0.0)).unwrap();
        let snapshot = through_bytes(&world.snapshot().unwrap());
        let mut outcomes = [(); 2].map(|()| {
            world.restore(&snapshot).unwrap();
            let events = run(&mut world, 20);
            let events: Vec<_> = events
                .iter()
                .map(|it| (it.phase, it.contact.collider.entity == lifted))
                .collect();
            (
                events,
                [resting, lifted, pushed, dropped, swinging].map(|it| position(&world, it)),
            )
        });
        assert_eq!(outcomes[0], outcomes[1]);
        std::mem::take(&mut outcomes[0])
    };
    let ((events, places), (kept_events, kept_places)) = (play(true), play(false));
    assert_eq!(
        (&events[..], &events),
        (&[(Phase::Ended, true)][..], &kept_events)
    );
    for (place, kept) in places.into_iter().zip(kept_places) {
        assert_near_point(place, kept, 0.5);
    }
}
