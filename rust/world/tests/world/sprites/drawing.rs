//! Which pictures are drawn, in what order, and in how many batches.

use std::f32::consts::{FRAC_PI_2, PI};

use ferrokit_world::{Barriers, MOST_LIGHTS, Motion, Rows, Transform, TypeKey, Value};

use super::*;
use crate::rollback::game::Dice;

fn y_sorted(barriers: Barriers) -> View {
    with(View::default(), |it| it.y_sort = Some(barriers))
}

fn seeing(areas: &[Rect]) -> View {
    with(View::default(), |it| it.areas = areas.to_vec())
}

#[test]
fn picture_has_size_scale_flip_rotation_and_offset() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, at(100.0, 50.0), |it| {
        (it.offset, it.scale, it.flip_v) = (at(5.0, 0.0), at(0.25, 0.5), true)
    });
    let turn = |it: &mut Transform| (it.rotation, it.scale) = (FRAC_PI_2, at(2.0, 1.0));
    world.edit(entity, turn).unwrap();
    let quad = &draw(&mut world)[0];
    assert!(centre(quad).abs_diff_eq(at(100.0, 60.0), 1e-4));
    assert!(quad.bounds.size().abs_diff_eq(at(16.0, 32.0), 1e-4));
    assert_eq!((quad.uv.min, quad.uv.max), (Vec2::Y, Vec2::X));
}

#[test]
fn frames_atlases_tints_flashes_and_eight_textures_share_a_batch() {
    let mut world = studio();
    for texture in 1..=8 {
        sprite(&mut world, texture, Vec2::ZERO, |_| {});
    }
    let (red, data) = (Color([1.0, 0.0, 0.0, 0.5]), Color([1e6, -0.1, 0.0, 3.0]));
    let tinted = sprite(&mut world, 1, Vec2::ZERO, |it| it.modulate = red);
    world.flash(tinted, red, 1.0).unwrap();
    sprite(&mut world, FROM_ATLAS, Vec2::ZERO, |it| {
        (it.hframes, it.frame, it.extras.custom_data) = (2, 3, data)
    });
    let quads = draw(&mut world);
    assert_eq!(batch_count(&quads), 1);
    assert_eq!(
        Vec::from_iter(quads.iter().map(|it| it.page)),
        [1, 2, 3, 4, 5, 6, 7, 8, 1, 1]
    );
    assert_eq!((quads[8].color, quads[8].flash), (red, red));
    let region = Rect::new(at(0.25, 0.125), at(0.125, 0.25));
    assert_eq!((quads[9].uv, quads[9].custom_data), (region, data));
}

#[test]
fn crowd_of_one_picture_needs_only_transforms_until_one_differs() {
    let mut world = studio();
    let crowd = [(); 100].map(|()| sprite(&mut world, 1, Vec2::ZERO, |_| {}));
    let stride = |world: &mut World| {
        let mut strides = Vec::new();
        world.draw_sprites(&View::default(), 1.0, &mut |it| strides.push(it.stride()));
        strides
    };
    let before = draw(&mut world);
    assert_eq!(stride(&mut world), [8]);
    world.flash(crowd[99], Color::WHITE, 1.0).unwrap();
    assert_eq!(stride(&mut world), [16]);
    assert_eq!(draw(&mut world)[..99], before[..99]);
}

#[test]
fn materials_that_alternate_take_two_batches_unless_their_sprites_overlap() {
    for (spacing, batches) in [(100.0, 2), (1.0, 20)] {
        let mut world = studio();
        for index in 0..20 {
            sprite(&mut world, 1, at(index as f32 * spacing, 0.0), |it| {
                it.material = Asset::new(7 + index % 2, ())
            });
        }
        let view = seeing(&[Rect::new(at(-50.0, -50.0), at(2000.0, 100.0))]);
        assert_eq!(batch_count(&draw_at(&mut world, &view, 1.0)), batches);
    }
}

