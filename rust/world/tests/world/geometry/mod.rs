//! Casts, outlines and masses against exact geometry, at sizes from a pixel to a million.
//!
//! `FERROKIT_SEEDS=1000..5000` tries other shapes.

mod exact;
mod refusals;

use ferrokit_world::{
    AnyComponent, BoundaryCollider, ChainCollider, DebugLine, Entity, Filter, Hit, PolygonCollider,
    RigidBody, Template, Transform, Value, Vec2, World,
};
use glam::DVec2;

use self::exact::*;
use crate::support::*;

/// One random collider in a world.
struct Scene {
    dice: Dice,
    world: World,
    entity: Entity,
    collider: Box<dyn AnyComponent>,
    exact: Exact,
    size: f32,
}

/// Runs a check in many scenes, and reports the first few that fail it.
fn in_scenes(count: u64, most_corners: usize, check: impl Fn(&mut Scene) -> Result<(), String>) {
    let seeds = std::env::var("FERROKIT_SEEDS").map_or(0..count, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    });
    let faults = seeds.filter_map(|seed| {
        let mut dice = Dice::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let size = magnitude(&mut dice, 1.0, 7e5);
        let collider = collider(&mut dice, size, most_corners);
        let position = dice.point(size) * pick(&mut dice, &[0.0, 1.0, 20.0]);
        let (mut world, place) = (space(), place(&mut dice, position));
        let name = collider.dyn_class().name;
        let entity = match world.spawn(
            &[place.into(), Template::Native(collider.boxed())],
            Vec2::ZERO,
        ) {
            Ok(entity) => entity,
            Err(error) => return Some(format!("seed {seed}, {name}: {error}")),
        };
        run(&mut world, dice.below(2));
        let exact = Exact::of(&*collider, place);
        let fault = check(&mut Scene {
            dice,
            world,
            entity,
            collider,
            exact,
            size,
        })
        .err()?;
        Some(format!(
            "seed {seed}, {name} of {size} px at {}: {fault}",
            place.scale
        ))
    });
    let faults: Vec<_> = faults.take(12).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        match $condition {
            true => {}
            false => return Err(format!($($message)*)),
        }
    };
}

impl Scene {
    /// A point of the outline, or of a round shape's core. It is often a corner.
    fn spot(&mut self) -> DVec2 {
        let [a, b] = pick(&mut self.dice, &self.exact.edges);
        let along = self.dice.between(0.0, 1.0);
        a.lerp(b, pick(&mut self.dice, &[0.0, along, along]).into())
    }

    /// A way from a pixel long to as long as the shape.
    fn way(&mut self) -> DVec2 {
        let length = magnitude(&mut self.dice, 1.0, self.size * 4.0);
        DVec2::from_angle(angle(&mut self.dice).into())
            * f64::from(length * pick(&mut self.dice, &[-1.0, 1.0]))
    }

    fn point(&mut self) -> Vec2 {
        (self.spot() + self.way().normalize() * self.exact.radius + self.way()).as_vec2()
    }

    /// A start and a motion that lead through the outline, or close by it.
    fn line(&mut self) -> (Vec2, Vec2) {
        let aim = match self.dice.below(2) {
            0 => self.point().as_dvec2(),
            _ => self.spot() + self.way().normalize() * self.exact.radius,
        };
        let way = self.way();
        (
            (aim - way).as_vec2(),
            (way * f64::from(self.dice.between(0.5, 3.0))).as_vec2(),
        )
    }

    fn probe(&mut self, position: Vec2) -> (Box<dyn AnyComponent>, Transform, Exact) {
        loop {
            let most = pick(&mut self.dice, &[30.0, self.size]);
            let size = magnitude(&mut self.dice, 1.0, most);
            let (shape, place) = (
                collider(&mut self.dice, size, 7),
                place(&mut self.dice, position),
            );
            let exact = Exact::of(&*shape, place);
            if shape.cast::<BoundaryCollider>().is_none()
                && exact.edges.len() * self.exact.edges.len() < 5000
            {
                return (shape, place, exact);
            }
        }
    }

