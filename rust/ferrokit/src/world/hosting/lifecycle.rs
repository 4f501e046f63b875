//! Adds and removes entities and components, with the callbacks that the game gets for it.

use std::iter::once;

use ferrokit_world::{
    ComponentRef, Entity, Event, Hosted, Phase, ScriptFailure, Template, TypeKey, Vec2,
};
use godot::prelude::*;
use smallvec::SmallVec;

use super::blueprint::Blueprint;
use super::despawn_reason::DespawnReason;
use super::family;
use super::handle::{Attachment, WorldId};
use super::host::Host;
use super::record_loop;
use super::removals::Removal;
use super::script::{Callback, ScriptType, attach};
use super::value::from_asset;
use crate::runtime::{Misuse, require_main_thread};
use crate::world::classdb::Arguments;

type Scripts = SmallVec<[(ComponentRef, Hosted); 2]>;

const SIGNALS: [&str; 2] = ["collision_started", "collision_ended"];

fn is_heard(node: &Gd<Node2D>) -> bool {
    SIGNALS
        .into_iter()
        .any(|signal| node.has_connections(signal))
}

impl Host {
    /// Spawns an entity at each position, or none, and then runs their `_on_create`.
    pub fn spawn(&self, blueprint: &Blueprint, positions: &[Vec2]) -> Result<Vec<Entity>, Misuse> {
        self.changing(|| self.spawn_copies(blueprint, positions))
    }

    fn spawn_copies(
        &self,
        blueprint: &Blueprint,
        positions: &[Vec2],
    ) -> Result<Vec<Entity>, Misuse> {
        if !blueprint.descendants().is_empty() {
            return family::spawn_families(self, None, blueprint, positions);
        }
        let mut first = self.callback(|| blueprint.build())?;
        let has_scripts = blueprint.has_scripts();
        let others = 1..if has_scripts { positions.len() } else { 1 };
        let others = others.map(|_| self.callback(|| blueprint.build()));
        let mut copies = others.collect::<Result<Vec<_>, _>>()?.into_iter();
        if self.is_looping() {
            return record_loop::spawn(self, once(first).chain(copies).collect(), positions);
        } else if !has_scripts {
            return Ok(self.world()?.spawn_batch(&mut first, positions, |_| {})?);
        }
        let mut is_first = true;
        let entities = self
            .world()?
            .spawn_batch(&mut first, positions, |templates| {
                if !std::mem::take(&mut is_first) {
                    templates.swap_with_slice(
                        &mut copies.next().expect("there is a copy for each position"),
                    );
                }
            })?;
        self.start_scripts(&entities)?;
        Ok(entities)
    }

    /// Attaches the script components of new entities, and then runs their `_on_create`.
    pub fn start_scripts(&self, entities: &[Entity]) -> Result<(), Misuse> {
        self.changing(|| self.call_each(&self.attach_scripts(entities)?, Callback::Create, &[]))
    }

    /// Tells the script components of new entities whose they are, and gives them.
    pub fn attach_scripts(
        &self,
        entities: &[Entity],
    ) -> Result<Vec<(ComponentRef, Hosted)>, Misuse> {
        let mut scripts = Vec::new();
        for entity in entities {
            scripts.extend(self.scripts(*entity, TypeKey::ANY)?);
        }
        self.attach_all(&scripts);
        Ok(scripts)
    }

    /// Adds one component, and gives its object.
    pub fn add(&self, entity: Entity, blueprint: &Blueprint) -> Result<Variant, Misuse> {
        self.world()?.uuid(entity)?;
        let template = self.callback(|| blueprint.build())?.remove(0);
        Ok(self.add_built(entity, &template)?.1)
    }

    pub(super) fn add_built(
        &self,
        entity: Entity,
        template: &Template,
    ) -> Result<(ComponentRef, Variant), Misuse> {
        let loaded = self.world()?.claim_component(entity, template);
        if let Some(component) = loaded {
            return Ok((component, self.component_object(component)?));
        }
        let component = self.add_template(entity, template)?;
        let object = match template {
            Template::Hosted(hosted) => from_asset(&hosted.object),
            Template::Native(it) if self.is_looping() => {
                self.promised_proxy(component, it.dyn_class())
            }
            Template::Native(_) => self.component_object(component)?,
        };
        Ok((component, object))
    }

