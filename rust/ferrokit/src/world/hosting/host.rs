//! One running world and the Godot objects around it, found by id from any proxy.

use std::any::Any;
use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use ferrokit_world::declare::ValueType;
use ferrokit_world::{Class, ComponentRef, Contact, Entity, Error, Value, World};
use godot::prelude::*;

use super::despawn_reason::DespawnReason;
use super::entity_nodes::EntityNodes;
use super::handle::{CONTACT_CLASS, CONTACTS, ComponentData, WorldId};
use super::input::GodotInput;
use super::objects::Objects;
use super::observer::{Observation, Observer};
use super::removals::{Delivery, Removals};
use super::tweens::Tweens;
use super::value::{field_to_variant, read_material};
use super::waiting::Waiting;
use crate::runtime::{Misuse, require_main_thread};

/// The main-thread state of a `KitWorld2D`.
///
/// No borrow of any of it may be held while the game's code runs, since that may call anything.
pub struct Host {
    pub id: WorldId,
    node: InstanceId,
    world: RefCell<World>,
    objects: RefCell<Objects>,
    pub nodes: EntityNodes,
    pub tweens: Tweens,
    pub(super) removals: Removals,
    pub(super) delivery: Delivery,
    pub(super) waiting: Waiting,
    pub(super) observation: Observation,
    /// What the layer above keeps for this world, one value of each type.
    extensions: RefCell<Vec<Rc<dyn Any>>>,
    /// How many of the game's callbacks, called from here, are running.
    callbacks: Cell<u32>,
}