#[test]
fn only_what_reaches_into_an_area_is_drawn() {
    let mut world = studio();
    for x in [-200.0, -30.0, 50.0, 500.0, 1050.0] {
        sprite(&mut world, 1, at(x, 50.0), |_| {});
    }
    sprite(&mut world, 1, at(5000.0, 50.0), |it| it.offset.x = -4960.0);
    let area = |x| Rect::new(at(x, 0.0), at(100.0, 100.0));
    let quads = draw_at(&mut world, &seeing(&[area(0.0), area(1000.0)]), 1.0);
    assert_eq!(
        Vec::from_iter(quads.iter().map(|it| centre(it).x)),
        [-30.0, 50.0, 1050.0, 40.0]
    );
    assert_eq!(draw_at(&mut world, &seeing(&[]), 1.0), []);
}

#[test]
fn y_sorted_batches_end_at_other_things() {
    let mut world = studio();
    for (texture, y) in [
        (1, 30.0),
        (1, -20.0),
        (2, 5.0),
        (1, -5.0),
        (1, 20.0),
        (1, 40.0),
    ] {
        sprite(&mut world, texture, at(0.0, y), |_| {});
    }
    let mut batches = |heights: &[f32], rows: &[Rows]| {
        let (heights, rows) = (heights.to_vec(), rows.to_vec());
        let quads = draw_at(&mut world, &y_sorted(Barriers { heights, rows }), 1.0);
        assert!(quads.is_sorted_by_key(|it| centre(it).y));
        let batches = quads.chunk_by(|a, b| a.batch == b.batch);
        Vec::from_iter(batches.map(|it| (it.len(), it[0].y)))
    };
    assert_eq!(batches(&[], &[]), [(6, 10.0)]);
    assert_eq!(batches(&[20.0], &[]), [(4, 0.0), (2, 35.0)]);
    let rows = |is_earlier| Rows {
        height: 30.0,
        spacing: 32.0,
        is_earlier,
    };
    assert_eq!(
        batches(&[], &[rows(false)]),
        [(2, -12.5), (3, 17.5), (1, 40.0)]
    );
    assert_eq!(
        batches(&[], &[rows(true)]),
        [(2, -12.5), (2, 12.5), (2, 35.0)]
    );
}

#[test]
fn snapped_child_keeps_its_distance_from_its_parent() {
    let mut world = studio();
    let parent = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    let child = sprite(&mut world, 1, at(5.4, 0.0), |_| {});
    world.set_parent(child, Some(parent)).unwrap();
    let view = with(View::default(), |it| it.snaps_to_pixels = true);
    for (x, snapped) in [(0.0, 0.0), (0.3, 0.0), (0.6, 1.0)] {
        world.set_position(parent, at(x, 0.0)).unwrap();
        let places = Vec::from_iter(
            draw_at(&mut world, &view, 1.0)
                .iter()
                .map(|it| centre(it).x),
        );
        assert_eq!(places, [snapped, snapped + 5.0]);
    }
}

#[test]
fn no_batch_meets_more_lights_than_an_item_can_have() {
    let mut world = studio();
    let place = |index: usize| at((index % 10) as f32, (index / 10 % 10) as f32) * 100.0;
    for index in 0..1000 {
        sprite(&mut world, 1, place(index * 37), |_| {});
    }
    let mut view = seeing(&[Rect::new(Vec2::splat(-50.0), Vec2::splat(1000.0))]);
    view.lights = Vec::from_iter((0..100).map(|it| Rect::new(place(it), Vec2::splat(20.0))));
    let (mut sprites, mut batches) = (0, 0);
    world.draw_sprites(&view, 1.0, &mut |batch| {
        let lights = (view.lights.iter()).filter_map(|it| it.intersection(batch.bounds.unwrap()));
        assert!(lights.count() <= MOST_LIGHTS);
        (sprites, batches) = (sprites + batch.count(), batches + 1);
    });
    assert!(sprites == 1000 && batches < 30, "{sprites} in {batches}");
}