    /// Adds one component, and runs its `_on_create` if it is a script's.
    pub fn add_template(
        &self,
        entity: Entity,
        template: &Template,
    ) -> Result<ComponentRef, Misuse> {
        if self.is_looping() {
            return record_loop::add(self, entity, template.clone());
        }
        self.changing(|| {
            let component = self.world()?.add(entity, template)?;
            if let Template::Hosted(hosted) = template {
                self.create(&[(component, hosted.clone())])?;
            }
            Ok(component)
        })
    }

    pub(super) fn create(&self, scripts: &[(ComponentRef, Hosted)]) -> Result<(), Misuse> {
        self.attach_all(scripts);
        self.call_each(scripts, Callback::Create, &[])
    }

    fn attach_all(&self, scripts: &[(ComponentRef, Hosted)]) {
        for (component, hosted) in scripts {
            attach(
                &from_asset(&hosted.object),
                Attachment {
                    world: self.id,
                    component: *component,
                },
            );
        }
    }

    /// The component that a game means when it removes the entity's first of a type. One that is on
    /// its way out comes last, after one that waits to be added.
    pub fn find_to_remove(
        &self,
        entity: Entity,
        key: TypeKey,
    ) -> Result<Option<ComponentRef>, Misuse> {
        let world = self.world()?;
        let staying = (world.find_all(entity, key)?).find(|it| !self.removals.is_leaving(*it));
        let waiting = || self.waiting.find(entity, key);
        Ok(staying.or_else(waiting).or(world.find(entity, key)?))
    }

    /// Despawns an entity for the game, which may ask for that any number of times.
    pub fn despawn(world: WorldId, entity: Entity) -> Result<(), Misuse> {
        require_main_thread()?;
        match Self::find(world) {
            Ok(host) if host.world()?.contains(entity) => host.remove(entity.transform()),
            _ => Ok(()),
        }
    }

    /// Removes a component, or despawns the entity of a transform. Asking again while that is under
    /// way does nothing.
    pub fn remove(&self, leaving: ComponentRef) -> Result<(), Misuse> {
        if self.waiting.cancel(leaving).is_some() {
            return Ok(());
        }
        self.world()?.uuid(leaving.entity)?;
        self.world()?.part(leaving)?;
        if !self.is_staying(leaving)? {
            return Ok(());
        }
        self.removals.request(leaving);
        if self.is_looping() {
            self.waiting.remove(leaving);
            return Ok(());
        }
        self.carry_out_removal(leaving)
    }

    pub(super) fn carry_out_removal(&self, leaving: ComponentRef) -> Result<(), Misuse> {
        if leaving.is_transform() && self.delivery.defer_despawn(leaving.entity) {
            return Ok(());
        }
        self.changing(|| self.finish_removal(leaving))
    }

    /// A parent's callbacks run first and it goes last, so that it and its children can read each
    /// other to the end.
    fn finish_removal(&self, leaving: ComponentRef) -> Result<(), Misuse> {
        // Its children, and what its callbacks despawn, go for the same reason.
        let reason = self.removals.reason_of(leaving).unwrap_or_default();
        self.despawning_for(reason, || self.remove_with_children(leaving))
    }

    fn remove_with_children(&self, leaving: ComponentRef) -> Result<(), Misuse> {
        // The objects are held until the world is no longer borrowed, since freeing one runs code.
        let mut held = Vec::new();
        // From `leaving` down to the one whose turn it is, each with the children that are to come.
        let mut line = SmallVec::<[_; 1]>::new();
        line.push((leaving, self.removals.begin(leaving), Vec::new()));
        while let Some((current, removal, waiting)) = line.last_mut() {
            let current = *current;
            self.take_leave(current, removal, &mut held)?;
            if waiting.is_empty() && current.is_transform() {
                *waiting = self.world()?.children(current.entity).unwrap_or_default();
                waiting.reverse();
            }
            match waiting.pop().map(Entity::transform) {
                // A callback may have given it another parent.
                Some(child) if self.world()?.parent(child.entity) == Ok(Some(current.entity)) => {
                    self.removals.request(child);
                    line.push((child, self.removals.begin(child), Vec::new()));
                }
                Some(_) => {}
                None => {
                    line.pop();
                    self.take_out(current)?;
                }
            }
        }
        self.report_script_failures()
    }

