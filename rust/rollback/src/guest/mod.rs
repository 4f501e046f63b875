//! A peer that joins a host: first it gets the host's state, and then it plays along.

mod audit;
mod playing;

pub(crate) use self::playing::Playing;
use crate::checkpoint::Checkpoint;
use crate::link::Link;
use crate::packet::{Fault, Message};
use crate::session::Outbox;
use crate::timeline::{Purpose, Timeline};
use crate::transfer::Download;
use crate::{End, Event, Game, PeerId, Reason, Result, Settings};

/// How many ticks lie between two greetings.
const HELLO_INTERVAL: u32 = 6;

pub(crate) struct Guest<S> {
    pub host: PeerId,
    pub link: Link,
    /// `None` until the host's state has come.
    pub playing: Option<Box<Playing<S>>>,
    token: u64,
    build: u64,
    download: Option<Download>,
    farewell: Option<Reason>,
}

impl<S> Guest<S> {
    pub fn new(host: PeerId, token: u64, build: u64) -> Self {
        Self {
            host,
            link: Link::default(),
            playing: None,
            token,
            build,
            download: None,
            farewell: None,
        }
    }

    pub fn receive(
        &mut self,
        (from, bytes): (PeerId, &[u8]),
        game: &mut impl Game<State = S>,
    ) -> std::result::Result<(), Fault> {
        if from != self.host {
            return Err(Fault::Forged);
        }
        match (Message::open(bytes, self.token)?, &mut self.playing) {
            (Message::Goodbye(reason), _) => self.farewell = Some(reason),
            (Message::Chunk(chunk), None) => Download::take(&mut self.download, chunk)?,
            (Message::Chunk(chunk), Some(playing)) => playing.audit.take(chunk)?,
            (Message::Roster(roster), Some(playing)) => playing.hear_roster(roster)?,
            (Message::Update(update), Some(playing)) => {
                playing.hear_update(update, &mut self.link, game)?
            }
            _ => return Err(Fault::Damaged),
        }
        self.link.silence = 0;
        Ok(())
    }

    pub fn leave(&self, outbox: &mut Outbox<S>) {
        outbox.say_goodbye(self.host, self.token, Reason::Left);
    }

    pub fn advance(
        &mut self,
        settings: &Settings,
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> Result<()> {
        if let Some(reason) = self.farewell {
            if let Some(playing) = self.playing.as_mut().filter(|_| reason == Reason::Left) {
                playing.finish(game)?;
            }
            return Err(End::SentAway(reason));
        }
        if let Some(packed) = Download::finish(&mut self.download) {
            let timeline = Timeline::new(Checkpoint::adopt(packed, game)?, Purpose::Private);
            game.caught_up()?;
            self.playing = Some(Playing::new(timeline).into());
            outbox.events.push(Event::Started);
        }
        // A host that has not answered yet may still be loading its level.
        let is_answered = self.playing.is_some() || self.download.is_some();
        if is_answered && settings.is_overdue(self.link.silence) {
            return Err(End::Disconnected);
        }
        let messages = match (&mut self.playing, &self.download) {
            (Some(playing), _) => {
                playing.advance(settings, &self.link, game, &mut outbox.events)?
            }
            (None, Some(download)) => vec![Message::Receipt(download.receipt())],
            (None, None) => {
                let (token, build) = (self.token, self.build);
                let is_due = self.link.silence.is_multiple_of(HELLO_INTERVAL);
                Vec::from_iter(is_due.then_some(Message::Hello { token, build }))
            }
        };
        (outbox.packets).extend(messages.iter().map(|it| it.seal(self.host, self.token)));
        self.link.tick();
        Ok(())
    }
}
