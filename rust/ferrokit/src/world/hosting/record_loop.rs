//! A loop that holds the addresses of a world's records, and how changes wait for its end.

use std::rc::Rc;

use ferrokit_world::{
    Component, ComponentRef, Entity, Error, Part, RecordPin, Template, Transform, Vec2,
};

use super::host::Host;
use super::waiting::Arrivals;
use crate::runtime::Misuse;

/// Spawns entities with their transforms alone. There is a list of `components` for each, or one
/// for all.
pub(super) fn spawn(
    host: &Host,
    components: Vec<Vec<Template>>,
    positions: &[Vec2],
) -> Result<Vec<Entity>, Misuse> {
    let entities = host.world()?.spawn_bare(&components[0], positions)?;
    for (entity, templates) in entities.iter().zip(components.iter().cycle()) {
        promise_all(host, *entity, templates);
    }
    Ok(entities)
}

/// Like [`spawn`], for one child.
pub(super) fn spawn_child(
    host: &Host,
    parent: Entity,
    templates: &[Template],
    offset: Vec2,
) -> Result<Entity, Misuse> {
    let entity = host.world()?.spawn_bare_child(parent, templates, offset)?;
    promise_all(host, entity, templates);
    Ok(entity)
}

fn promise_all(host: &Host, entity: Entity, templates: &[Template]) {
    let parts = (templates.iter()).filter(|it| it.class() != Some(Transform::class()));
    let promise = |template: &Template| (ComponentRef::promise(entity), template.clone());
    let mut changes = host.waiting.0.borrow_mut();
    changes.arrivals_of(entity).extend(parts.map(promise));
}

/// Gives the handle that the component will have. A game cannot ask whether another of its class
/// waits already, so if an entity can have only one, this takes that one's place.
pub(super) fn add(host: &Host, entity: Entity, template: Template) -> Result<ComponentRef, Misuse> {
    let exclusive = template.class().filter(|class| !class.is_repeatable);
    host.world()?.check_promise(entity, &template)?;
    if let Some(class) = exclusive {
        let is_rival = |(it, part): (_, Part)| {
            part.class().is_some_and(|it| it.key() == class.key()) && !host.removals.is_leaving(it)
        };
        if class == Transform::class() || host.world()?.parts(entity)?.any(is_rival) {
            return Err(Error::Duplicate(class.name).into());
        }
    }
    // Declared before the borrow, and so dropped after it.
    let _replaced;
    let mut changes = host.waiting.0.borrow_mut();
    let arrivals = changes.arrivals_of(entity);
    let key_of = |it: &Template| it.class().map(|class| class.key());
    let is_rival = |it: &Template| exclusive.is_some() && key_of(it) == key_of(&template);
    if let Some((component, waiting)) = arrivals.iter_mut().find(|(_, it)| is_rival(it)) {
        _replaced = std::mem::replace(waiting, template);
        return Ok(*component);
    }
    let component = ComponentRef::promise(entity);
    arrivals.push((component, template));
    Ok(component)
}

/// Keeps a world, and its records in their places. Changes wait until the last loop has ended.
pub struct RecordLoop {
    host: Rc<Host>,
    pin: RecordPin,
}

impl RecordLoop {
    pub fn begin(host: Rc<Host>) -> Result<Self, Misuse> {
        let pin = host.world()?.pin_records();
        Ok(Self { host, pin })
    }

    pub fn host(&self) -> &Rc<Host> {
        &self.host
    }

    /// Carries out what has waited, unless another loop goes on. One failure stops no other change.
    pub fn end(self) -> Result<(), Misuse> {
        let Self { host, pin } = self;
        drop(pin);
        if host.world()?.is_pinned() {
            return Ok(());
        }
        // Taken as a whole, so that a loop in one of the callbacks sees only its own changes.
        let changes = host.waiting.0.take();
        let remove = |leaving: &ComponentRef| host.carry_out_removal(*leaving);
        let outcomes = (changes.removals.iter().map(remove))
            .chain(changes.arrivals.iter().map(|it| arrive(&host, it)))
            .chain(changes.despawns.iter().map(remove));
        // No callback may step or restore the world between two changes.
        let carry_out = || Ok(Vec::from_iter(outcomes.filter_map(Result::err)));
        let failures = host.callback(|| host.changing(carry_out))?;
        failures.into_iter().next().map_or(Ok(()), Err)
    }
}

/// The scripts among them start once all are there.
fn arrive(host: &Host, components: &Arrivals) -> Result<(), Misuse> {
    let (mut scripts, mut outcome) = (Vec::new(), Ok(()));
    for (component, template) in components {
        match (host.world()?.add_promised(*component, template), template) {
            (Ok(()), Template::Hosted(hosted)) => scripts.push((*component, hosted.clone())),
            // The callback of an earlier change may have despawned the entity.
            (Ok(()) | Err(Error::DeadEntity), _) => {}
            (Err(error), _) => outcome = Err(error.into()),
        }
    }
    host.create(&scripts).and(outcome)
}