thread_local! {
    static HOSTS: RefCell<Vec<Rc<Host>>> = const { RefCell::new(Vec::new()) };
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

impl Host {
    /// Starts the world of a node. Main thread only.
    pub fn open(node: InstanceId, mut world: World) -> Rc<Self> {
        LAST_ID.set(LAST_ID.get() + 1);
        let id = WorldId(LAST_ID.get());
        world.set_input(GodotInput { node });
        Self::set_readers(&mut world);
        let host = Rc::new(Self {
            id,
            node,
            world: RefCell::new(world),
            objects: Objects::new(id).into(),
            nodes: EntityNodes::default(),
            tweens: Tweens::default(),
            removals: Removals::default(),
            delivery: Delivery::default(),
            waiting: Waiting::default(),
            observation: Observation::default(),
            extensions: RefCell::default(),
            callbacks: Cell::new(0),
        });
        HOSTS.with_borrow_mut(|hosts| hosts.push(host.clone()));
        host
    }

    /// Tells a world how to read the engine's resources.
    pub fn set_readers(world: &mut World) {
        world.set_material_reader(read_material);
        world.set_curve_reader(super::curves::READER);
    }

    /// From now on its proxies report that the world is gone.
    pub fn close(&self) {
        HOSTS.with_borrow_mut(|hosts| hosts.retain(|host| host.id != self.id));
    }

    #[inline]
    pub fn find(id: WorldId) -> Result<Rc<Self>, Misuse> {
        HOSTS
            .with_borrow(|hosts| hosts.iter().find(|host| host.id == id).cloned())
            .ok_or_else(|| {
                // Any other thread has no hosts, so the check costs the usual case nothing.
                let freed = || match id {
                    WorldId::NONE => Error::DeadEntity.into(),
                    _ => Misuse::new(
                        "the world was freed",
                        "Check is_alive() before using an entity that may be gone",
                    )
                    .about_the_gone(),
                };
                require_main_thread().err().unwrap_or_else(freed)
            })
    }

    /// Lends a world to a hot path, which gives `None` to leave errors to the usual one. `act` must
    /// not run the game's code.
    #[inline(always)]
    pub fn try_world<R>(id: WorldId, act: impl FnOnce(&mut World) -> Option<R>) -> Option<R> {
        HOSTS.with_borrow(|hosts| {
            let host = hosts.iter().find(|host| host.id == id)?;
            act(&mut *host.world.try_borrow_mut().ok()?)
        })
    }

    /// Every world.
    pub fn all() -> Vec<Rc<Self>> {
        HOSTS.with_borrow(Vec::clone)
    }

    /// The world and the component that a proxy or a script's object stands for.
    #[inline]
    pub(super) fn locate(object: &ComponentData) -> Result<(Rc<Self>, ComponentRef), Misuse> {
        let attachment = object.attachment()?;
        Ok((Self::find(attachment.world)?, attachment.component))
    }

    /// The world in which an entity is alive.
    pub fn owning(entity: Entity) -> Result<Option<Rc<Self>>, Misuse> {
        require_main_thread()?;
        Ok(Self::all()
            .into_iter()
            .find(|host| host.world().is_ok_and(|world| world.contains(entity))))
    }

    #[inline]
    pub fn world(&self) -> Result<RefMut<'_, World>, Misuse> {
        self.world.try_borrow_mut().map_err(|_| {
            Misuse::new(
                "the world is busy running Rust code",
                "From a native script, use its context, or call_deferred",
            )
        })
    }

    pub fn node(&self) -> Option<Gd<Node2D>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    /// The `T` of this world, which starts as the default.
    pub fn extension<T: Default + 'static>(&self) -> Rc<T> {
        let mut extensions = self.extensions.borrow_mut();
        let found = (extensions.iter()).find_map(|it| it.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let new = Rc::<T>::default();
            extensions.push(new.clone());
            new
        })
    }

    /// The `KitEntity` of an entity, alive or not.
    #[inline]
    pub fn entity_object(&self, entity: Entity) -> Result<Variant, Misuse> {
        let world = self.world()?;
        Ok(self.objects.borrow_mut().entity(&world, entity))
    }

    /// A component's proxy or script object, or null when it is gone.
    #[inline]
    pub fn component_object(&self, component: ComponentRef) -> Result<Variant, Misuse> {
        let world = self.world()?;
        Ok(self.objects.borrow_mut().component(&world, component))
    }

    /// A new `KitContact2D`.
    pub fn contact_object(&self, contact: Contact) -> Variant {
        CONTACTS.create(CONTACT_CLASS, (self.id, contact))
    }

    /// What a script sees of a field's value.
    pub fn field_variant(&self, value: &Value, of: ValueType) -> Result<Variant, Misuse> {
        match value {
            Value::Entity(Some(entity)) => self.entity_object(*entity),
            _ => Ok(field_to_variant(value, of)),
        }
    }

    /// The proxy of a component that waits to be added.
    pub(super) fn promised_proxy(&self, component: ComponentRef, class: &'static Class) -> Variant {
        self.objects.borrow_mut().promised(component, class)
    }

    /// Lets go of the objects of an entity that was despawned.
    pub(super) fn release_objects(&self, entity: Entity) {
        self.tweens.kill(entity);
        let _dropped_after_the_borrow =
            (self.objects.borrow_mut()).release(entity, self.removals.reason.get());
    }

    /// Why an entity is going or gone, or `None` while it stays. Of one that is gone, this is kept
    /// with its object.
    pub(super) fn despawn_reason(&self, entity: Entity) -> Result<Option<DespawnReason>, Misuse> {
        Ok(match self.world()?.contains(entity) {
            true => self.removals.reason_of(entity.transform()),
            false => {
                (self.objects.borrow().despawn_reason(entity)).or(Some(self.removals.reason.get()))
            }
        })
    }

    /// Has whatever is despawned meanwhile go for this reason.
    pub fn despawning_for<R>(&self, reason: DespawnReason, run: impl FnOnce() -> R) -> R {
        let before = self.removals.reason.replace(reason);
        scopeguard::defer! { self.removals.reason.set(before) }
        run()
    }

    /// Lets go of the objects of every entity that a restore or Rust code took away.
    pub fn release_dead_objects(&self) -> Result<(), Misuse> {
        self.tweens.follow(&*self.world()?);
        let reason = self.removals.reason.get();
        let _dropped_after_the_borrows =
            (self.objects.borrow_mut()).release_dead(&*self.world()?, reason);
        Ok(())
    }

    /// Runs the game's code. Meanwhile the world cannot step, restore or be freed.
    pub fn callback<R>(&self, run: impl FnOnce() -> R) -> R {
        self.callbacks.update(|count| count + 1);
        scopeguard::defer! { self.callbacks.update(|count| count - 1) }
        run()
    }

    /// Whether a [`RecordLoop`](super::RecordLoop) runs, for whose end changes must wait.
    #[inline]
    pub(super) fn is_looping(&self) -> bool {
        (self.world.try_borrow()).is_ok_and(|world| world.is_pinned())
    }

    /// Refuses what would pull the world from under a running callback or loop.
    pub fn require_idle(&self) -> Result<(), Misuse> {
        if self.is_looping() {
            Err(Error::Pinned.into())
        } else if self.callbacks.get() == 0 {
            Ok(())
        } else {
            Err(Error::Stepping.into())
        }
    }

    /// Sets the world's one observer, unless it has it.
    pub fn observe(&self, observer: Rc<dyn Observer>) {
        self.observation.begin(observer);
    }

    /// Runs something that may change which entities there are, or what they consist of. The
    /// observer hears of it once the outermost such call is over, and so never of half a change.
    #[inline]
    pub fn changing<R>(&self, change: impl FnOnce() -> Result<R, Misuse>) -> Result<R, Misuse> {
        self.observation.around(self, change)
    }

    /// Moves the nodes whose entities have moved. Call it after whatever may move an entity, before
    /// the game's code goes on.
    #[inline]
    pub fn move_nodes(&self) -> Result<(), Misuse> {
        match self.nodes.is_empty() {
            true => Ok(()),
            false => self.nodes.tell_of_moves(self),
        }
    }
}

/// Drops the worlds whose nodes were never freed, while the engine can still free what they hold.
pub fn close_all() {
    drop(HOSTS.take());
}
