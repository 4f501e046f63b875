//! The scenes, in terms that both engines have. Lengths are pixels, with y down.

use ferrokit_world::Vec2;

/// The width of each body, and of a tile.
pub const SIZE: f32 = 16.0;

/// How fast the drum turns, in rad/s.
pub const DRUM_SPEED: f32 = 0.4;

/// A character is an upright capsule.
pub const CHARACTER_RADIUS: f32 = 6.0;
pub const CHARACTER_HEIGHT: f32 = 24.0;

#[derive(Clone, Copy)]
pub struct Block {
    pub centre: Vec2,
    pub size: Vec2,
}

#[derive(Default)]
pub struct Scene {
    pub walls: Vec<Block>,
    /// The walls of a kinematic body that turns around the origin.
    pub drum: Vec<Block>,
    /// Where each dynamic body starts. Each weighs 1 kg.
    pub bodies: Vec<Vec2>,
    pub is_round: bool,
    pub can_sleep: bool,
    /// Pins from a body to another one or to the world, at the centre of the first.
    pub pins: Vec<(usize, Option<usize>)>,
    pub characters: Vec<Vec2>,
    /// The steps that run before the time is taken.
    pub settling_steps: u32,
    /// Whether the bodies should stay where they start.
    is_at_rest: bool,
}

fn block(left: f32, top: f32, width: f32, height: f32) -> Block {
    let size = Vec2::new(width, height);
    let centre = Vec2::new(left, top) + size / 2.0;
    Block { centre, size }
}

/// Rows of points from the origin upwards. Every other row is shifted, so that nothing balances.
fn grid(count: usize, columns: usize) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| {
        let (column, row) = ((index % columns) as f32, (index / columns) as f32);
        Vec2::new(column - columns as f32 / 2.0 + row % 2.0 * 0.3, -row - 0.5) * (SIZE + 2.0)
    })
}

impl Scene {
    pub fn named(name: &str) -> Option<Self> {
        let pit = || {
            vec![
                block(-1100.0, 0.0, 2200.0, 100.0),
                block(-1100.0, -3000.0, 100.0, 3000.0),
                block(1000.0, -3000.0, 100.0, 3000.0),
            ]
        };
        let row = |row: u8| {
            (0..100 - row).map(move |it| {
                Vec2::new(
                    f32::from(it) - f32::from(99 - row) / 2.0,
                    -f32::from(row) - 0.5,
                ) * SIZE
            })
        };
        Some(match name {
            "circles" => Self {
                walls: pit(),
                bodies: grid(5000, 100).collect(),
                is_round: true,
                ..Self::default()
            },
            "pyramid" => Self {
                walls: pit(),
                bodies: (0..100).flat_map(row).collect(),
                is_at_rest: true,
                ..Self::default()
            },
            "tumbler" => Self::tumbler(),
            "joints" => Self::joints(),
            "level" => Self::level(),
            _ => return None,
        })
    }

    fn tumbler() -> Self {
        let sides = [-640.0, 600.0].map(|at| {
            [
                block(at, -640.0, 40.0, 1280.0),
                block(-640.0, at, 1280.0, 40.0),
            ]
        });
        Self {
            drum: sides.concat(),
            bodies: grid(2000, 50)
                .map(|it| it + Vec2::new(0.0, 500.0))
                .collect(),
            settling_steps: 60,
            ..Self::default()
        }
    }

    /// A net of 50 by 50 that hangs from its top row.
    fn joints() -> Self {
        const SIDE: usize = 50;
        let place =
            |index: usize| Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) * (SIZE + 4.0);
        let above = (0..SIDE * SIDE).map(|it| (it, it.checked_sub(SIDE)));
        let beside = (0..SIDE * SIDE)
            .filter(|it| it % SIDE > 0)
            .map(|it| (it, Some(it - 1)));
        Self {
            bodies: (0..SIDE * SIDE).map(place).collect(),
            pins: above.chain(beside).collect(),
            is_round: true,
            is_at_rest: true,
            ..Self::default()
        }
    }

    /// Ten floors of uneven ground, in blocks of 32 tiles. Stacks of five crates sleep on every
    /// other block, and 200 characters walk on the rest.
    fn level() -> Self {
        let mut scene = Self {
            can_sleep: true,
            settling_steps: 240,
            is_at_rest: true,
            ..Self::default()
        };
        for (floor, column) in (0..10_u16).flat_map(|floor| (0..40_u16).map(move |it| (floor, it)))
        {
            let corner =
                Vec2::new(f32::from(column * 32), f32::from(floor * 16 + column % 3)) * SIZE;
            scene
                .walls
                .push(block(corner.x, corner.y, 32.0 * SIZE, 4.0 * SIZE));
            if column % 2 == 1 {
                scene
                    .characters
                    .push(corner + Vec2::new(12.0 * SIZE, -CHARACTER_HEIGHT));
                continue;
            }
            let crate_at = |it: u8| {
                corner + Vec2::new(f32::from(it / 5 * 5 + 5), -f32::from(it % 5) - 0.5) * SIZE
            };
            scene.bodies.extend((0..25).map(crate_at));
        }
        scene
    }

    /// How well the scene was played, given where everything ended.
    pub fn quality(&self, positions: &[Vec2]) -> String {
        let floor = (self.walls.iter().map(|it| it.centre.y)).fold(f32::MIN, f32::max);
        let is_lost = |it: &&Vec2| match (self.drum.is_empty(), self.walls.is_empty()) {
            (false, _) => it.length() > 640.0 * std::f32::consts::SQRT_2,
            (true, false) => it.y > floor,
            (true, true) => !it.is_finite(),
        };
        let lost = positions.iter().filter(is_lost).count();
        let shifts = || {
            self.bodies
                .iter()
                .zip(positions)
                .map(|(start, end)| *end - *start)
        };
        if self.is_at_rest {
            let sinking = shifts().map(|it| it.y).fold(0.0, f32::max);
            let drift = shifts().map(|it| it.x.abs()).fold(0.0, f32::max);
            return format!("sinks {sinking:.1} px, drifts {drift:.1} px, {lost} lost");
        }
        // Two bodies whose centres are closer than their width overlap by at least the difference.
        let nearest = |(index, it): (usize, &Vec2)| {
            positions[..index]
                .iter()
                .map(|other| it.distance(*other))
                .fold(SIZE, f32::min)
        };
        let overlap = SIZE
            - positions
                .iter()
                .enumerate()
                .map(nearest)
                .fold(SIZE, f32::min);
        format!("overlaps {overlap:.1} px, {lost} lost")
    }
}
