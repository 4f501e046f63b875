//! Sprite animation, and the batches that draw sprites.

use std::f32::consts::{FRAC_PI_2, PI};

use ferrokit_world::{
    AnyComponent, Asset, Batch, Batcher, Color, DrawOptions, Entity, Sprite, TextureInfo,
    Transform, Value, Vec2, World,
};

use crate::support::*;

/// The id of a texture that is a part of page 1. Any other is a page of 64 × 32 pixels.
const FROM_ATLAS: u64 = 99;

fn sprite(
    world: &mut World,
    texture: u64,
    position: Vec2,
    change: impl FnOnce(&mut Sprite),
) -> Entity {
    let sprite = with(Sprite::default(), |it| it.texture = Asset::new(texture, ()));
    world
        .spawn(&parts![with(sprite, change)], position)
        .unwrap()
}

fn describe(texture: &Asset) -> TextureInfo {
    let (page, region) = match texture.id() {
        FROM_ATLAS => (Asset::new(1, ()), [8.0, 4.0, 16.0, 8.0]),
        _ => (texture.clone(), [0.0, 0.0, 64.0, 32.0]),
    };
    TextureInfo {
        page,
        page_size: at(64.0, 32.0),
        region,
        offset: Vec2::ZERO,
    }
}

/// A batch with what it writes.
struct Drawn<'a> {
    batch: &'a Batch,
    instances: Vec<Vec<f32>>,
}

impl std::ops::Deref for Drawn<'_> {
    type Target = Batch;

    fn deref(&self) -> &Batch {
        self.batch
    }
}

fn draw_with<T>(
    batcher: &mut Batcher,
    world: &World,
    options: DrawOptions,
    describe: impl Fn(&Asset) -> TextureInfo,
    see: impl Fn(&Drawn) -> T,
) -> Vec<T> {
    let write = |batch: &Batch| {
        let mut buffer = vec![f32::NAN; batch.count() * batch.stride()];
        batch.write(world, options.fraction, &mut buffer);
        let instances = buffer.chunks(batch.stride()).map(<[f32]>::to_vec).collect();
        see(&Drawn { batch, instances })
    };
    batcher
        .build(world, options, describe)
        .iter()
        .map(write)
        .collect()
}

fn draw<T>(
    world: &World,
    fraction: f32,
    y_sort: Option<&[f32]>,
    see: impl Fn(&Drawn) -> T,
) -> Vec<T> {
    let options = DrawOptions { fraction, y_sort };
    draw_with(&mut Batcher::default(), world, options, describe, see)
}

fn instances(batch: &Drawn) -> Vec<Vec<f32>> {
    batch.instances.clone()
}

fn origins(batch: &Drawn) -> Vec<Vec2> {
    instances(batch)
        .iter()
        .map(|it| at(it[3], it[7] + batch.y))
        .collect()
}

/// The frame after each tenth of a second.
fn frames(change: impl FnOnce(&mut Sprite)) -> Vec<u32> {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| {
        (it.hframes, it.vframes, it.fps) = (2, 2, 10.0);
        change(it);
    });
    let next = |_| {
        run(&mut world, 6);
        let sprite: Sprite = world.get(entity).unwrap();
        sprite.check().unwrap();
        sprite.frame
    };
    (0..6).map(next).collect()
}

#[test]
fn animation_loops_stops_or_keeps_to_its_range() {
    assert_eq!(frames(|_| {}), [1, 2, 3, 0, 1, 2]);
    assert_eq!(frames(|it| it.fps = 0.0), [0; 6]);
    assert_eq!(frames(|it| it.looping = false), [1, 2, 3, 3, 3, 3]);
    assert_eq!(
        frames(|it| (it.animation_start, it.animation_length) = (1, 2)),
        [2, 1, 2, 1, 2, 1]
    );
    assert_eq!(frames(|it| it.fps = 130.0), [1, 2, 3, 0, 1, 2]);
}

#[test]
fn animation_never_reaches_a_frame_that_a_write_would_refuse() {
    let most = 16384 * 16384;
    let far = |it: &mut Sprite| {
        (it.animation_start, it.animation_length, it.frame) = (most, most, 2 * most - 2)
    };
    assert_eq!(frames(far)[..2], [2 * most - 1, most]);
}