#[test]
fn fades_and_tints_reach_children_and_stay_out_of_the_checksum() {
    let mut world = studio();
    let parent = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    let child = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    world.set_parent(child, Some(parent)).unwrap();
    let colors = |world: &mut World| Vec::from_iter(draw(world).iter().map(|it| it.color.0));
    assert_eq!(colors(&mut world), [[1.0; 4]; 2]);
    let fading = with(Motion::default(), |it| {
        (it.lifetime, it.fade_time) = (1.0, 2.0)
    });
    world.add(parent, &fading.into()).unwrap();
    let checksum = world.checksum();
    world
        .set_tint(parent, true, Color([0.0, 1.0, 1.0, 1.0]))
        .unwrap();
    assert_eq!(colors(&mut world), [[0.0, 1.0, 1.0, 0.5]; 2]);
    world.set_tint(child, false, Color::WHITE).unwrap();
    assert_eq!(colors(&mut world).len(), 1);
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn moves_are_blended_within_their_tick_and_jumps_are_not() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, at(10.0, 0.0), |_| {});
    let halfway = |world: &mut World| centre(&draw_at(world, &View::default(), 0.5)[0]).x;
    assert_eq!(halfway(&mut world), 10.0);
    world.begin_tick();
    for _ in 0..2 {
        (world.edit(entity, |it: &mut Transform| it.position.x += 10.0)).unwrap();
    }
    assert_eq!(halfway(&mut world), 20.0);
    world.begin_tick();
    assert_eq!(halfway(&mut world), 30.0);
    world.teleport(entity, at(500.0, 0.0)).unwrap();
    assert_eq!(halfway(&mut world), 500.0);
}

#[test]
fn blending_turns_the_short_way() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    for rotation in [3.0, -3.0] {
        world.begin_tick();
        (world.edit(entity, |it: &mut Transform| it.rotation = rotation)).unwrap();
    }
    assert_near(
        world.blended_transform(entity, 0.5).unwrap().rotation,
        PI,
        1e-5,
    );
}

#[test]
fn still_world_asks_for_no_redraw() {
    let mut world = studio();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    let tick = |world: &mut World| {
        world.begin_tick();
        run(world, 1);
        world.take_redraw(true)
    };
    assert_eq!([tick(&mut world), tick(&mut world)], [true, false]);
    write::<Sprite>(&mut world, entity, "flip_h", Value::Bool(true)).unwrap();
    assert_eq!([tick(&mut world), tick(&mut world)], [true, false]);
}

#[test]
fn crowd_with_a_style_for_each_is_drawn_whole_and_in_order() {
    let mut world = studio();
    let shade = |index: usize| Color([index as f32, 1.0, 1.0, 1.0]);
    for index in 0..20_000 {
        sprite(&mut world, 1, Vec2::ZERO, |it| it.modulate = shade(index));
    }
    assert!((draw(&mut world).iter().map(|it| it.color)).eq((0..20_000).map(shade)));
}

#[test]
fn large_crowd_of_one_look_is_culled_and_keeps_its_order_around_an_odd_one() {
    let mut world = studio();
    let place = |index: usize| {
        at(
            index as f32,
            if index.is_multiple_of(5) { 900.0 } else { 0.0 },
        )
    };
    for index in 0..25_000 {
        sprite(&mut world, 1, place(index), |it| {
            it.flip_h = index == 24_001
        });
    }
    let view = seeing(&[Rect::new(Vec2::ZERO, at(25_000.0, 10.0))]);
    let quads = draw_at(&mut world, &view, 1.0);
    assert!((quads.iter().map(centre)).eq((0..25_000).map(place).filter(|it| it.y == 0.0)));
    let flipped = quads.iter().filter(|it| it.uv.min.x == 1.0);
    assert!(flipped.map(centre).eq([place(24_001)]));
    assert_eq!(batch_count(&quads), 2);
}

