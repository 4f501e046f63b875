//! Tiles welded into chunks, and the places and shapes of a host's nodes.

use std::collections::BTreeMap;

use ferrokit_world::level::{Affine2, Cells, Place, Terrain, Tile, uuids_for};
use ferrokit_world::{ChunkCollider, Filter, Motion, Phase, Template, Vec2, World};
use glam::DVec2;
use proptest::prelude::*;

use crate::support::*;

fn chunk(terrain: Terrain) -> ChunkCollider {
    with(ChunkCollider::default(), |it| {
        it.points = terrain.into_pieces()
    })
}

/// `#` is a block and `/` a slope, each 16 px wide.
fn weld(rows: &[&str]) -> ChunkCollider {
    let mut terrain = Terrain::default();
    for (y, row) in rows.iter().enumerate() {
        for (x, tile) in row.chars().enumerate().filter(|(_, tile)| *tile != ' ') {
            let mut corners = vec![at(16.0, 0.0), at(16.0, 16.0), at(0.0, 16.0)];
            // A corner that was drawn by hand is a little off.
            corners.extend((tile != '/').then_some(at(0.01, -0.02)));
            if x % 2 == 0 {
                corners.reverse();
            }
            let origin = at(x as f32, y as f32) * 16.0;
            assert!(terrain.add(corners.iter().map(|it| *it + origin)));
        }
    }
    chunk(terrain)
}

fn edges(outline: &[Vec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    let corners = outline.iter().map(|it| it.as_dvec2());
    corners.clone().zip(corners.cycle().skip(1))
}

/// How far a point is inside a convex outline of either winding.
fn depth(outline: &[Vec2], point: DVec2) -> f64 {
    let winding = edges(outline).map(|(a, b)| a.perp_dot(b)).sum::<f64>();
    let side = |(a, b): (DVec2, DVec2)| (b - a).normalize().perp_dot(point - a) * winding.signum();
    edges(outline).map(side).fold(f64::MAX, f64::min)
}

#[test]
fn convex_hill_of_tiles_is_one_piece_without_inner_corners() {
    let corners = [(0.0, 32.0), (32.0, 0.0), (64.0, 0.0), (64.0, 32.0)].map(Vec2::from);
    assert_eq!(Vec::from_iter(weld(&[" /##", "/###"]).pieces()), [corners]);
}

#[test]
fn roofs_and_cave_floors_hold_bodies() {
    let mut world = earth();
    let cave = weld(&["#####", "#   #", "#   #", "#####"]);
    world.spawn(&parts![cave], Vec2::ZERO).unwrap();
    let balls = [-40.0, 28.0].map(|y| ball(&mut world, at(40.0, y), at(0.0, 5000.0)));
    run(&mut world, 60);
    assert_near(position(&world, balls[0]).y, -10.0, 0.6);
    assert_near(position(&world, balls[1]).y, 38.0, 0.6);
}

/// A floor of `count` chunks, each 64 px long, whose top is at y = 0.
fn chunked_floor(world: &mut World, count: u8, layer: impl Fn(u8) -> u32) {
    let piece = |index: u8| {
        Template::from(with(weld(&["####"]), |it| {
            (it.offset.x, it.collision_layer) = (f32::from(index) * 64.0, layer(index))
        }))
    };
    let chunks = Vec::from_iter((0..count).map(piece));
    world.spawn(&chunks, Vec2::ZERO).unwrap();
}

#[test]
fn what_travels_along_chunks_touches_their_tiles_once() {
    let probe = || with(circle(3.0), |it| it.sensor = true);
    for speed in [200.0, 900.0, 4000.0, -700.0] {
        let velocity = at(speed, 0.0);
        let shot = with(Motion::default(), |it| {
            (it.velocity, it.hit_radius) = (velocity, 3.0)
        });
        let travellers = [
            (Vec::from(parts![dynamic(velocity), circle(10.0)]), -10.0),
            (Vec::from(parts![kinematic(velocity), probe()]), 4.0),
            (Vec::from(parts![shot]), 4.0),
        ];
        for (index, (parts, height)) in travellers.into_iter().enumerate() {
            let mut world = earth();
            chunked_floor(&mut world, 12, |_| 1);
            let start = at(if speed > 0.0 { 20.0 } else { 750.0 }, height);
            world.spawn(&parts, start).unwrap();
            let heard = phases(&run(&mut world, 400));
            assert_eq!(heard, [Phase::Started, Phase::Ended], "{index} at {speed}");
        }
    }
}

#[test]
fn tiles_of_another_collision_layer_start_a_contact_of_their_own() {
    let mut world = earth();
    chunked_floor(&mut world, 6, |index| if index == 3 { 3 } else { 1 });
    ball(&mut world, at(20.0, -10.0), at(300.0, 0.0));
    let heard = phases(&run(&mut world, 300));
    let starts = heard.iter().filter(|it| **it == Phase::Started).count();
    assert_eq!((starts, heard.len()), (3, 6));
}

#[test]
fn cave_is_hollow_and_its_walls_are_solid() {
    let mut world = earth();
    let cave = parts![weld(&["###", "# #", "###"])];
    let cave = world.spawn(&cave, Vec2::ZERO).unwrap();
    let mut found = |point| world.overlap_point(point, Filter::default()).unwrap();
    assert_eq!(
        [found(at(24.0, 24.0)), found(at(8.0, 24.0))],
        [vec![], vec![cave]]
    );
    let coin = with(circle(4.0), |it| it.sensor = true);
    world.spawn(&parts![coin], at(24.0, 24.0)).unwrap();
    assert_eq!(run(&mut world, 3), []);
}

#[test]
fn unfit_polygons_give_no_pieces() {
    let mut terrain = Terrain::default();
    assert!(!terrain.add([Vec2::X, Vec2::Y, Vec2::NAN]));
    assert!(!terrain.add([Vec2::X, Vec2::Y, Vec2::MAX]));
    for points in [&[][..], &[Vec2::X], &[Vec2::ZERO, Vec2::X, Vec2::X * 2.0]] {
        terrain.add(points.iter().copied());
    }
    assert_eq!(terrain.into_pieces(), []);
}

#[test]
fn chunk_whose_last_piece_is_open_is_refused() {
    let open = with(ChunkCollider::default(), |it| _ = it.points.pop());
    assert_refused(earth().spawn(&parts![open], Vec2::ZERO), "points");
}

#[test]
fn turning_node_keeps_its_scale_and_mirrored_one_its_rotation() {
    let matrix = |scale, angle| Affine2::from_scale_angle_translation(scale, angle, Vec2::ZERO);
    let first = Place::default().moved_to(matrix(at(0.7, 1.3), 0.1));
    let mut place = first;
    for step in 0..1000 {
        place = place.moved_to(matrix(at(0.7, 1.3), step as f32 * 0.013));
        assert_eq!(
            (place.transform.scale, place.shear),
            (first.transform.scale, 0.0)
        );
    }
    let mirrored = Place::default()
        .moved_to(matrix(at(-1.0, 1.0), 0.0))
        .transform;
    assert_eq!((mirrored.rotation, mirrored.scale), (0.0, at(-1.0, 1.0)));
}

#[test]
fn entity_with_a_derived_uuid_is_found_until_it_goes_and_after_a_restore() {
    let (mut world, uuid) = (earth(), uuids_for("Level/Wall").next().unwrap());
    let wall = world.spawn_with_uuid(&[], uuid).unwrap();
    assert!(world.spawn_with_uuid(&[], uuid).is_err());
    let snapshot = through_bytes(&world.snapshot().unwrap());
    world.despawn(wall).unwrap();
    assert_eq!(world.find_by_uuid(uuid), None);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.uuid(world.find_by_uuid(uuid).unwrap()), Ok(uuid));
}

