//! A parameter for a node that may have been freed.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::info::{ParamMetadata, PropertyHintInfo, PropertyUsageFlags};

use super::Misuse;

/// What a `#[func]` takes in place of a `Gd<Node>`.
///
/// For a parameter of an object type, typed GDScript passes the bare address, even that of a freed
/// node, and godot-rust reads from it before any check can run. This parameter is a Variant to the
/// engine, so it arrives with its instance id. The editor's help still shows it as a `Node`.
#[derive(Debug, Clone, Default)]
pub struct NodeArgument(Variant);

impl NodeArgument {
    /// The node, unless the argument is null, freed or no node.
    pub fn node(&self) -> Option<Gd<Node>> {
        self.0.try_to().ok()
    }

    /// The node, or `None` for null. `name` is what the error calls the argument.
    pub fn optional(&self, name: &str) -> Result<Option<Gd<Node>>, Misuse> {
        self.0.try_to().map_err(|_| {
            Misuse::new(
                format_args!("the {name} is freed or no node"),
                "Pass a node, or null",
            )
        })
    }

    /// The id of the object, which may be gone. It is cheaper than [`node`](Self::node).
    pub fn id(&self) -> Option<InstanceId> {
        self.0.object_id_unchecked()
    }
}

impl<T: Inherits<Node>> From<&Gd<T>> for NodeArgument {
    fn from(node: &Gd<T>) -> Self {
        Self(match node.is_instance_valid() {
            true => node.to_variant(),
            false => Variant::nil(),
        })
    }
}

impl GodotConvert for NodeArgument {
    type Via = Variant;

    fn godot_shape() -> GodotShape {
        GodotShape::Custom {
            variant_type: VariantType::NIL,
            var_hint: PropertyHintInfo::none(),
            export_hint: PropertyHintInfo::none(),
            class_name: Some("Node".into()),
            usage_flags: PropertyUsageFlags::NIL_IS_VARIANT,
            metadata: ParamMetadata::NONE,
        }
    }
}

impl FromGodot for NodeArgument {
    fn try_from_godot(value: Variant) -> Result<Self, ConvertError> {
        Ok(Self(value))
    }
}