#[test]
fn animation_starts_when_fps_is_written() {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| it.hframes = 4);
    run(&mut world, 3);
    write::<Sprite>(&mut world, entity, "fps", Value::Int(60)).unwrap();
    run(&mut world, 3);
    assert_eq!(world.get::<Sprite>(entity).unwrap().frame, 3);
}

#[test]
fn own_scale_sizes_the_texture_but_not_the_offset() {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| {
        (it.offset, it.scale) = (at(5.0, 0.0), at(0.25, 0.5))
    });
    world
        .edit(entity, |it: &mut Transform| it.scale = at(2.0, 1.0))
        .unwrap();
    assert_eq!(
        draw(&world, 1.0, None, instances)[0][0],
        [32.0, 0.0, 0.0, 10.0, 0.0, 16.0, 0.0, 0.0]
    );
}

#[test]
fn instance_holds_size_scale_flip_rotation_and_offset() {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, at(100.0, 50.0), |it| {
        (it.offset, it.flip_v) = (at(5.0, 0.0), true)
    });
    world
        .edit(entity, |it: &mut Transform| {
            (it.rotation, it.scale) = (FRAC_PI_2, at(2.0, 1.0))
        })
        .unwrap();
    let instance = &draw(&world, 1.0, None, instances)[0][0];
    assert_eq!(instance.len(), 8);
    for (found, expected) in instance
        .iter()
        .zip([0.0, 32.0, 0.0, 100.0, 128.0, 0.0, 0.0, 60.0])
    {
        assert_near(*found, expected, 1e-4);
    }
}

#[test]
fn sprites_share_a_batch_by_texture_material_and_layer_in_spawn_order() {
    let mut world = World::new();
    let gone = sprite(&mut world, 1, Vec2::ZERO, |_| {});
    sprite(&mut world, 1, at(1.0, 0.0), |_| {});
    sprite(&mut world, 2, at(2.0, 0.0), |_| {});
    sprite(&mut world, 1, at(3.0, 0.0), |it| it.z_index = -1);
    sprite(&mut world, 1, at(4.0, 0.0), |it| {
        it.material = Asset::new(7, ())
    });
    sprite(&mut world, 1, Vec2::ZERO, |it| it.visible = false);
    sprite(&mut world, 1, Vec2::ZERO, |it| it.texture = Asset::NONE);
    world.despawn(gone).unwrap();
    sprite(&mut world, 1, at(5.0, 0.0), |_| {});
    let batches = draw(&world, 1.0, None, |it| {
        let xs: Vec<_> = origins(it).iter().map(|it| it.x as i32).collect();
        (it.page.id(), it.material.id(), it.z_index, xs)
    });
    assert_eq!(
        batches,
        [
            (1, 0, 0, vec![1, 5]),
            (2, 0, 0, vec![2]),
            (1, 0, -1, vec![3]),
            (1, 7, 0, vec![4])
        ]
    );
}

#[test]
fn frames_atlas_regions_and_tints_ride_in_one_batch() {
    let mut world = World::new();
    sprite(&mut world, 1, at(1.0, 0.0), |_| {});
    sprite(&mut world, 1, at(2.0, 0.0), |it| {
        it.modulate = Color([1.0, 0.0, 0.0, 0.5])
    });
    sprite(&mut world, 1, at(3.0, 0.0), |it| {
        (it.hframes, it.vframes, it.frame) = (4, 2, 14)
    });
    sprite(&mut world, FROM_ATLAS, at(4.0, 0.0), |it| {
        (it.hframes, it.frame) = (2, 1)
    });
    assert_eq!(
        draw(&world, 1.0, None, |it| (it.has_regions, it.uv)),
        [(true, [0.0, 0.0, 1.0, 1.0])]
    );
    let found = &draw(&world, 1.0, None, instances)[0];
    assert_eq!(found[0][..8], [64.0, 0.0, 0.0, 1.0, 0.0, 32.0, 0.0, 0.0]);
    assert_eq!(found[0][8..], [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 64.0, 32.0]);
    assert_eq!(found[1][8..12], [1.0, 0.0, 0.0, 0.5]);
    assert_eq!(found[2][12..], [32.0, 16.0, 16.0, 16.0]);
    assert_eq!(found[3][12..], [16.0, 4.0, 8.0, 8.0]);
}

