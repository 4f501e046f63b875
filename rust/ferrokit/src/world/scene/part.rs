//! A part of a world, out and in: `KitQuery.to_data`, `add_from_data` and `add_from_scene`.

use std::collections::BTreeSet;

use ferrokit_save::{Error, Result, Value, text};
use ferrokit_world::declare::Rules;
use ferrokit_world::level::{is_mirror, is_mirror_uuid};
use ferrokit_world::{Entity, TypeKey, Vec2, World};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::directory::Outside;
use super::mistakes::Mistakes;
use super::plan::Plan;
use super::report::{name_entity, summarize};
use super::write::{self, Extent, Written};
use super::{file, given, load, pace, read};
use crate::runtime::{Misuse, UNTANGLE};
use crate::save::KitSaveResult;
use crate::save::shared::added;
use crate::world::entity_node::Load;
use crate::world::hosting::Host;
use crate::world::hosting::value::to_vec2;
use crate::world::query::Selection;
use crate::world::state::Live;
use crate::world::{KitQuery, KitWorld2D};

#[godot_api(secondary)]
impl KitQuery {
    /// The entities that match, with their children, in the form of [method KitWorld2D.to_data].
    /// [method KitWorld2D.add_from_data] adds them to any world.
    ///
    /// A reference to an entity that is not among them is kept as its UUID.
    #[func(gd_self)]
    fn to_data(this: Gd<Self>) -> VarDictionary {
        let query = this.bind();
        let data = query.call("to_data", |host| {
            let rows = query.selection.staying_rows(host)?;
            let entities = with_descendants(&*host.world()?, &rows)?;
            to_data(host, &entities)
        });
        data.unwrap_or_default()
    }
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// Adds the entities that [method KitQuery.to_data] or [method to_data] gave, moved by `offset`.
    /// The result's `data` is a [KitQuery] of them. After a failure the world is as it was.
    ///
    /// They get new UUIDs, and the references among them follow. With `keep_uuids` they keep theirs,
    /// and it fails if one is in use. A reference to another entity is looked up in this world.
    ///
    /// What no longer fits the game is left out, and the result's `message` says so.
    #[func(gd_self)]
    fn add_from_data(
        this: Gd<Self>,
        data: Variant,
        #[opt(default = Vector2::ZERO)] offset: Vector2,
        #[opt(default = false)] keep_uuids: bool,
    ) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "add_from_data", |host| {
            let addition = Addition::new(host, offset, keep_uuids, Mistakes::left_out())?;
            let outcome = match given::convert_at_once(&data) {
                Err(error) => Err(error),
                Ok((data, live)) => addition.run(&data, live)?,
            };
            Ok(added(&"data".into(), outcome))
        })
    }

    /// Like [method add_from_data], for a scene file, whose entities always get new UUIDs. Any
    /// mistake in it is a failure, whose `message` names the line and the entity.
    #[func(gd_self)]
    fn add_from_scene(
        this: Gd<Self>,
        path: GString,
        #[opt(default = Vector2::ZERO)] offset: Vector2,
    ) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "add_from_scene", |host| {
            let addition = Addition::new(host, offset, false, Mistakes::refused())?;
            let outcome = match file::open(&path) {
                Err(error) => Err(error),
                Ok((data, bytes, syntax)) => (addition.run(&data, Live::default())?)
                    .map_err(|error| text::place(error, &bytes, syntax)),
            };
            Ok(added(&path, outcome))
        })
    }
}

/// Just these entities, which are in spawn order.
pub(super) fn to_data(
    host: &Host,
    entities: &[Entity],
) -> std::result::Result<VarDictionary, Misuse> {
    let write = || write::write(host, Extent::Part(entities));
    let data = host.callback(write)?.and_then(Written::into_variant);
    Ok(data.map_err(|error| Misuse::new(error, UNTANGLE))?.to())
}

/// Gives nodes their entities, between the spawn and the start of the scripts.
type HandOver<'a> = &'a dyn Fn(&[Entity]) -> std::result::Result<Load, Misuse>;

/// Adds the entities that a streamer has put away. Gives a message about what was left out.
pub(in crate::world) fn wake_part(
    host: &Host,
    data: &VarDictionary,
    hand_over: HandOver,
) -> std::result::Result<Result<String>, Misuse> {
    let mut addition = Addition::new(host, Vector2::ZERO, true, Mistakes::left_out())?;
    addition.hand_over = Some(hand_over);
    Ok(match given::convert_at_once(&data.to_variant()) {
        Err(error) => Err(error),
        Ok((data, live)) => addition.run(&data, live)?.map(|(message, _)| message),
    })
}

