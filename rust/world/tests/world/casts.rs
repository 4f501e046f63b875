//! Rays, shape casts, overlaps and `nearest`, against brute force.

use std::f32::consts::TAU;

use ferrokit_world::{
    CapsuleCollider, ChainCollider, Collider, Entity, Filter, Motion, PolygonCollider, Template,
    Transform, Vec2, World,
};
use proptest::prelude::*;

use crate::support::*;

/// In pixels. A stretched circle is a polygon, which strays from it by less.
const TOLERANCE: f32 = 0.4;

const ELL: [Vec2; 6] = [
    at(-20.0, -20.0),
    at(-5.0, -20.0),
    at(-5.0, 5.0),
    at(25.0, 5.0),
    at(25.0, 20.0),
    at(-20.0, 20.0),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Box,
    Circle,
    Capsule,
    Polygon,
    Chain,
    OneSidedChain,
    Mover,
}

impl Kind {
    fn template(self) -> Template {
        let base = with(Collider::default(), |it| {
            (it.offset, it.rotation) = (at(6.0, -3.0), 0.5)
        });
        let (points, one_sided) = (ELL.to_vec(), self == Self::OneSidedChain);
        match self {
            Self::Box => with(rectangle(40.0, 16.0), |it| it.base = base).into(),
            Self::Circle => with(circle(15.0), |it| it.base = base).into(),
            Self::Capsule => CapsuleCollider {
                base,
                radius: 10.0,
                height: 50.0,
            }
            .into(),
            Self::Polygon => PolygonCollider { base, points }.into(),
            Self::Chain | Self::OneSidedChain => ChainCollider {
                base,
                points,
                closed: false,
                one_sided,
                disjoint: false,
            }
            .into(),
            Self::Mover => with(Motion::default(), |it| {
                (it.hit_radius, it.velocity) = (15.0, at(900.0, 0.0))
            })
            .into(),
        }
    }

    fn outline(self, place: Transform) -> Outline {
        let round = |radius: f32, reach: f32| {
            let corners =
                (0..128).map(|index| Vec2::from_angle((index as f32 + 0.5) * TAU / 128.0));
            corners
                .map(|it| it * radius + Vec2::Y * reach.copysign(it.y))
                .collect()
        };
        let mut points: Vec<Vec2> = match self {
            Self::Box => vec![
                at(-20.0, -8.0),
                at(20.0, -8.0),
                at(20.0, 8.0),
                at(-20.0, 8.0),
            ],
            Self::Circle | Self::Mover => round(15.0, 0.0),
            Self::Capsule => round(10.0, 15.0),
            Self::Polygon | Self::Chain | Self::OneSidedChain => ELL.to_vec(),
        };
        for point in &mut points {
            if self != Self::Mover {
                let local = Vec2::from_angle(0.5).rotate(*point) + at(6.0, -3.0);
                *point = Vec2::from_angle(place.rotation).rotate(local * place.scale);
            } else {
                *point *= place.scale.abs().max_element();
            }
            *point += place.position;
        }
        let is_solid = !matches!(self, Self::Chain | Self::OneSidedChain);
        points.extend(is_solid.then_some(points[0]));
        Outline { points, is_solid }
    }
}

struct Outline {
    points: Vec<Vec2>,
    is_solid: bool,
}

impl Outline {
    /// Negative inside.
    fn distance(&self, point: Vec2) -> f32 {
        let (mut least, mut is_inside) = (f32::MAX, false);
        for edge in self.points.windows(2) {
            let (from, along) = (edge[0], edge[1] - edge[0]);
            let fraction = ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
            least = least.min(point.distance(from + along * fraction));
            is_inside ^= (from.y > point.y) != (edge[1].y > point.y)
                && point.x < from.x + along.x * (point.y - from.y) / along.y;
        }
        if is_inside && self.is_solid {
            -least
        } else {
            least
        }
    }

