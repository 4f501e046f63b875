//! Cuts an outline into convex pieces.

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation as _};

use crate::collision::rounding;

const MOST_CORNERS: usize = 4096;

/// In square pixels.
const LEAST_AREA: f64 = 1e-6;

const NO_AREA: &str = "an outline that encloses an area";
const CROSSING: &str = "an outline that does not cross itself";

type Triangulation = ConstrainedDelaunayTriangulation<Point2<f64>>;

/// Convex polygons that together fill an outline, or else what kind of outline it takes.
///
/// The outline may touch itself, as one does that leads to a hole and back.
pub(super) fn convex_pieces(points: &[Vec2]) -> Result<Vec<Vec<DVec2>>, &'static str> {
    if points.len() > MOST_CORNERS {
        return Err("an outline of at most 4096 points");
    }
    if !points.iter().all(|it| it.is_finite()) {
        return Err(NO_AREA);
    }
    let mut outline: Vec<_> = points.iter().map(|it| it.as_dvec2() + 0.0).collect();
    outline.dedup();
    if outline.len() > 1 && outline.first() == outline.last() {
        outline.pop();
    }
    if outline.len() < 3 {
        return Err(NO_AREA);
    }
    if area(&outline) < 0.0 {
        outline.reverse();
    }
    // Rounding makes a straight side of several points wavy, which would cut it into slivers.
    let straight = straightened(&outline);
    let pieces = match is_convex(&straight) {
        true => vec![straight],
        false if straight.len() < 3 => return Err(NO_AREA),
        // A side that was straightened may now cross a corner that touched it.
        false => cut(&straight).or_else(|_| cut(&outline))?,
    };
    match pieces.iter().map(|it| area(it)).sum::<f64>() >= LEAST_AREA {
        true => Ok(pieces),
        false => Err(NO_AREA),
    }
}

