//! Where in each cell of a flow field a follower of one size can stand, and which cells it can walk
//! between.
//!
//! It is worked out as it is asked, and forgotten where the walls change. So it always tells of the
//! walls as they are now, and snapshots leave it out.

use glam::{DVec2, IVec2, Vec2};
use rapier2d::parry::bounding_volume::Aabb;

use crate::walls::{Obstacles, Walls};

/// The way round a corner is tested with this share of the radius, since straight lines cut its arc.
const ROUNDING: f32 = 0.98;

/// How often such a line is halved.
const MOST_HALVINGS: u32 = 3;

/// Where a search for a place to stand starts, in cells from the centre.
const PROBES: [[f64; 2]; 5] = [
    [0.0, 0.0],
    [-0.3, -0.3],
    [0.3, -0.3],
    [-0.3, 0.3],
    [0.3, 0.3],
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    /// The follower fits nowhere in the cell.
    None,
    /// It fits at the anchor, with walls near.
    Tight,
    /// It can go from anywhere in the cell to the centre of each neighbour.
    Open,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    cell: IVec2,
    /// The place in the cell through which ways lead.
    pub anchor: Vec2,
    pub room: Room,
    /// Whether it leads on to the right and down, once that was asked.
    links: [Option<bool>; 2],
}

const UNKNOWN: Site = Site {
    cell: IVec2::MAX,
    anchor: Vec2::ZERO,
    room: Room::None,
    links: [None; 2],
};

/// All that a chart depends on, beside the walls.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms {
    pub cell_size: f32,
    /// The followers' radius.
    pub radius: f32,
    pub mask: u32,
    /// The slot of the field's entity, whose own colliders are no walls.
    pub owner: u32,
    /// How many cells wide the field is.
    pub side: i32,
}

impl Terms {
    #[inline]
    pub fn cell_of(&self, point: Vec2) -> IVec2 {
        let scaled = point / self.cell_size;
        let cut = scaled.as_ivec2();
        cut - IVec2::from(cut.as_vec2().cmpgt(scaled))
    }

    #[inline]
    pub fn level<'a>(&self, walls: &'a mut Walls) -> Obstacles<'a> {
        walls.obstacles(self.mask, self.owner).of_level()
    }
}

pub(super) struct Chart {
    pub terms: Terms,
    /// A square that repeats, and is as large as the field. So it keeps its cells as the field moves.
    sites: Vec<Site>,
    side: usize,
}

impl Chart {
    pub fn new(terms: Terms) -> Self {
        let side = (terms.side as usize).next_power_of_two();
        Self {
            terms,
            sites: vec![UNKNOWN; side * side],
            side,
        }
    }

    /// Forgets the cells that a change of the walls in an area can affect.
    pub fn forget(&mut self, area: &Aabb) {
        let reach = self.terms.radius + 3.0 * self.terms.cell_size;
        let [first, last] = [area.mins - reach, area.maxs + reach].map(|it| self.terms.cell_of(it));
        for y in (first.y..=last.y).take(self.side) {
            for x in (first.x..=last.x).take(self.side) {
                let index = self.index(IVec2::new(x, y));
                let cell = self.sites[index].cell;
                if cell.cmpge(first).all() && cell.cmple(last).all() {
                    self.sites[index] = UNKNOWN;
                }
            }
        }
    }

    #[inline]
    pub fn site(&mut self, walls: &mut Walls, cell: IVec2) -> Site {
        let index = self.index(cell);
        if self.sites[index].cell != cell {
            self.sites[index] = self.survey(walls, cell);
        }
        self.sites[index]
    }

    /// Whether a follower can walk from a cell to its neighbour along an axis, forward or back.
    #[inline]
    pub fn leads(&mut self, walls: &mut Walls, cell: IVec2, axis: usize, sign: i32) -> bool {
        let step = IVec2::AXES[axis];
        let first = if sign > 0 { cell } else { cell - step };
        let own = self.site(walls, first);
        own.links[axis].unwrap_or_else(|| {
            let other = self.site(walls, first + step);
            let leads = own.room != Room::None
                && other.room != Room::None
                && self.is_passable(
                    &mut self.terms.level(walls),
                    own.anchor.into(),
                    other.anchor.into(),
                    MOST_HALVINGS,
                );
            let index = self.index(first);
            *self.sites[index].links[axis].insert(leads)
        })
    }

    #[inline(never)]
    fn survey(&self, walls: &mut Walls, cell: IVec2) -> Site {
        let Terms {
            cell_size, radius, ..
        } = self.terms;
        let (size, mut level) = (f64::from(cell_size), self.terms.level(walls));
        let centre = (cell.as_dvec2() + 0.5) * size;
        let site = |anchor: DVec2, room, links| Site {
            cell,
            anchor: anchor.as_vec2(),
            room,
            links: [links; 2],
        };
        if level.deepest(centre, radius + 1.1 * cell_size).is_none() {
            return site(centre, Room::Open, Some(true));
        }
        let is_inside = |it: &DVec2| (*it - centre).abs().max_element() <= size * 0.51;
        let stand = |probe| {
            self.stand(&mut level, centre + DVec2::from(probe) * size)
                .filter(is_inside)
        };
        match PROBES.into_iter().find_map(stand) {
            Some(anchor) => site(anchor, Room::Tight, None),
            None => site(centre, Room::None, Some(false)),
        }
    }

    /// The place near a point where a follower touches no wall, if the point is outside the walls.
    fn stand(&self, level: &mut Obstacles, point: DVec2) -> Option<DVec2> {
        if level.around(point).is_some() {
            return None;
        }
        let place = level.settle(point, self.terms.radius);
        level
            .deepest(place, self.terms.radius)
            .is_none()
            .then_some(place)
    }

    /// Whether a follower gets from one place to another, by a way with bends that go round a corner.
    #[inline(never)]
    fn is_passable(&self, level: &mut Obstacles, from: DVec2, to: DVec2, halvings: u32) -> bool {
        if level
            .cast(from, to - from, self.terms.radius * ROUNDING)
            .is_none()
        {
            return true;
        }
        let middle = from.midpoint(to);
        let is_near = |it: &DVec2| it.distance(middle) <= from.distance(to);
        halvings > 0
            && self
                .stand(level, middle)
                .filter(is_near)
                .is_some_and(|bend| {
                    self.is_passable(level, from, bend, halvings - 1)
                        && self.is_passable(level, bend, to, halvings - 1)
                })
    }

    /// Turns a direction away from a wall that a follower with corners, which reach this far, is about
    /// to catch on. Friction, or a character's `wall_min_slide_angle`, would hold it there.
    pub fn deflect(&self, walls: &mut Walls, place: Vec2, direction: Vec2, reach: f32) -> Vec2 {
        let ahead = (direction * reach / 2.0).into();
        let bump = self.terms.level(walls).cast(place.into(), ahead, reach);
        let along = bump.map(|it| direction.reject_from_normalized(it.normal.as_vec2()));
        match along.filter(|it| it.length_squared() > 0.04) {
            Some(along) => (along.normalize() + direction / 2.0).normalize(),
            None => direction,
        }
    }

    #[inline]
    fn index(&self, cell: IVec2) -> usize {
        (cell.y as usize & (self.side - 1)) * self.side + (cell.x as usize & (self.side - 1))
    }
}
