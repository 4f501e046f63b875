//! Finds a scene's entities by UUID or by name.

use std::cell::RefCell;

use ferrokit_save::{Error, Result, Step, Text, Value};
use ferrokit_world::Uuid;
use ferrokit_world::level::is_mirror_uuid;
use rustc_hash::FxHashMap;

use super::data::{entry, expected};
use super::pace::Pace;
use super::{NAME, UUID};

/// Which entities a scene may refer to beside its own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Outside {
    /// Those that mirror nodes, which are all that a load leaves in the world.
    #[default]
    Mirrors,
    Anyone,
}

#[derive(Default)]
pub(super) struct Directory {
    allowed: Outside,
    by_uuid: FxHashMap<Uuid, usize>,
    /// `None` for a name that several have.
    by_name: FxHashMap<Text, Option<usize>>,
    count: usize,
    /// The entities outside the scene that were asked for. Their indices follow those of its own.
    pub outside: RefCell<Vec<Uuid>>,
}

pub(super) fn uuid(data: &Value) -> Result<Uuid> {
    let uuid = data.as_str().and_then(|it| Uuid::parse_str(it).ok());
    uuid.ok_or_else(|| expected("a UUID", data))
}

impl Directory {
    pub async fn of(entities: &[Value], allowed: Outside, pace: &Pace) -> Result<Self> {
        let mut directory = Self {
            allowed,
            count: entities.len(),
            ..Self::default()
        };
        for (index, entity) in entities.iter().enumerate() {
            pace.breathe().await;
            let uuid = entry(entity, UUID).and_then(|it| uuid(it).ok());
            if uuid.is_some_and(|uuid| directory.by_uuid.insert(uuid, index).is_some()) {
                let error =
                    Error::invalid_data("an earlier entity has the same UUID (a copy needs none)");
                return Err(error.within_all([Step::Index(index), Step::key(UUID)]));
            }
            if let Some(name) = entry(entity, NAME)
                .and_then(Value::as_str)
                .filter(|it| !it.is_empty())
            {
                let named = directory.by_name.entry(name.into());
                named.and_modify(|it| *it = None).or_insert(Some(index));
            }
        }
        Ok(directory)
    }

    /// The index of the entity that a reference names.
    pub fn find(&self, reference: &Value) -> Result<usize> {
        let target = reference
            .as_str()
            .ok_or_else(|| expected("an entity's UUID or name", reference))?;
        let uuid = Uuid::parse_str(target).ok();
        let by_uuid = uuid.and_then(|it| self.by_uuid.get(&it));
        let is_allowed = |it: &Uuid| self.allowed == Outside::Anyone || is_mirror_uuid(*it);
        if let Some(uuid) = uuid.filter(|it| by_uuid.is_none() && is_allowed(it)) {
            let mut outside = self.outside.borrow_mut();
            outside.push(uuid);
            return Ok(self.count + outside.len() - 1);
        }
        let cause = match (by_uuid, self.by_name.get(target)) {
            (Some(index), _) | (_, Some(Some(index))) => return Ok(*index),
            (_, Some(None)) => format!("several entities are named {target:?}, so use a UUID"),
            (_, None) => format!("no entity of the scene has the UUID or name {target:?}"),
        };
        Err(Error::invalid_data(cause))
    }
}