    /// Whether a line clearly crosses it.
    fn blocks(&self, from: Vec2, to: Vec2) -> bool {
        let straddles = |a: Vec2, b: Vec2, ends: [Vec2; 2]| {
            let [first, second] = ends.map(|end| (b - a).normalize_or_zero().perp_dot(end - a));
            first * second < 0.0 && first.abs().min(second.abs()) > TOLERANCE
        };
        let mut edges = self.points.windows(2);
        edges.any(|it| straddles(from, to, [it[0], it[1]]) && straddles(it[0], it[1], [from, to]))
            || (0..=40).any(|step| self.distance(from.lerp(to, step as f32 / 40.0)) < -TOLERANCE)
    }
}

#[derive(Debug, Clone)]
enum Action {
    Spawn(Kind, usize, Transform),
    Move(usize, Transform),
    Despawn(usize),
    Step,
    Cast(Vec2, Vec2),
}

fn point() -> impl Strategy<Value = Vec2> {
    (-250.0..250.0f32, -250.0..250.0f32).prop_map(Vec2::from)
}

fn place() -> impl Strategy<Value = Transform> {
    let axis = || prop::sample::select(&[1.0, 1.0, -1.0, 0.5, -2.0][..]);
    (point(), -4.0..4.0f32, axis(), axis()).prop_map(|(position, rotation, x, y)| Transform {
        position,
        rotation,
        scale: at(x, y),
    })
}

fn spawn() -> impl Strategy<Value = Action> {
    use Kind::*;
    let kind =
        prop::sample::select(&[Box, Circle, Capsule, Polygon, Chain, OneSidedChain, Mover][..]);
    (kind, 0..3usize, place()).prop_map(|(kind, body, place)| Action::Spawn(kind, body, place))
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        2 => spawn(),
        3 => (0..99usize, place()).prop_map(|(index, place)| Action::Move(index, place)),
        1 => (0..99usize).prop_map(Action::Despawn),
        1 => Just(Action::Step),
        3 => (point(), point()).prop_map(|(from, to)| Action::Cast(from, to)),
    ]
}

fn check_casts(world: &mut World, alive: &[(Entity, Kind)], from: Vec2, to: Vec2) {
    let outlines: Vec<_> = (alive.iter())
        .map(|(entity, kind)| (*entity, kind.outline(world.transform(*entity).unwrap())))
        .collect();
    let distance = |entity, point| {
        outlines
            .iter()
            .find(|it| it.0 == entity)
            .unwrap()
            .1
            .distance(point)
    };
    let closest = |point| {
        outlines
            .iter()
            .map(|it| it.1.distance(point))
            .fold(f32::MAX, f32::min)
    };
    let (all, start) = (
        Filter::default(),
        with(Transform::default(), |it| it.position = from),
    );

    let covering = world.overlap_point(from, all).unwrap();
    let overlapping = world.overlap_shape(&circle(40.0), start, all).unwrap();
    for (entity, outline) in &outlines {
        for (found, reach) in [(&covering, 0.0), (&overlapping, 40.0)] {
            let gap = outline.distance(from) - reach;
            assert!(
                gap.abs() < TOLERANCE || found.contains(entity) == (gap < 0.0),
                "overlap {gap}"
            );
        }
    }

    match world.nearest(from, 60.0, all).unwrap() {
        Some(entity) => assert_near(
            distance(entity, from).max(0.0),
            closest(from).clamp(0.0, 60.0),
            TOLERANCE,
        ),
        None => assert!(closest(from) > 60.0 - TOLERANCE),
    }

    let hit = world.raycast(from, to, all).unwrap();
    if let Some(hit) = hit {
        assert_near(distance(hit.collider.entity, hit.point), 0.0, TOLERANCE);
        assert_near(hit.normal.length(), 1.0, 1e-3);
        assert!(hit.normal.dot(to - from) < 0.1);
    }
    let end = hit.map_or(to, |hit| hit.point);
    assert!(
        !outlines
            .iter()
            .any(|(_, it)| it.distance(from) > TOLERANCE && it.blocks(from, end))
    );

    let hit = world
        .cast_shape(&circle(8.0), start, to - from, all)
        .unwrap();
    let end = from.lerp(to, hit.map_or(1.0, |hit| hit.fraction));
    match hit {
        Some(hit) if hit.fraction == 0.0 => {
            return assert!(distance(hit.collider.entity, from) < 8.0 + TOLERANCE);
        }
        Some(hit) => {
            assert_near(distance(hit.collider.entity, end), 8.0, TOLERANCE);
            assert_near_point(hit.point + hit.normal * 8.0, end, TOLERANCE);
        }
        None => {}
    }
    assert!((0..=40).all(|step| closest(from.lerp(end, step as f32 / 40.0)) > 8.0 - TOLERANCE));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn casts_agree_with_brute_force_while_things_change(
        start in prop::collection::vec(spawn(), 0..40),
        actions in prop::collection::vec(action(), 50),
    ) {
        let (mut world, mut alive) = (earth(), Vec::new());
        for action in start.into_iter().chain(actions) {
            match action {
                Action::Spawn(kind, body, place) => {
                    let mut parts = vec![place.into(), kind.template()];
                    let bodies = [dynamic(at(0.0, 600.0)), kinematic(at(-600.0, 0.0))];
                    parts.extend(bodies.get(body).filter(|_| kind != Kind::Mover).cloned().map(Template::from));
                    alive.push((world.spawn(&parts, Vec2::ZERO).unwrap(), kind));
                }
                Action::Move(..) | Action::Despawn(_) if alive.is_empty() => {}
                Action::Move(index, place) => world.set_transform(alive[index % alive.len()].0, place).unwrap(),
                Action::Despawn(index) => world.despawn(alive.remove(index % alive.len()).0).unwrap(),
                Action::Step => drop(run(&mut world, 1)),
                Action::Cast(from, to) => check_casts(&mut world, &alive, from, to),
            }
        }
    }
}