    fn tolerance(&self, probe: &Exact, from: Vec2, motion: Vec2) -> f64 {
        self.exact.tolerance + probe.tolerance + f64::from(from.length() + motion.length()) * 1e-6
    }

    /// Checks the result of a probe's cast from where it is clear of the collider.
    fn check_hit(
        &self,
        probe: &Exact,
        motion: Vec2,
        hit: Option<Hit>,
        tolerance: f64,
    ) -> Result<(), String> {
        let (exact, motion) = (&self.exact, motion.as_dvec2());
        let free = motion * f64::from(hit.map_or(1.0, |it| it.fraction));
        require!(
            !probe.surely_meets(free, exact, tolerance),
            "passed through, {hit:?}"
        );
        let Some(Hit { point, normal, .. }) = hit else {
            return Ok(());
        };
        let (there, point, normal) = (probe.moved(free), point.as_dvec2(), normal.as_dvec2());
        let gap = there.clearance(DVec2::ZERO, exact);
        require!(gap <= tolerance, "stopped {gap} px short");
        let heights = [exact.height(point), there.height(point)];
        require!(
            heights.iter().all(|it| it.abs() <= 2.0 * tolerance),
            "the point is off by {heights:?}, of {tolerance}"
        );
        require!(
            (normal.length() - 1.0).abs() < 1e-5,
            "the normal is {normal}"
        );
        require!(
            normal.dot(motion.normalize()) < 1e-3,
            "the normal {normal} points along {motion}"
        );
        // A side's normal is exact. Near a corner, the normal is that of the probe or of either side.
        let mut near = exact.edges.iter().filter(|it| {
            Exact {
                edges: vec![**it],
                is_solid: false,
                ..*exact
            }
            .height(point)
                < 4.0 * tolerance
        });
        if let (Some([a, b]), None) = (near.next(), near.next())
            && exact.edges.len() != 128
        {
            let along = (point - *a).dot(*b - *a) / a.distance_squared(*b).max(1e-30);
            let (length, room) = (a.distance(*b), 100.0 * tolerance);
            let error = match exact.radius > 0.0 {
                true => {
                    (normal * exact.radius).distance(point - a.lerp(*b, along.clamp(0.0, 1.0)))
                        / exact.radius.max(room * 50.0)
                }
                false if along.min(1.0 - along) * length > room => {
                    normal.dot(*b - *a).abs() / length
                }
                false => 0.0,
            };
            require!(error < 0.02, "the normal {normal} is off by {error}");
        }
        Ok(())
    }
}

#[test]
fn rays_hit_the_exact_outline() {
    in_scenes(600, 200, |scene| {
        for _ in 0..20 {
            let (from, motion) = scene.line();
            let (to, all) = (from + motion, Filter::default());
            let (probe, motion) = (Exact::point(from), to - from);
            let tolerance = scene.tolerance(&probe, from, motion);
            let hit = scene.world.raycast(from, to, all).unwrap();
            require!(
                scene.world.raycast_hits(from, to, all) == Ok(Vec::from_iter(hit)),
                "another list than {hit:?}"
            );
            match scene.exact.height(from.into()) {
                height if height < -tolerance => require!(hit.is_none(), "hit from inside"),
                height if height > tolerance => scene.check_hit(&probe, motion, hit, tolerance)?,
                _ => {}
            }
        }
        Ok(())
    });
}