/// The corners of the smallest convex polygon around some points, with a positive area.
pub(super) fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    // Parry's own hull works in `f32`, and leaves out the corners of a gentle curve.
    points.iter_mut().for_each(|it| *it += 0.0);
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Vec<Vec2> = Vec::with_capacity(points.len() + 1);
    for _ in 0..2 {
        let start = hull.len();
        for point in &points {
            while let [.., a, b] = hull[start..]
                && turn(a.as_dvec2(), b.as_dvec2(), point.as_dvec2()) <= 0.0
            {
                hull.pop();
            }
            hull.push(*point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// Positive where an outline with a positive area bends outwards.
fn turn(before: DVec2, corner: DVec2, after: DVec2) -> f64 {
    (corner - before).perp_dot(after - corner)
}

fn area(outline: &[DVec2]) -> f64 {
    let fan = (outline.windows(2)).map(|it| (it[0] - outline[0]).perp_dot(it[1] - outline[0]));
    fan.sum::<f64>() / 2.0
}

fn is_less(a: DVec2, b: DVec2) -> bool {
    (a.x, a.y) < (b.x, b.y)
}

fn is_convex(outline: &[DVec2]) -> bool {
    let corners =
        || (0..outline.len()).map(|at| [0, 1, 2].map(|it| outline[(at + it) % outline.len()]));
    // A star bends outwards at each corner too, but it goes round more than once.
    let leftmost = corners().filter(|[a, b, c]| is_less(*b, *a) && is_less(*b, *c));
    outline.len() >= 3 && leftmost.count() == 1 && corners().all(|[a, b, c]| turn(a, b, c) > 0.0)
}

/// The outline without the points that lie on a side, as nearly as `f32` can tell.
fn straightened(outline: &[DVec2]) -> Vec<DVec2> {
    let count = outline.len();
    let start = (1..count).fold(0, |best, at| match is_less(outline[at], outline[best]) {
        true => at,
        false => best,
    });
    let point = |at: usize| outline[(start + at) % count];
    let is_straight = |from: usize, to: usize| {
        let (origin, side) = (point(from), point(to) - point(from));
        let slack = rounding(origin.abs().max(point(to).abs()).max_element()) / 2.0;
        (from + 1..to).map(|at| point(at) - origin).all(|it| {
            let along = (it.dot(side) / side.length_squared()).clamp(0.0, 1.0);
            it.distance(side * along) <= slack
        })
    };
    let (mut kept, mut from) = (vec![point(0)], 0);
    for at in 1..count {
        if !is_straight(from, at + 1) {
            kept.push(point(at));
            from = at;
        }
    }
    kept
}

/// Triangulates an outline, and joins the triangles for as long as they stay convex.
fn cut(outline: &[DVec2]) -> Result<Vec<Vec<DVec2>>, &'static str> {
    let mut mesh = Triangulation::new();
    let mut corners = vec![FixedVertexHandle::from_index(0); outline.len()];
    // In the order of the outline, each point could undo most of the triangles before it.
    let mut order: Vec<usize> = (0..outline.len()).collect();
    order.sort_by_key(|at| at.reverse_bits());
    for at in order {
        let point = spade::mitigate_underflow(Point2::new(outline[at].x, outline[at].y));
        corners[at] = mesh.insert(point).map_err(|_| NO_AREA)?;
    }

    // How often the outline runs along each directed edge.
    let mut runs = FxHashMap::<usize, i32>::default();
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let edges = mesh.try_add_constraint(*from, *to);
        if edges.is_empty() && from != to {
            return Err(CROSSING);
        }
        for edge in edges {
            *runs.entry(edge.index()).or_default() += 1;
            *runs.entry(edge.rev().index()).or_default() -= 1;
        }
    }

    // How often it winds round each triangle, from the outside in.
    let mut windings = vec![None; mesh.num_all_faces()];
    windings[mesh.outer_face().index()] = Some(0);
    let mut open: Vec<_> = mesh.convex_hull().map(|edge| (edge.rev(), 0)).collect();
    while let Some((edge, outside)) = open.pop() {
        if windings[edge.face().index()].is_none() {
            let winding = outside + runs.get(&edge.index()).unwrap_or(&0);
            windings[edge.face().index()] = Some(winding);
            open.extend([edge.next(), edge.prev()].map(|it| (it.rev(), winding)));
        }
    }
    if windings.iter().any(|it| !matches!(it, Some(0 | 1))) {
        return Err(CROSSING);
    }

    // Each directed edge of a piece knows the edges after and before it.
    let edges = || mesh.directed_edges();
    let is_inside = |face: usize| windings[face] == Some(1);
    let mut is_left: Vec<_> = edges().map(|it| is_inside(it.face().index())).collect();
    let mut next: Vec<_> = edges().map(|it| it.next().index()).collect();
    let mut previous: Vec<_> = edges().map(|it| it.prev().index()).collect();
    let starts: Vec<_> = (edges().map(|it| it.from().position()))
        .map(|it| DVec2::new(it.x, it.y))
        .collect();
    let mut cuts: Vec<_> = (mesh.undirected_edges().map(|it| it.as_directed()))
        .map(|it| (it.index(), it.rev().index(), it.length_2()))
        .filter(|(edge, twin, _)| is_left[*edge] && is_left[*twin])
        .collect();
    cuts.sort_by(|a, b| b.2.total_cmp(&a.2));
    for (edge, twin, _) in cuts {
        let joints = [(previous[edge], next[twin]), (previous[twin], next[edge])];
        let bends = |(a, b): (usize, usize)| turn(starts[a], starts[b], starts[next[b]]) > 0.0;
        if joints.into_iter().all(bends) {
            for (a, b) in joints {
                (next[a], previous[b]) = (b, a);
            }
            (is_left[edge], is_left[twin]) = (false, false);
        }
    }

    let mut pieces = Vec::new();
    for mut edge in 0..is_left.len() {
        let mut piece = Vec::new();
        while std::mem::take(&mut is_left[edge]) {
            piece.push(starts[edge]);
            edge = next[edge];
        }
        pieces.extend(Some(piece).filter(|it| !it.is_empty()));
    }
    Ok(pieces)
}
