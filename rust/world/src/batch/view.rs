//! What the host knows about the screen.

use glam::{Affine2, Mat2, Vec2};

use crate::Color;

/// How many lights Godot applies to one canvas item.
pub const MOST_LIGHTS: usize = 15;

/// A rectangle, by two opposite corners.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// Larger than any world.
    pub const EVERYWHERE: Self = Self {
        min: Vec2::splat(-1e12),
        max: Vec2::splat(1e12),
    };

    /// From its top left corner and its size.
    #[inline]
    pub fn new(position: Vec2, size: Vec2) -> Self {
        Self {
            min: position,
            max: position + size,
        }
    }

    /// Its width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The smallest rectangle around both.
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// What both cover, unless that is nothing.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmplt(max).all().then_some(Self { min, max })
    }

    /// With a margin on each side.
    pub fn grow(self, margin: Vec2) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// Whether `other` lies within it.
    pub fn encloses(self, other: Self) -> bool {
        self.merge(other) == self
    }

    /// Its bounds after a transform.
    #[inline]
    pub fn transformed(self, transform: &Affine2) -> Self {
        let centre = transform.transform_point2((self.min + self.max) * 0.5);
        let half = transform.matrix2.abs() * (self.size() * 0.5);
        Self {
            min: centre - half,
            max: centre + half,
        }
    }

    /// How far its farthest corner is from the origin.
    pub(crate) fn reach(self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }

    #[inline(always)]
    pub(crate) fn is_near(self, point: Vec2, distance: f32) -> bool {
        (point.x + distance >= self.min.x)
            & (point.x - distance <= self.max.x)
            & (point.y + distance >= self.min.y)
            & (point.y - distance <= self.max.y)
    }
}

/// Evenly spaced heights without end, such as those of a tile map's rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rows {
    /// Any one of them.
    pub height: f32,
    /// The distance from one to the next, above 0.
    pub spacing: f32,
    /// Whether a row is drawn before a sprite at its very height, and not after it.
    pub is_earlier: bool,
}

impl Rows {
    /// The greatest height of a sprite that has the same rows below it as one at `y`.
    fn next(&self, y: f32) -> f32 {
        let count = (y - self.height) / self.spacing;
        match self.is_earlier {
            true => (self.height + (count.floor() + 1.0) * self.spacing).next_down(),
            false => self.height + count.ceil() * self.spacing,
        }
    }
}

/// The heights of what else is y-sorted among the sprites. No batch reaches across one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Barriers {
    /// Single ones, ascending. Each is drawn after a sprite at its very height.
    pub heights: Vec<f32>,
    /// Repeating ones.
    pub rows: Vec<Rows>,
}

impl Barriers {
    /// The first one at or below `y` on the screen.
    pub(crate) fn next(&self, y: f32) -> f32 {
        let single = (self.heights).get(self.heights.partition_point(|it| *it < y));
        let first = single.copied().unwrap_or(f32::INFINITY);
        self.rows
            .iter()
            .map(|it| it.next(y))
            .fold(first, f32::min)
            .max(y)
    }
}

/// How to draw a frame.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// The parts of the world that are seen. What lies outside all of them is left out.
    pub areas: Vec<Rect>,
    /// Set if sprites are sorted by y.
    pub y_sort: Option<Barriers>,
    /// Whether pictures lie on whole pixels.
    pub snaps_to_pixels: bool,
    /// The bounds of the lights, if there are more than [`MOST_LIGHTS`].
    pub lights: Vec<Rect>,
    /// Turns the world's axes into those of `lights`, which are the screen's.
    pub to_screen: Mat2,
    /// Set if the renderer wants linear colours: the colour by which it multiplies all batches.
    pub linear_modulate: Option<Color>,
    /// Whether a batch may have several pages.
    pub shares_pages: bool,
    /// How many pixels of the screen a pixel of a font should have.
    pub oversampling: f32,
}

impl Default for View {
    fn default() -> Self {
        Self {
            areas: vec![Rect::EVERYWHERE],
            y_sort: None,
            snaps_to_pixels: false,
            lights: Vec::new(),
            to_screen: Mat2::IDENTITY,
            linear_modulate: None,
            shares_pages: true,
            oversampling: 1.0,
        }
    }
}

impl View {
    /// The bounds of all areas.
    pub fn bounds(&self) -> Rect {
        (self.areas.iter().copied().reduce(Rect::merge)).unwrap_or_default()
    }

    /// A test of whether anything within a distance of a point may be seen.
    #[inline(always)]
    pub(crate) fn sight(&self) -> impl Fn(Vec2, f32) -> bool + Copy + '_ {
        let (bounds, areas) = (self.bounds(), &self.areas[..]);
        move |point, distance| {
            bounds.is_near(point, distance)
                && (areas.len() == 1 || areas.iter().any(|it| it.is_near(point, distance)))
        }
    }

    /// Where a point is drawn.
    #[inline(always)]
    pub(crate) fn snap(&self, point: Vec2) -> Vec2 {
        match self.snaps_to_pixels {
            true => (point + 0.5).floor(),
            false => point,
        }
    }

    /// A height that sorts after everything in sight.
    pub(crate) fn foreground(&self) -> f32 {
        let bounds = self.bounds();
        (self.y_sort.as_ref()).map_or(0.0, |_| (bounds.max.y + bounds.size().y).ceil())
    }
}