#[test]
fn filter_picks_by_layer_sensor_and_entity() {
    let mut world = space();
    let colliders = [
        with(circle(5.0), |it| it.sensor = true),
        circle(5.0),
        with(circle(5.0), |it| it.collision_layer = 2),
    ];
    let mut x = 0.0;
    let [sensor, first, second] = colliders.map(|collider| {
        x += 20.0;
        world.spawn(&parts![collider], at(x, 0.0)).unwrap()
    });
    let all = Filter::default();
    for (filter, expected) in [
        (all, first),
        (
            Filter {
                sensors: true,
                ..all
            },
            sensor,
        ),
        (Filter { mask: 2, ..all }, second),
        (
            Filter {
                exclude: &[first],
                ..all
            },
            second,
        ),
    ] {
        let hit = world.raycast(Vec2::ZERO, at(99.0, 0.0), filter).unwrap();
        assert_eq!(hit.unwrap().collider.entity, expected);
        assert_eq!(
            world.nearest(Vec2::ZERO, f32::INFINITY, filter),
            Ok(Some(expected))
        );
    }
}

#[test]
fn casts_see_a_collider_turned_off_and_on_at_once() {
    let mut world = space();
    let wall = world.spawn(&parts![circle(5.0)], Vec2::ZERO).unwrap();
    for disabled in [true, false, true, false] {
        world
            .edit(wall, |it: &mut Collider| it.disabled = disabled)
            .unwrap();
        for _ in 0..2 {
            assert_eq!(
                world
                    .overlap_point(Vec2::ZERO, Filter::default())
                    .unwrap()
                    .is_empty(),
                disabled
            );
            run(&mut world, 1);
        }
    }
}

#[test]
fn casts_of_no_length_hit_only_what_a_shape_overlaps() {
    let mut world = space();
    floor(&mut world);
    let all = Filter::default();
    for (y, overlaps) in [(-20.0, false), (-2.0, true), (30.0, true)] {
        assert_eq!(world.raycast(at(0.0, y), at(0.0, y), all), Ok(None));
        let start = with(Transform::default(), |it| it.position.y = y);
        let hit = world
            .cast_shape(&rectangle(9.0, 9.0), start, Vec2::ZERO, all)
            .unwrap();
        assert_eq!(
            hit.map(|it| (it.fraction, it.normal.round())),
            overlaps.then_some((0.0, Vec2::NEG_Y))
        );
    }
    assert_refused(world.raycast(Vec2::NAN, Vec2::ZERO, all), "from");
    assert_refused(world.nearest(Vec2::ZERO, -1.0, all), "radius");
    assert_refused(
        world.overlap_shape(&Motion::default(), Transform::default(), all),
        "shape",
    );
}
