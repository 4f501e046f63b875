//! The callables that a game hands to `once` and `on_confirmed`.

use std::hash::Hasher;

use godot::classes::Resource;
use godot::prelude::*;
use twox_hash::XxHash64;

use crate::runtime::{Callback, Misuse, OrReport};
use crate::world::entity_node::entity_in;
use crate::world::hosting::{Host, attachment_of, handle_of};

pub(super) struct Effect {
    callback: Callback<0>,
    /// A behaviour may be despawned before its tick is confirmed, and a callable does not keep it.
    _target: Option<Gd<RefCounted>>,
}

impl Effect {
    pub fn new(callable: Callable) -> Result<Self, Misuse> {
        if !callable.is_valid() {
            let cause = "the effect cannot be called";
            return Err(Misuse::new(
                cause,
                "Pass a Callable whose object and method exist",
            ));
        }
        Ok(Self {
            _target: callable
                .object_id()
                .and_then(|it| Gd::try_from_instance_id(it).ok()),
            callback: Callback::new(callable)?,
        })
    }

    pub fn run(&self, call: &str) {
        self.callback.call([]).or_report(call);
    }

    /// What it has in common with the same effect in another run of its tick, and whether that is
    /// enough to recognise it in a tick nearby. All lambdas of an object look alike.
    pub fn key(&self, host: &Host) -> (u64, bool) {
        let (callable, mut hasher) = (self.callback.callable(), XxHash64::default());
        let name = callable.to_string();
        hasher.write(name.as_bytes());
        let target = callable.object().map(|it| it.to_variant());
        for value in target
            .into_iter()
            .chain(callable.get_bound_arguments().iter_shared())
        {
            identify(&value, host, &mut hasher);
        }
        (hasher.finish(), name.contains("::"))
    }
}

pub(super) fn key_of(text: &GString) -> u64 {
    XxHash64::oneshot(1, text.to_string().as_bytes())
}

/// Leaves out what a correction may change a little, such as a position, and the objects that each
/// run of a tick makes anew, such as a contact.
fn identify(value: &Variant, host: &Host, hasher: &mut XxHash64) {
    use VariantType as Type;

    match value.get_type() {
        Type::BOOL | Type::INT | Type::STRING | Type::STRING_NAME | Type::VECTOR2I => {
            hasher.write_u32(value.hash_u32())
        }
        Type::OBJECT => {
            let owner = || {
                host.world()
                    .ok()?
                    .uuid(attachment_of(value)?.component.entity)
                    .ok()
            };
            // A node that a predicted tick adds is another one in each run.
            let of_node = || {
                let entity = entity_in(&value.try_to().ok()?, host)?;
                host.world().ok()?.uuid(entity).ok()
            };
            if let Some(uuid) = handle_of(value)
                .map(|it| it.uuid)
                .or_else(owner)
                .or_else(of_node)
            {
                hasher.write(uuid.as_bytes());
            } else if let Ok(resource) = value.try_to::<Gd<Resource>>() {
                hasher.write_u32(resource.get_path().to_variant().hash_u32());
            } else if let Ok(node) = value.try_to::<Gd<Node>>() {
                hasher.write_i64(node.instance_id().to_i64());
            }
        }
        _ => {}
    }
}