    /// Ends the contacts of what is about to go, and runs `_on_destroy` of its behaviours.
    pub(super) fn take_leave(
        &self,
        leaving: ComponentRef,
        removal: &mut Removal,
        held: &mut Vec<Hosted>,
    ) -> Result<(), Misuse> {
        if let Some(observer) = self
            .observation
            .observer()
            .filter(|_| leaving.is_transform())
        {
            observer.before_despawn(self, leaving.entity)?;
        }
        // Each round looks anew, since a callback may add or remove anything, even the entity.
        while self.world()?.part(leaving).is_ok() {
            let parting = self.world()?.next_parting(leaving);
            if let Some(event) = parting {
                self.deliver(event)?;
            } else {
                let mut scripts = self.scripts(leaving.entity, TypeKey::ANY)?.into_iter();
                let Some((_, hosted)) = scripts.find(|(it, _)| removal.claim(*it)) else {
                    break;
                };
                if hosted.types.contains(&Callback::Destroy.key()) {
                    self.callback(|| ScriptType::call(&hosted, Callback::Destroy, &[]));
                }
                held.push(hosted);
            }
        }
        Ok(())
    }

    fn take_out(&self, leaving: ComponentRef) -> Result<(), Misuse> {
        let is_there = self.world()?.part(leaving).is_ok();
        if is_there && leaving.is_transform() {
            self.world()?.despawn(leaving.entity)?;
            self.release_objects(leaving.entity);
            self.nodes
                .tell_of_despawn(self, leaving.entity, self.removals.reason.get());
        } else if is_there {
            self.world()?.remove(leaving)?;
        }
        Ok(())
    }

    /// Despawns everything that has a script, for a world that is being freed. No contact ends.
    pub fn destroy_scripts(&self) -> Result<(), Misuse> {
        self.world()?.forget_contacts();
        self.despawning_for(DespawnReason::WorldFreed, || {
            self.remove_all(Callback::Destroy.key())?;
            self.remove_all(TypeKey::of::<ferrokit_world::Script>())
        })
    }

    /// Despawns the entities that have a type, but not those that their callbacks spawn.
    pub fn remove_all(&self, key: TypeKey) -> Result<(), Misuse> {
        let entities: Vec<_> = self.world()?.entities_with_disabled(key).collect();
        self.despawn_each(&entities)
    }

    /// Despawns those of some entities that are still alive when their turn comes.
    pub fn despawn_each(&self, entities: &[Entity]) -> Result<(), Misuse> {
        for &entity in entities {
            if self.world()?.contains(entity) {
                self.remove(entity.transform())?;
            }
        }
        Ok(())
    }

    /// Gives an event to all of its listeners, then what they set off.
    pub fn deliver(&self, event: Event) -> Result<(), Misuse> {
        let despawn = |entity: Entity| self.changing(|| self.finish_removal(entity.transform()));
        self.delivery.run(event, |it| self.announce(it), despawn)
    }

    /// Whether a component is there, and neither it nor its entity was asked to go.
    #[inline]
    pub fn is_staying(&self, component: ComponentRef) -> Result<bool, Misuse> {
        Ok(!self.removals.is_leaving(component) && self.world()?.part(component).is_ok())
    }

    /// Whether the entity was asked to go, and is not gone yet.
    #[inline]
    pub fn is_leaving(&self, entity: Entity) -> bool {
        self.removals.is_leaving(entity.transform())
    }

    /// The entity's script components of a type. A dead entity has none.
    pub fn scripts(&self, entity: Entity, key: TypeKey) -> Result<Scripts, Misuse> {
        let world = self.world()?;
        let parts = world
            .parts(entity)
            .into_iter()
            .flatten()
            .filter(|(_, part)| part.matches(key));
        Ok(parts
            .filter_map(|(component, part)| Some((component, part.hosted()?.clone())))
            .collect())
    }

