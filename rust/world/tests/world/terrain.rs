//! Tiles welded into outlines.

use ferrokit_world::{ChainCollider, Collider, Template, Terrain, Vec2};

use crate::support::*;

/// `#` is a block, `/` a slope and `-` a one-way ledge, each 16 px wide.
fn weld(rows: &[&str]) -> Vec<ChainCollider> {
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
            assert!(terrain.add(corners.iter().map(|it| *it + origin), tile == '-'));
        }
    }
    terrain.into_chains(&Collider::default())
}

#[test]
fn tiles_become_one_outline_without_inner_corners() {
    let chains = weld(&[" /##", "/###"]);
    let mut corners: Vec<_> = chains[0]
        .points
        .iter()
        .map(|it| (it.x as i32, it.y as i32))
        .collect();
    corners.sort_unstable();
    assert_eq!(
        (chains.len(), corners),
        (1, vec![(0, 32), (32, 0), (64, 0), (64, 32)])
    );
}

#[test]
fn each_row_of_one_way_tiles_is_one_ledge() {
    let ledges: Vec<_> = weld(&["--- -", "--"])
        .into_iter()
        .map(|it| (it.one_way, it.points))
        .collect();
    let ledge = |left, right, y| (true, vec![at(left, y), at(right, y)]);
    assert_eq!(
        ledges,
        [
            ledge(0.0, 48.0, 0.0),
            ledge(0.0, 32.0, 16.0),
            ledge(64.0, 80.0, 0.0)
        ]
    );
}

#[test]
fn roofs_and_cave_floors_hold_bodies() {
    let mut world = earth();
    let chains = weld(&["#####", "#   #", "#   #", "#####"]);
    world
        .spawn(
            &chains.into_iter().map(Template::from).collect::<Vec<_>>(),
            Vec2::ZERO,
        )
        .unwrap();
    let balls = [-40.0, 28.0].map(|y| ball(&mut world, at(40.0, y), at(0.0, 5000.0)));
    run(&mut world, 60);
    assert_near(position(&world, balls[0]).y, -10.0, 0.6);
    assert_near(position(&world, balls[1]).y, 38.0, 0.6);
}

#[test]
fn round_sensor_in_a_cave_touches_nothing() {
    let mut world = earth();
    let chains = weld(&["###", "# #", "###"]);
    world
        .spawn(
            &chains.into_iter().map(Template::from).collect::<Vec<_>>(),
            Vec2::ZERO,
        )
        .unwrap();
    let coin = with(circle(4.0), |it| it.sensor = true);
    world.spawn(&parts![coin], at(24.0, 24.0)).unwrap();
    assert_eq!(run(&mut world, 3), []);
}

#[test]
fn unfit_polygons_give_no_chains() {
    let mut terrain = Terrain::default();
    assert!(!terrain.add([Vec2::X, Vec2::Y, Vec2::NAN], false));
    assert!(!terrain.add([Vec2::X, Vec2::Y, Vec2::MAX], true));
    for points in [&[][..], &[Vec2::X], &[Vec2::ZERO, Vec2::X, Vec2::X * 2.0]] {
        terrain.add(points.iter().copied(), false);
    }
    assert_eq!(terrain.into_chains(&Collider::default()), []);
}