proptest! {
    #[test]
    fn pieces_are_convex_and_cover_just_what_the_polygons_do(
        corners in prop::collection::vec([(0..12, 0..12), (0..12, 0..12), (0..12, 0..12)], 1..12),
        far in prop::sample::select(vec![0.0, -30_000.0]),
    ) {
        let place = |(x, y)| at(x as f32, y as f32) * 8.0 + far;
        let has_area = |[a, b, c]: &[Vec2; 3]| (b - a).perp_dot(c - a) != 0.0;
        let triangles = Vec::from_iter(corners.iter().map(|it| it.map(place)).filter(has_area));
        let mut terrain = Terrain::default();
        triangles.iter().for_each(|it| assert!(terrain.add(*it)));
        let welded = chunk(terrain);
        for piece in welded.pieces() {
            prop_assert!(piece.iter().all(|it| depth(piece, it.as_dvec2()) > -0.05), "{piece:?}");
        }
        for index in 0..900 {
            let point = DVec2::new(f64::from(index % 30), f64::from(index / 30)) * 3.0 + f64::from(far);
            let expected = triangles.iter().map(|it| depth(it, point)).fold(f64::MIN, f64::max);
            let count = |least| welded.pieces().filter(|it| depth(it, point) > least).count();
            prop_assert!(expected < 0.15 || count(-0.01) > 0, "{point} is left out");
            prop_assert!(count(0.01) <= usize::from(expected > -0.15), "{point} is covered too often");
        }
        if !triangles.is_empty() {
            prop_assert!(earth().spawn(&parts![welded], Vec2::ZERO).is_ok());
        }
    }

    #[test]
    fn place_and_skew_give_the_matrix_back(numbers in prop::array::uniform6(-4.0_f32..4.0)) {
        let matrix = Affine2::from_cols_array(&numbers);
        prop_assume!(matrix.matrix2.determinant().abs() > 0.05);
        let place = Place::default().moved_to(matrix);
        let it = place.transform;
        let rebuilt = Affine2::from_scale_angle_translation(it.scale, it.rotation, it.position);
        prop_assert!((rebuilt * place.skew()).abs_diff_eq(matrix, 1e-3));
    }

    #[test]
    fn cells_find_the_way_to_any_earlier_edits(
        writes in prop::collection::vec((-20..20, -1_i16..3, any::<bool>()), 1..80),
    ) {
        let mut model = BTreeMap::from_iter((-10..10).map(|x| ([x, 0], Tile([0; 4]))));
        let mut cells = Cells::new(model.clone());
        let mut history = vec![(cells.edits(), model.clone())];
        for (x, number, rewinds) in writes {
            let mut changes = vec![([x, 0], Tile([number; 4]))];
            model.extend(changes.clone());
            model.retain(|_, tile| *tile != Tile::NONE);
            if rewinds {
                let (edits, old) = &history[x.unsigned_abs() as usize % history.len()];
                (changes, model) = (cells.way_to(edits), old.clone());
            }
            changes.into_iter().for_each(|(cell, tile)| _ = cells.set(cell, tile));
            prop_assert_eq!(&BTreeMap::from_iter(cells.all()), &model);
            prop_assert_eq!(cells.edits().is_empty(), model == history[0].1);
            history.push((cells.edits(), model.clone()));
        }
    }
}