    /// Calls those of the behaviours that override `callback` and have not been destroyed.
    pub fn call_each(
        &self,
        scripts: &[(ComponentRef, Hosted)],
        callback: Callback,
        arguments: Arguments,
    ) -> Result<(), Misuse> {
        for (component, hosted) in scripts {
            if hosted.types.contains(&callback.key())
                && self.world()?.part(*component).is_ok()
                && !self.removals.is_destroyed(*component)
                // An earlier behaviour may have disabled the entity.
                && (callback != Callback::Update || self.world()?.is_active(component.entity.slot))
            {
                self.callback(|| ScriptType::call(hosted, callback, arguments));
            }
        }
        Ok(())
    }

    /// Whether a signal or a behaviour waits for collisions.
    pub fn has_listeners(&self) -> Result<bool, Misuse> {
        let behaviours = [Callback::CollisionStarted, Callback::CollisionEnded].map(Callback::key);
        let world = self.world()?;
        Ok(self
            .observation
            .observer()
            .is_some_and(|it| it.wants_collisions())
            || behaviours
                .into_iter()
                .any(|key| world.count_with_disabled(key) > 0)
            || self.node().is_some_and(|node| is_heard(&node))
            || self.nodes.may_be_heard(is_heard))
    }

    /// Tells the behaviours and the node of each side, and then the world's signal.
    fn announce(&self, Event { phase, contact }: Event) -> Result<(), Misuse> {
        let (callback, signal) = match phase {
            Phase::Started => (Callback::CollisionStarted, SIGNALS[0]),
            Phase::Ended => (Callback::CollisionEnded, SIGNALS[1]),
        };
        let signal = StringName::from(signal);
        let object = |contact| self.contact_object(contact);
        let emit = |node: Option<Gd<Node2D>>, contact| {
            if let Some(mut node) = node.filter(|node| node.has_connections(&signal)) {
                self.callback(|| node.emit_signal(&signal, &[object(contact)]));
            }
        };
        for side in [contact, contact.flipped()] {
            let behaviours = self.scripts(side.collider.entity, callback.key())?;
            if !behaviours.is_empty() {
                self.call_each(&behaviours, callback, &[&object(side)])?;
            }
            emit(self.nodes.find(side.collider.entity), side);
        }
        emit(self.node(), contact);
        (self.observation.observer())
            .map_or(Ok(()), |it| it.collision(self, Event { phase, contact }))
    }

    pub fn report_script_failures(&self) -> Result<(), Misuse> {
        let failures = self.world()?.take_script_failures();
        for ScriptFailure {
            class,
            callback,
            message,
        } in failures
        {
            let fix =
                "The script is now disabled on this entity; set its `enabled` to run it again";
            Misuse::new(message, fix).report(&format!("{class}.{callback}"));
        }
        Ok(())
    }

    /// Switches an entity on or off.
    pub fn set_enabled(&self, entity: Entity, is_enabled: bool) -> Result<(), Misuse> {
        self.changing(|| Ok(self.world()?.set_enabled(entity, is_enabled)?))
    }

    /// Tells the listeners that an entity goes, and leaves it to the caller to take it away. None of
    /// its scripts may have `_on_destroy`.
    pub fn announce_despawn(&self, entity: Entity) -> Result<(), Misuse> {
        let leaving = entity.transform();
        self.removals.request(leaving);
        self.take_leave(leaving, &mut self.removals.begin(leaving), &mut Vec::new())
    }

    /// Takes an entity and those below it away with no callback.
    pub fn discard(&self, entity: Entity) -> Result<(), Misuse> {
        let subtree = self.world()?.subtree(entity)?;
        // Held to the end, so that no script is freed while the world is borrowed.
        let _scripts = Vec::from_iter(subtree.iter().map(|it| self.scripts(*it, TypeKey::ANY)));
        self.world()?.discard(entity)?;
        subtree.into_iter().for_each(|it| self.release_objects(it));
        Ok(())
    }
}
