//! Starts, steps and stops a `KitRollback`'s session, from wherever the game asks for that.

use std::cell::Cell;
use std::rc::Rc;

use ferrokit_rollback::{End, Session};
use ferrokit_world::Error;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::KitRollback;
use super::game::WorldGame;
use super::run::Run;
use super::wire::Wire;
use crate::runtime::{Misuse, OrReport, require_main_thread, to_gstring};
use crate::world::KitWorld2D;
use crate::world::hosting::Host;

/// The node that has last started a session for a world.
#[derive(Default)]
pub(super) struct Driver(pub Cell<Option<InstanceId>>);

impl Driver {
    pub fn of(host: &Host) -> Option<Gd<KitRollback>> {
        Gd::try_from_instance_id(host.extension::<Self>().0.get()?).ok()
    }
}

#[godot_api]
impl INode for KitRollback {
    // Notifications, unlike virtual methods, still arrive when a script overrides those.
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS
                if self.auto_step && self.running().is_some() =>
            {
                let this = self.to_gd();
                let _reentrant = self.base_mut();
                Self::try_step(&this).or_report("KitRollback.step");
            }
            NodeNotification::PREDELETE if self.depth.get() > 0 => {
                // The callback returns into this object.
                let mut base = self.base_mut();
                base.cancel_free();
                base.call_deferred("free", &[]);
            }
            NodeNotification::EXIT_TREE if self.running().is_some() => {
                let this = self.to_gd();
                let _reentrant = self.base_mut();
                Self::try_stop(&this, false);
            }
            _ => {}
        }
    }
}

impl KitRollback {
    pub(super) fn running(&self) -> Option<Rc<Run>> {
        self.latest().filter(|it| !it.is_over.get())
    }

    /// The session that is running, or else the last one.
    pub(super) fn latest(&self) -> Option<Rc<Run>> {
        require_main_thread().ok()?;
        self.run.borrow().clone()
    }

    pub(super) fn try_start(this: &Gd<Self>) -> Result<(), Misuse> {
        let host = Self::require_free_world(this)?;
        let (peer, is_sync_test) = (this.bind().peer.clone(), this.bind().sync_test);
        let wire = match is_sync_test {
            true => None,
            false => Wire::open(&this.clone().upcast(), peer)?,
        };
        let run = Run::new(
            host.id,
            this.get_multiplayer_authority(),
            wire,
            is_sync_test,
        );
        Self::install(this, &host, run.into());
        Ok(())
    }

    /// Tells whether the bytes were a replay that can be played.
    pub(super) fn try_replay(this: &Gd<Self>, bytes: &[u8]) -> Result<bool, Misuse> {
        let host = Self::require_free_world(this)?;
        host.require_idle()?;
        let run = Rc::new(Run::new(
            host.id,
            this.get_multiplayer_authority(),
            None,
            false,
        ));
        // The scripts that the restore runs find this session, which is busy until it has opened.
        let before = this.bind().run.replace(Some(run.clone()));
        let opened = Self::busy(this, || {
            let mut session = run.session.borrow_mut();
            *session = Some(Session::playback(
                bytes,
                &run.build,
                &mut WorldGame::new(&run, this),
            )?);
            Ok::<_, End>(())
        });
        match &opened {
            Ok(()) => Self::install(this, &host, run),
            Err(end) => {
                run.ledger.borrow_mut().end_rewind(&host);
                this.bind().run.replace(before);
                this.bind().message.replace(to_gstring(&end.to_string()));
            }
        }
        Ok(opened.is_ok())
    }

    pub(super) fn try_step(this: &Gd<Self>) -> Result<(), Misuse> {
        require_main_thread()?;
        let run = this.bind().running();
        let run = run.ok_or_else(|| {
            Misuse::new(
                "no session is running",
                "Call start() first, or check is_running()",
            )
        })?;
        let host = Host::find(run.world).ok();
        if this.bind().depth.get() > 0 {
            return Err(Error::Stepping.into());
        }
        host.as_ref().map_or(Ok(()), |it| it.require_idle())?;
        // The systems of a paused world would not run, as they do on the other peers.
        if (host.and_then(|it| it.node()))
            .is_some_and(|it| !it.is_inside_tree() || !it.can_process())
        {
            return Ok(());
        }
        Self::busy(this, || run.advance(this));
        Ok(())
    }

    pub(super) fn try_stop(this: &Gd<Self>, tells_game: bool) {
        let Some(run) = this.bind().running() else {
            return;
        };
        if this.bind().depth.get() > 0 {
            return run.wants_stop.set(true);
        }
        Self::busy(this, || run.stop(this, tells_game));
    }

    pub(super) fn try_get_replay(this: &Gd<Self>) -> Result<Vec<u8>, Misuse> {
        require_main_thread()?;
        let early = || Misuse::new("no session has started", "Wait for the signal `started`");
        let run = this.bind().latest().ok_or_else(early)?;
        let session = run.session.try_borrow().map_err(|_| {
            Misuse::new(
                "a tick is running",
                "Ask for the replay outside it, for example in on_confirmed",
            )
        })?;
        let replay = session
            .as_ref()
            .and_then(|it| it.replay(&mut WorldGame::new(&run, this)));
        (replay.ok_or_else(early)?)
            .map_err(|end| Misuse::new(end, "Keep less in the world when the session starts"))
    }

    /// Runs the game's code. Meanwhile the node does not step or get freed, and a stop waits.
    pub(super) fn busy<R>(this: &Gd<Self>, work: impl FnOnce() -> R) -> R {
        this.bind().depth.update(|it| it + 1);
        scopeguard::defer! { this.bind().depth.update(|it| it - 1) }
        let result = work();
        let run = this.bind().running().filter(|it| it.wants_stop.get());
        if let Some(run) = run.filter(|_| this.bind().depth.get() == 1) {
            run.stop(this, this.is_inside_tree());
        }
        result
    }

    fn require_free_world(this: &Gd<Self>) -> Result<Rc<Host>, Misuse> {
        require_main_thread()?;
        if !this.is_inside_tree() {
            return Err(Misuse::new(
                "the node is not in the tree",
                "Add it under a KitWorld2D first",
            ));
        }
        let host = KitWorld2D::host_around(&this.clone().upcast())?;
        let mut drivers = Driver::of(&host).into_iter().chain([this.clone()]);
        match drivers.any(|it| it.bind().running().is_some()) {
            true => Err(Misuse::new(
                "a session is running already",
                "Call stop(), and wait for the signal `stopped`",
            )),
            false => Ok(host),
        }
    }

    fn install(this: &Gd<Self>, host: &Host, run: Rc<Run>) {
        if let Some(world) = host.node() {
            world.cast::<KitWorld2D>().bind_mut().auto_step = false;
        }
        host.extension::<Driver>().0.set(Some(this.instance_id()));
        this.bind().message.take();
        this.clone().set_physics_process_internal(true);
        let before = this.bind().run.replace(Some(run));
        // Its snapshot may hold the last reference to an object of the game's.
        Self::busy(this, || drop(before));
    }
}