/// Some entities and all that are below them, in spawn order, but for those that mirror a node.
fn with_descendants(world: &World, rows: &[Entity]) -> ferrokit_world::Result<Vec<Entity>> {
    let mut entities = rows.to_vec();
    let mut known = FxHashSet::from_iter(rows.iter().copied());
    let mut next = 0;
    while let Some(parent) = entities.get(next) {
        let children = world.children(*parent)?;
        entities.extend(children.into_iter().filter(|it| known.insert(*it)));
        next += 1;
    }
    entities.retain(|it| !is_mirror(world, *it));
    entities.sort_unstable_by_key(|it| world.entities.rank(it.slot));
    Ok(entities)
}

/// Adds the entities of a scene to those of a world.
struct Addition<'a> {
    host: &'a Host,
    offset: Vec2,
    keeps_uuids: bool,
    mistakes: Mistakes,
    /// Only for a streamer, whose entities often refer to others that are still away.
    hand_over: Option<HandOver<'a>>,
}

impl<'a> Addition<'a> {
    fn new(
        host: &'a Host,
        offset: Vector2,
        keeps_uuids: bool,
        mistakes: Mistakes,
    ) -> std::result::Result<Self, Misuse> {
        let offset = to_vec2(offset);
        Rules::NONE.check("offset", &offset)?;
        if host.world()?.is_pinned() {
            return Err(ferrokit_world::Error::Pinned.into());
        }
        Ok(Self {
            host,
            offset,
            keeps_uuids,
            mistakes,
            hand_over: None,
        })
    }

    /// Gives a message about what was left out and a query of the new entities, or else what is
    /// wrong with the data.
    fn run(
        self,
        data: &Value,
        live: Live,
    ) -> std::result::Result<Result<(String, Variant)>, Misuse> {
        let host = self.host;
        Ok(
            match host.callback(|| host.changing(|| self.add(data, live)))? {
                Ok(entities) => {
                    let query = KitQuery::create(host, Selection::among(entities));
                    let (message, _) = summarize(self.mistakes.into_list(), data);
                    Ok((message, query.to_variant()))
                }
                Err(error) => Err(name_entity(error, data)),
            },
        )
    }

    fn add(&self, data: &Value, live: Live) -> std::result::Result<Result<Vec<Entity>>, Misuse> {
        let Self { host, mistakes, .. } = self;
        let prepare = async |pace: &pace::Pace| {
            let (mut plan, mut variables) =
                read::read(data, live, Outside::Anyone, mistakes, pace).await?;
            plan.make_addition(self.offset, self.keeps_uuids)?;
            load::rehearse(&mut plan, &mut variables, mistakes, pace)
                .await
                .map(|()| (plan, variables))
        };
        let (mut plan, mut variables) = match pace::at_once(prepare) {
            Ok(prepared) => prepared,
            Err(error) => return Ok(Err(error)),
        };
        let targets = self.spawn(&mut plan, &mut *host.world()?);
        let targets = match targets {
            Ok(targets) => targets,
            Err(error) => return Ok(Err(error)),
        };
        let own = || Vec::from_iter(targets[..plan.entities.len()].iter().flatten().copied());
        let nodes = self.hand_over.map(|it| it(&own())).transpose()?;
        let entities = load::start(host, &plan, &targets, &mut variables, mistakes)?;
        nodes.map(|it| it.announce(host)).transpose()?;
        Ok(Ok(entities))
    }

    /// Spawns all of the plan's entities, or none.
    fn spawn(&self, plan: &mut Plan, world: &mut World) -> Result<Vec<Option<Entity>>> {
        self.check_uuids(plan, world)?;
        let count = world.entity_count();
        plan.spawn(world, &self.mistakes).inspect_err(|_| {
            let new = Vec::from_iter(world.entities_with_disabled(TypeKey::ANY).skip(count));
            for entity in new {
                // One that went with its parent is refused.
                world.discard(entity).ok();
            }
        })
    }

    fn check_uuids(&self, plan: &Plan, world: &World) -> Result<()> {
        let mut kept = plan.entities.iter().filter_map(|it| it.uuid);
        if let Some(taken) = kept.find(|it| world.find_by_uuid(*it).is_some()) {
            let cause = format_args!("an entity of the world has the UUID {taken} already");
            return Err(Error::invalid_data(cause));
        }
        let outside = BTreeSet::from_iter(plan.outside.iter().filter(|_| self.hand_over.is_none()));
        for uuid in outside
            .into_iter()
            .filter(|it| world.find_by_uuid(**it).is_none())
        {
            let missing = Error::invalid_data(format_args!(
                "the data refers to the entity {uuid}, which neither it nor the world has"
            ));
            match is_mirror_uuid(*uuid) {
                true => self.mistakes.note(missing),
                false => _ = self.mistakes.forgive::<()>(Err(missing))?,
            }
        }
        Ok(())
    }
}