#[test]
fn with_a_material_each_frame_takes_a_batch() {
    let mut world = World::new();
    for frame in [0, 1, 0] {
        sprite(&mut world, 1, Vec2::ZERO, |it| {
            (it.hframes, it.frame, it.material) = (2, frame, Asset::new(7, ()))
        });
    }
    let batches = draw(&world, 1.0, None, |it| {
        (it.uv, it.has_regions, origins(it).len())
    });
    assert_eq!(
        batches,
        [
            ([0.0, 0.0, 0.5, 1.0], false, 2),
            ([0.5, 0.0, 0.5, 1.0], false, 1)
        ]
    );
}

#[test]
fn y_sort_orders_by_height_and_breaks_at_textures_and_other_things() {
    let mut world = World::new();
    for (texture, y) in [
        (1, 30.0),
        (1, -20.0),
        (2, 5.0),
        (1, -5.0),
        (1, 10.0),
        (1, 40.0),
    ] {
        sprite(&mut world, texture, at(0.0, y), |_| {});
    }
    let heights = |batch: &Drawn| {
        origins(batch)
            .iter()
            .map(|it| it.y as i32)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        draw(&world, 1.0, Some(&[]), heights),
        [vec![-20, -5], vec![5], vec![10, 30, 40]]
    );
    assert_eq!(
        draw(&world, 1.0, Some(&[20.0]), heights),
        [vec![-20, -5], vec![5], vec![10], vec![30, 40]]
    );
}

#[test]
fn moves_are_blended_within_their_tick_and_jumps_are_not() {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, at(10.0, 0.0), |_| {});
    let halfway = |world: &World| draw(world, 0.5, None, origins)[0][0].x;
    assert_eq!(halfway(&world), 10.0);
    world.begin_tick();
    for _ in 0..2 {
        world
            .edit(entity, |it: &mut Transform| it.position.x += 10.0)
            .unwrap();
    }
    assert_eq!(halfway(&world), 20.0);
    world.begin_tick();
    assert_eq!(halfway(&world), 30.0);
    world.teleport(entity, at(500.0, 0.0)).unwrap();
    assert_eq!(halfway(&world), 500.0);
}

#[test]
fn blending_turns_the_short_way() {
    let mut world = World::new();
    let entity = sprite(&mut world, 1, Vec2::ZERO, |it| it.visible = true);
    for rotation in [3.0, -3.0] {
        world.begin_tick();
        world
            .edit(entity, |it: &mut Transform| it.rotation = rotation)
            .unwrap();
    }
    assert_near(
        world.blended_transform(entity, 0.5).unwrap().rotation,
        PI,
        1e-5,
    );
}

#[test]
fn still_world_asks_for_no_redraw() {
    let mut world = World::new();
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
fn kept_batches_show_what_new_ones_would_after_each_kind_of_change() {
    let mut world = World::new();
    let first = sprite(&mut world, 1, Vec2::ZERO, |it| it.hframes = 4);
    let second = sprite(&mut world, 2, at(0.0, -5.0), |_| {});
    let before = world.snapshot().unwrap();
    let mut batcher = Batcher::default();
    let mut last = Vec::new();
    let mut check = |world: &World, y_sort: Option<&[f32]>, width: f32| {
        let options = DrawOptions {
            fraction: 1.0,
            y_sort,
        };
        let describe = |it: &Asset| with(describe(it), |it| it.region[2] = width);
        let kept = draw_with(&mut batcher, world, options, describe, instances);
        let new = draw_with(&mut Batcher::default(), world, options, describe, instances);
        assert_eq!(kept, new);
        assert_ne!(
            std::mem::replace(&mut last, kept),
            new,
            "the change should show"
        );
    };

    check(&world, None, 64.0);
    check(&world, None, 32.0);
    check(&world, Some(&[]), 32.0);
    check(&world, None, 64.0);
    world.teleport(first, at(7.0, 0.0)).unwrap();
    check(&world, None, 64.0);
    world
        .edit(first, |it: &mut Sprite| (it.flip_h, it.fps) = (true, 60.0))
        .unwrap();
    check(&world, None, 64.0);
    run(&mut world, 1);
    check(&world, None, 64.0);
    world.despawn(second).unwrap();
    check(&world, None, 64.0);
    world.restore(&before).unwrap();
    check(&world, None, 64.0);
}