#[test]
fn shapes_stop_where_they_first_touch() {
    in_scenes(500, 40, |scene| {
        for _ in 0..6 {
            let (from, motion) = scene.line();
            let (shape, place, probe) = scene.probe(from);
            let tolerance = scene.tolerance(&probe, from, motion);
            let hit = scene
                .world
                .cast_shape(&*shape, place, motion, Filter::default())
                .unwrap();
            let overlaps = !scene
                .world
                .overlap_shape(&*shape, place, Filter::default())
                .unwrap()
                .is_empty();
            let name = shape.dyn_class().name;
            if probe.clearance(DVec2::ZERO, &scene.exact) > tolerance {
                require!(!overlaps, "{name} overlaps from afar");
                scene
                    .check_hit(&probe, motion, hit, tolerance)
                    .map_err(|it| format!("{name} {it}"))?;
            } else if probe.surely_meets(DVec2::ZERO, &scene.exact, tolerance) {
                require!(overlaps, "{name} does not overlap");
                require!(
                    hit.is_some_and(|it| it.fraction == 0.0),
                    "{name} starts inside, but {hit:?}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn points_are_covered_and_near_as_in_exact_geometry() {
    in_scenes(600, 200, |scene| {
        for _ in 0..20 {
            let (point, all) = (scene.point(), Filter::default());
            let tolerance = scene.tolerance(&Exact::point(point), point, Vec2::ZERO);
            let height = scene.exact.height(point.into());
            let is_covered = !scene.world.overlap_point(point, all).unwrap().is_empty();
            require!(
                height.abs() < tolerance || is_covered == (height < 0.0),
                "covered at {height}: {is_covered}"
            );
            let mut finds = |radius: f64| {
                scene
                    .world
                    .nearest(point, radius as f32, all)
                    .unwrap()
                    .is_some()
            };
            require!(
                finds((height + tolerance).max(0.0)),
                "not found at {height}"
            );
            require!(
                height < tolerance || !finds(height - tolerance),
                "found before {height}"
            );
        }
        Ok(())
    });
}

#[test]
fn debug_lines_and_masses_follow_the_exact_outline() {
    in_scenes(600, 200, |scene| {
        let (exact, lines) = (&scene.exact, DebugLine::all(&scene.world, 1.0));
        let is_round = exact.radius > 0.0;
        // The last line of a circle is its spoke.
        for end in lines
            .iter()
            .rev()
            .skip(usize::from(is_round))
            .flat_map(|it| [it.from, it.to])
        {
            let height = exact.height(end.into());
            require!(
                height.abs() <= exact.tolerance,
                "a corner is off by {height}"
            );
        }
        let drawn = Exact {
            edges: lines
                .iter()
                .map(|it| [it.from.into(), it.to.into()])
                .collect(),
            is_solid: false,
            ..*exact
        };
        // The end of a crack is not drawn where it is too thin for `f32`.
        for corner in exact.edges.iter().flatten().filter(|_| !is_round) {
            require!(
                drawn.height(*corner) <= exact.tolerance * 50.0,
                "the corner {corner} is missing"
            );
        }
        let most = exact.perimeter() * 1.001 + exact.tolerance * lines.len() as f64;
        require!(
            is_round || drawn.perimeter() <= most,
            "more is drawn than the outline"
        );

        let body = with(RigidBody::default(), |it| it.mass_from_density = true);
        scene.world.add(scene.entity, &body.into()).unwrap();
        let Ok(Value::Float(mass)) =
            call::<RigidBody>(&mut scene.world, scene.entity, "get_effective_mass", &[])
        else {
            unreachable!()
        };
        let is_weightless = scene.collider.cast::<ChainCollider>().is_some()
            || scene.collider.cast::<BoundaryCollider>().is_some();
        let expected = if is_weightless {
            1.0
        } else {
            exact.area() / 1e4
        };
        let room = expected * 1e-3 + exact.perimeter() * exact.tolerance / 1e4;
        require!(
            (mass - expected).abs() <= room,
            "it weighs {mass}, not {expected}"
        );
        Ok(())
    });
}

#[test]
fn bodies_come_to_rest_on_the_exact_outline() {
    in_scenes(250, 40, |scene| {
        let is_one_sided = scene
            .collider
            .cast()
            .is_some_and(|it: &ChainCollider| it.one_sided);
        let (from, motion) = scene.line();
        let size = scene.dice.between(8.0, 30.0);
        let shape = collider(&mut scene.dice, size, 7);
        let place = Transform {
            position: from,
            rotation: angle(&mut scene.dice),
            scale: Vec2::ONE,
        };
        let (probe, all) = (Exact::of(&*shape, place), Filter::default());
        let hit = scene.world.cast_shape(&*shape, place, motion, all).unwrap();
        // Further out, `f32` is too coarse for the solver.
        let Some(hit) =
            hit.filter(|it| it.fraction > 0.0 && it.point.length() < 5e4 && !is_one_sided)
        else {
            return Ok(());
        };
        if probe.area() < 50.0 || probe.area() > 1e5 {
            return Ok(());
        }
        let settings = with(scene.world.settings(), |it| {
            it.gravity = -hit.normal * 300.0
        });
        scene.world.set_settings(settings).unwrap();
        let body = with(RigidBody::default(), |it| it.linear_damp = 3.0);
        let parts = [place.into(), body.into(), Template::Native(shape.boxed())];
        let body = scene.world.spawn(&parts, motion * hit.fraction).unwrap();
        for _ in 0..12 {
            run(&mut scene.world, 10);
            let now = Exact::of(&*shape, scene.world.transform(body).unwrap());
            let tolerance = 1.5 + now.tolerance + scene.exact.tolerance;
            // In a narrow gap, only a short move frees it.
            let is_deep = [0.1, 0.3, 1.0]
                .into_iter()
                .all(|it| now.surely_meets(DVec2::ZERO, &scene.exact, tolerance * it));
            require!(!is_deep, "{} sank in", shape.dyn_class().name);
            let is_still = velocity(&scene.world, body).length() < 0.01;
            let gap = now.clearance(DVec2::ZERO, &scene.exact);
            require!(
                !is_still || gap < tolerance,
                "{} floats {gap} px above it",
                shape.dyn_class().name
            );
        }
        Ok(())
    });
}

#[test]
fn no_ray_leaves_a_closed_room_by_a_corner() {
    for seed in 0..200 {
        let (mut dice, mut world) = (Dice::new(seed), space());
        let (size, count) = (magnitude(&mut dice, 1.0, 4e5), 3 + dice.below(20));
        let spoke = |it: usize| Vec2::from_angle(it as f32 * std::f32::consts::TAU / count as f32);
        let corners: Vec<_> = (0..count)
            .map(|it| spoke(it) * size * dice.between(0.5, 1.0))
            .collect();
        let centre = dice.point(size * 3.0);
        let place = place(&mut dice, centre);
        let line = |points: &[Vec2]| {
            with(ChainCollider::default(), |it| {
                (it.points, it.closed) = (points.to_vec(), true)
            })
        };
        let wall = |it: usize| {
            let (a, b) = (corners[it], corners[(it + 1) % count]);
            match (seed + it as u64) % 3 {
                0 => line(&[a, b]).into(),
                _ => with(PolygonCollider::default(), |it| {
                    it.points = vec![a, b, a + b]
                })
                .into(),
            }
        };
        let walls: Vec<Template> = match seed % 2 {
            0 => vec![line(&corners).into()],
            _ => (0..count).map(wall).collect(),
        };
        for wall in walls {
            world.spawn(&[place.into(), wall], Vec2::ZERO).unwrap();
        }
        let placed =
            |point: Vec2| centre + Vec2::from_angle(place.rotation).rotate(point * place.scale);
        let froms: Vec<_> = corners
            .iter()
            .map(|_| placed(dice.point(size * 0.15)))
            .collect();
        let tos: Vec<_> = (froms.iter().zip(&corners))
            .map(|(from, it)| from.lerp(placed(*it), 2.5))
            .collect();
        let hits = world
            .raycast_batch(&froms, &tos, Filter::default())
            .unwrap();
        assert!(
            hits.iter()
                .all(|it| it.is_some_and(|it| it.fraction < 0.401)),
            "seed {seed}: {hits:?}"
        );
    }
}

#[test]
fn ray_lists_what_single_rays_find_one_after_the_other() {
    for seed in 0..20 {
        let (mut dice, mut world) = (Dice::new(seed), space());
        for _ in 0..40 {
            let (shape, position) = (collider(&mut dice, 30.0, 9), dice.point(200.0));
            world
                .spawn(
                    &[place(&mut dice, position).into(), Template::Native(shape)],
                    Vec2::ZERO,
                )
                .unwrap();
            run(&mut world, usize::from(dice.below(20) == 0));
        }
        let ends: Vec<_> = (0..40).map(|_| dice.point(300.0)).collect();
        let (froms, tos) = ends.split_at(20);
        let batch = world.raycast_batch(froms, tos, Filter::default()).unwrap();
        for ((from, to), first) in froms.iter().zip(tos).zip(batch) {
            let (mut exclude, mut found) = (Vec::new(), Vec::new());
            while let Some(hit) = world
                .raycast(
                    *from,
                    *to,
                    Filter {
                        exclude: &exclude,
                        ..Filter::default()
                    },
                )
                .unwrap()
            {
                exclude.push(hit.collider.entity);
                found.push(hit);
            }
            assert_eq!(first, found.first().copied());
            assert_eq!(world.raycast_hits(*from, *to, Filter::default()), Ok(found));
        }
        assert_refused(world.raycast_batch(froms, &[], Filter::default()), "tos");
        assert_refused(
            world.raycast_batch(&[Vec2::NAN], &[Vec2::X], Filter::default()),
            "froms",
        );
    }
}

#[test]
fn pile_stays_on_rough_ground_however_that_is_cut_up() {
    for seed in 0..24 {
        let (mut dice, mut world) = (Dice::new(seed), earth());
        let (mut top, roughness) = (vec![at(-110.0, -400.0)], magnitude(&mut dice, 0.1, 30.0));
        let mut x = -100.0;
        while x < 100.0 {
            top.push(at(x, dice.between(-roughness, roughness)));
            x += magnitude(&mut dice, 1.0, 40.0);
        }
        top.push(at(x + 10.0, -400.0));
        let solid =
            |points: &[Vec2]| with(PolygonCollider::default(), |it| it.points = points.to_vec());
        let walls = [
            at(x + 60.0, -400.0),
            at(x + 60.0, 90.0),
            at(-160.0, 90.0),
            at(-160.0, -400.0),
        ];
        let whole = solid(&[&top[..], &walls].concat());
        let triangles = top.windows(2).flat_map(|it| {
            let [a, b, c, d] = [it[0], it[1], it[1].with_y(90.0), it[0].with_y(90.0)];
            parts![solid(&[a, b, c]), solid(&[a, c, d])]
        });
        let ground: Vec<Template> = match seed % 3 {
            0 => vec![whole.clone().into()],
            1 => triangles.collect(),
            _ => vec![with(ChainCollider::default(), |it| it.points = top.clone()).into()],
        };
        for part in ground {
            world.spawn(&[part], Vec2::ZERO).unwrap();
        }
        let mut bodies = Vec::new();
        while bodies.len() < 10 {
            let mut shape = collider(&mut dice, 14.0, 6);
            shape.cast_mut::<ferrokit_world::Collider>().unwrap().offset = Vec2::ZERO;
            if (80.0..1e4).contains(&Exact::of(&*shape, Transform::default()).area()) {
                let place = at(
                    (bodies.len() % 5) as f32 * 32.0 - 64.0,
                    -60.0 - (bodies.len() / 5 * 32) as f32,
                );
                let parts = [
                    dynamic(dice.point(100.0)).into(),
                    Template::Native(shape.boxed()),
                ];
                bodies.push((world.spawn(&parts, place).unwrap(), shape));
            }
        }
        run(&mut world, 240);
        let ground = Exact::of(&whole, Transform::default());
        for (body, shape) in bodies {
            let now = Exact::of(&*shape, world.transform(body).unwrap());
            let lowest = now
                .edges
                .iter()
                .fold(f64::MAX, |low, it| ground.height(it[0]).min(low));
            let (height, place) = (lowest - now.radius, position(&world, body));
            assert!(
                height > -1.0 && place.y < 40.0,
                "seed {seed}: {shape:?} is {height} px high at {place}"
            );
        }
    }
}
