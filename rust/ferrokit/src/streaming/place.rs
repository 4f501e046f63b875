//! Where a node is, in 2D relative to the streamer and in 3D globally.

use godot::prelude::*;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Flat(Transform2D),
    Spatial(Transform3D),
}

/// Godot refuses to tell this outside the tree, where games save in `_exit_tree`.
fn global_3d(node: &Gd<Node3D>) -> Transform3D {
    match (node.is_inside_tree(), parent_3d(node)) {
        (true, _) => node.get_global_transform(),
        (false, Some(parent)) => global_3d(&parent) * node.get_transform(),
        (false, None) => node.get_transform(),
    }
}

fn parent_3d(node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    parent?.try_cast().ok()
}

/// A transform that has no inverse, such as one with a scale of 0, counts as the identity.
pub(super) fn inverse(transform: Transform2D) -> Transform2D {
    match transform.determinant().is_normal() {
        true => transform.affine_inverse(),
        false => Transform2D::IDENTITY,
    }
}

impl Place {
    /// `space` is the streamer's global transform.
    pub fn of(node: &Gd<Node>, space: Transform2D) -> Option<Self> {
        match node.clone().try_cast::<Node2D>() {
            Ok(node) => Some(Self::Flat(inverse(space) * node.get_global_transform())),
            Err(node) => Some(Self::Spatial(global_3d(&node.try_cast().ok()?))),
        }
    }

    pub fn from_variant(value: &Variant) -> Option<Self> {
        let flat = value.try_to().ok().filter(Transform2D::is_finite);
        let spatial = || value.try_to().ok().filter(Transform3D::is_finite);
        (flat.map(Self::Flat)).or_else(|| spatial().map(Self::Spatial))
    }

    pub fn to_variant(self) -> Variant {
        match self {
            Self::Flat(transform) => transform.to_variant(),
            Self::Spatial(transform) => transform.to_variant(),
        }
    }

    /// Its point on the grid's plane.
    pub fn point(self) -> Vector2 {
        match self {
            Self::Flat(transform) => transform.origin,
            Self::Spatial(transform) => Vector2::new(transform.origin.x, transform.origin.z),
        }
    }

    /// Puts a node there that is, or is about to be, a child of `parent`. Where its basis is right
    /// already it stays, since a transform cannot tell a flipped scale from a turn.
    pub fn apply(self, node: &Gd<Node>, parent: &Gd<Node>, space: Transform2D) {
        match (self, node.clone().try_cast::<Node2D>()) {
            (Self::Flat(place), Ok(mut node)) => {
                let above = parent.clone().try_cast::<godot::classes::CanvasItem>().ok();
                let above = above.filter(|_| !node.is_set_as_top_level());
                let above = above.map_or(Transform2D::IDENTITY, |it| it.get_global_transform());
                let (local, now) = (inverse(above) * space * place, node.get_transform());
                match (local.a - now.a).length() + (local.b - now.b).length() < 1e-4 {
                    true => node.set_position(local.origin),
                    false => node.set_transform(local),
                }
            }
            (Self::Spatial(place), Err(node)) => {
                let Ok(mut node) = node.try_cast::<Node3D>() else {
                    return;
                };
                let above = parent.clone().try_cast::<Node3D>().ok();
                let above = above.filter(|_| !node.is_set_as_top_level());
                let above = above.map(|it| global_3d(&it));
                let above = above.filter(|it| it.basis.determinant().is_normal());
                let local = above.map_or(place, |it| it.affine_inverse() * place);
                let now = node.get_basis();
                let gap = |row: usize| (local.basis.rows[row] - now.rows[row]).length();
                match (0..3).map(gap).sum::<f32>() < 1e-4 {
                    true => node.set_position(local.origin),
                    false => node.set_transform(local),
                }
            }
            _ => {}
        }
    }
}

/// Moves a chunk's root to its cell, from the position that its scene gives it.
pub(super) fn shift(root: &Gd<Node>, by: Vector2) {
    match root.clone().try_cast::<Node2D>() {
        Ok(mut root) => root.translate(by),
        Err(root) => {
            if let Ok(mut root) = root.try_cast::<Node3D>() {
                let position = root.get_position() + Vector3::new(by.x, 0.0, by.y);
                root.set_position(position);
            }
        }
    }
}