/// Changes a world in one of the ways that a game can.
fn meddle(world: &mut World, dice: &mut Dice, spawned: &mut f32) {
    let all = Vec::from_iter(world.entities_with_disabled(TypeKey::of::<Sprite>()));
    let place = at(dice.below(600) as f32, dice.below(40) as f32 * 10.0);
    let texture = 1 + dice.below(20) as u64;
    if all.len() < 5 || dice.one_in(3) {
        *spawned += 1.0;
        sprite(world, texture, place, |it| {
            it.extras.custom_data.0[0] = *spawned
        });
        return;
    }
    let [entity, other] = [(); 2].map(|()| all[dice.below(all.len())]);
    let number = dice.below(3);
    let mut edit = |change: &dyn Fn(&mut Sprite)| world.edit(entity, change).unwrap();
    match dice.below(14) {
        0 => edit(&|it| it.texture = Asset::new(texture, ())),
        1 => edit(&|it| it.material = Asset::new(70 + number as u64, ())),
        2 => edit(&|it| it.z_index = number as i16 - 1),
        3 => edit(&|it| it.visible = number > 0),
        4 => edit(&|it| (it.hframes, it.fps) = (4, 20.0 * number as f32)),
        5 => edit(&|it| it.modulate.0[1] = place.x),
        6 => edit(&|it| it.extras.sprite_frames = Asset::new(5, ())),
        7 => drop(world.play(entity, ["hit", "walk", ""][number])),
        8 => world.flash(entity, Color::WHITE, 0.2).unwrap(),
        9 => world.set_enabled(entity, number > 0).unwrap(),
        10 => drop(world.set_parent(entity, Some(other).filter(|_| number > 0))),
        11 => world.set_position(entity, place).unwrap(),
        12 => world.despawn(entity).unwrap(),
        _ => drop(run(world, 3)),
    }
}

/// The entities whose sprites are drawn, in the order in which Godot would draw such nodes.
fn as_nodes(world: &World, is_y_sorted: bool) -> Vec<Entity> {
    let sprite = |it: &Entity| world.get::<Sprite>(*it).unwrap();
    let mut order = Vec::from_iter(world.entities(TypeKey::of::<Sprite>()));
    order.retain(|it| sprite(it).visible);
    order.sort_by_cached_key(|entity| {
        let lineage = std::iter::successors(Some(*entity), |it| world.parent(*it).unwrap());
        let path = with(Vec::from_iter(lineage), |it| it.reverse());
        let z_index: i16 = path.iter().map(|it| sprite(it).z_index).sum();
        let y = is_y_sorted.then(|| position(world, path[0]).y as i32);
        (
            z_index,
            y,
            Vec::from_iter(path.iter().map(|it| world.spawn_number(*it))),
        )
    });
    order
}

#[test]
fn random_changes_are_drawn_and_picked_as_nodes_would_be() {
    for seed in 0..6 {
        let (mut world, mut dice, mut spawned) = (studio(), Dice(seed), 0.0);
        let is_y_sorted = seed % 2 == 1;
        let mut view = seeing(&[Rect::new(Vec2::splat(-1500.0), Vec2::splat(3500.0))]);
        view.y_sort = is_y_sorted.then(Barriers::default);
        for _ in 0..150 {
            (0..3).for_each(|_| meddle(&mut world, &mut dice, &mut spawned));
            let quads = draw_at(&mut world, &view, 1.0);
            let mut copy = studio();
            copy.restore(&through_bytes(&world.snapshot().unwrap()))
                .unwrap();
            assert_eq!(quads, draw_at(&mut copy, &view, 1.0), "seed {seed}");

            let order = as_nodes(&world, is_y_sorted);
            let marks = Vec::from_iter(order.iter().map(|it| world.get::<Sprite>(*it).unwrap()));
            let rank = |quad: &Quad| {
                marks
                    .iter()
                    .position(|it| it.extras.custom_data == quad.custom_data)
            };
            let ranked = Vec::from_iter(quads.iter().map(|it| (rank(it).unwrap(), it.bounds)));
            assert_eq!(ranked.len(), order.len(), "seed {seed}");
            for (index, (upper, bounds)) in ranked.iter().enumerate() {
                let mut below = ranked[..index]
                    .iter()
                    .filter(|it| it.1.intersection(*bounds).is_some());
                assert!(below.all(|(lower, _)| lower < upper), "seed {seed}");
            }

            let point = at(dice.below(600) as f32, dice.below(400) as f32) + 0.5;
            let under = ranked
                .iter()
                .filter(|it| it.1.encloses(Rect::new(point, Vec2::ZERO)));
            let top = under.map(|it| it.0).max().map(|it| order[it]);
            assert_eq!(world.pick(point, is_y_sorted), Ok(top), "seed {seed}");
        }
    }
}
