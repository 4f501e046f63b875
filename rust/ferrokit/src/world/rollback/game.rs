//! A `KitWorld2D` as the game that a session steps.

use std::cell::OnceCell;
use std::rc::Rc;

use ferrokit_rollback::{End, Game, Input, Result, Step, Tick};
use ferrokit_save::binary;
use ferrokit_world::Shown;
use godot::prelude::*;

use super::KitRollback;
use super::run::{Phase, Run};
use crate::runtime::{Callback, Misuse};
use crate::world::KitWorld2D;
use crate::world::entity_node::Listing;
use crate::world::hosting::Host;
use crate::world::snapshot::{self, Contents};

/// The world at one tick.
pub(super) struct Saved {
    pub contents: Contents,
    /// Only in a state that goes to another run of the game.
    nodes: Listing,
}

pub(super) struct WorldGame<'a> {
    run: &'a Run,
    node: &'a Gd<KitRollback>,
    /// Where entities were drawn before the running rollback.
    shown: Option<Shown>,
}

/// A mistake of the game's ends the session too, since it could not stay in step.
fn failure(misuse: impl Into<Misuse>) -> End {
    let misuse = misuse.into();
    misuse.report("KitRollback.step");
    End::Failed(misuse.to_string().trim_end_matches('.').to_owned())
}

fn refusal(error: impl ToString) -> End {
    End::Failed(error.to_string())
}

impl<'a> WorldGame<'a> {
    pub fn new(run: &'a Run, node: &'a Gd<KitRollback>) -> Self {
        Self {
            run,
            node,
            shown: None,
        }
    }

    fn host(&self) -> Result<Rc<Host>> {
        Host::find(self.run.world).map_err(|_| refusal("the world was freed"))
    }

    fn read_input(&self, host: &Host) -> std::result::Result<Input, Misuse> {
        let source = Callback::new(self.node.bind().input_source.clone())?;
        let input = host.callback(|| source.call([]))?.ok_or_else(|| {
            Misuse::new(
                "it can no longer be called",
                "Keep its object until the session has stopped",
            )
        })?;
        self.run.shape.borrow_mut().encode(&input)
    }

    fn go_back(&mut self, tick: Tick, saved: &Saved, is_foreign: bool) -> Result<()> {
        let host = self.host()?;
        self.shown = Some(host.world().map_err(failure)?.shown());
        let _dropped_after_the_borrow = self.run.effects.borrow_mut().rewind(tick);
        self.run.tick.set(tick);
        self.run.during(Phase::Restore, || {
            self.run.ledger.borrow_mut().rewind(&host, tick);
            if is_foreign {
                host.callback(|| saved.nodes.apply(&host));
            }
            saved.contents.restore(&host).map_err(failure)
        })
    }
}

impl Game for WorldGame<'_> {
    type State = Saved;

    /// After a mistake, which is reported once, the last good input stands in.
    fn input(&mut self) -> Result<Input> {
        let read = self.read_input(&*self.host()?);
        let (mut last, has_failed) = (self.run.last_input.borrow_mut(), &self.run.has_input_failed);
        match read {
            Ok(input) => *last = Some(input),
            Err(_) if has_failed.replace(true) => {}
            Err(misuse) => misuse.report("KitRollback.input_source"),
        }
        last.clone()
            .ok_or_else(|| refusal("input_source gave no input that can be sent"))
    }

    /// A guest takes what the host has accepted, or the two could not go on together.
    fn accepts(&mut self, input: &[u8]) -> bool {
        match self.run.is_host {
            true => self.run.shape.borrow().accepts(input),
            false => super::input::Shape::default().accepts(input),
        }
    }

    fn step(&mut self, step: Step) -> Result<()> {
        let (host, run) = (self.host()?, self.run);
        let inputs = step
            .frame
            .iter()
            .map(|(player, input)| (*player, input.clone(), OnceCell::new()));
        let _dropped_after_the_borrow = run.frame.replace(inputs.collect());
        run.tick.set(step.tick);
        let changes = (step.left().map(|it| ("player_left", it)))
            .chain(step.joined().map(|it| ("player_joined", it)));
        let play = || {
            for (signal, player) in changes {
                host.callback(|| {
                    self.node
                        .clone()
                        .emit_signal(signal, &[player.to_variant()])
                });
            }
            host.node().map_or(Ok(()), |world| {
                KitWorld2D::try_step(world.cast(), &host, run.delta)
            })
        };
        let phase = if step.is_repeat {
            Phase::Repeat
        } else {
            Phase::Tick
        };
        let stepped = run.during(phase, || {
            run.ledger.borrow_mut().record(&host, step.tick, play)
        });
        run.tick.set(step.tick + 1);
        stepped.map_err(failure)
    }

    fn save(&mut self, is_shared: bool) -> Result<Saved> {
        let host = self.host()?;
        Ok(Saved {
            contents: Contents::take(&host).map_err(failure)?,
            nodes: if is_shared {
                Listing::of(&host)
            } else {
                Listing::default()
            },
        })
    }

    fn checksum(&mut self) -> Result<u64> {
        snapshot::checksum(&*self.host()?).map_err(failure)
    }

    fn rewind(&mut self, tick: Tick, state: &Saved) -> Result<()> {
        self.go_back(tick, state, false)
    }

    fn adopt(&mut self, tick: Tick, state: &Saved) -> Result<()> {
        self.go_back(tick, state, true)?;
        // The host's world has nothing to do with where this one was drawn.
        self.shown.take_if(|_| !self.run.has_started.get());
        Ok(())
    }

    fn caught_up(&mut self) -> Result<()> {
        let host = self.host()?;
        if let Some(shown) = self.shown.take() {
            host.world().map_err(failure)?.blend_from(&shown);
        }
        self.run.ledger.borrow_mut().end_rewind(&host);
        Ok(())
    }

    /// The length of the list of nodes, that list, and the snapshot.
    fn encode(&mut self, state: &Saved) -> Result<Vec<u8>> {
        let nodes = binary::encode(&state.nodes.to_value()).map_err(refusal)?;
        let contents = state.contents.encode().map_err(refusal)?;
        Ok([&(nodes.len() as u32).to_le_bytes()[..], &nodes, &contents].concat())
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Saved> {
        let parts = bytes.split_first_chunk();
        let parts = parts
            .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
        let (nodes, contents) = parts.ok_or(End::DamagedSnapshot)?;
        Ok(Saved {
            nodes: (binary::decode(nodes).and_then(|it| Listing::from_value(&it)))
                .map_err(refusal)?,
            contents: Contents::decode(contents).map_err(refusal)?,
        })
    }
}
