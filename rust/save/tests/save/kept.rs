//! The files that a slot keeps aside, and what a change of encryption does to them.

use std::fs;
use std::time::Duration;

use ferrokit_save::cipher::Cipher;
use ferrokit_save::disk::{Disk, System};
use ferrokit_save::slot::{
    Expected, Folder, Format, Header, Key, Keying, Keys, MAX_KEPT, Need, Payload, Preview, Reason,
    Save, Slot, open_kept,
};
use ferrokit_save::{ErrorKind, Result, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use tempfile::TempDir;

use crate::disks::{Faulty, Names, all_files, at_every_operation};
use crate::support::{self, EXPECTED, JSON};

/// So weak a cipher that a search of the files shows what its key still reads, damaged or not.
struct Shift(u8);

impl Cipher for Shift {
    fn encrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        Ok(bytes.iter().map(|byte| byte.wrapping_add(self.0)).collect())
    }

    fn decrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        Self(self.0.wrapping_neg()).encrypt(bytes)
    }
}

/// No two of the last three add up to one of the four. Key 0 is no encryption.
static CIPHERS: [Shift; 4] = [Shift(0), Shift(0x11), Shift(0x35), Shift(0x6b)];

fn key(number: usize) -> Key<'static> {
    (number > 0).then(|| &CIPHERS[number] as &dyn Cipher)
}

struct Game {
    root: TempDir,
    slot: Slot,
    version: i64,
    key: usize,
    former: Vec<usize>,
}

impl Game {
    fn new(key: usize) -> Self {
        let root = TempDir::new().unwrap();
        let slot = Folder::new(root.path(), "save").unwrap().slot("a").unwrap();
        Self {
            root,
            slot,
            version: 1,
            key,
            former: Vec::new(),
        }
    }

    fn expected(&self) -> Expected {
        let version = self.version;
        Expected {
            imports: false,
            version,
            ..EXPECTED
        }
    }

    fn file(&self, text: &str) -> Vec<u8> {
        let save = Save {
            header: Header {
                version: self.version,
                time: 5.0,
            },
            preview: Preview::default(),
            payload: Payload::Value(format!("secret {text}").as_str().into()),
        };
        let format = Format {
            encoding: JSON,
            compressed: false,
            cipher: key(self.key),
        };
        save.encode(format).unwrap()
    }

    fn try_save(&self, disk: &dyn Disk, text: &str) -> Result<()> {
        let former: Vec<_> = self.former.iter().map(|number| key(*number)).collect();
        let keying = Keying::Keys(Keys {
            former: &former,
            ..Keys::only(key(self.key))
        });
        (self.slot).write(disk, &self.file(text), self.expected(), 2, keying)
    }

    fn save(&self, text: &str) {
        self.try_save(&Faulty::sound(Names::Exact), text).unwrap();
    }

    fn change_key(&mut self, key: usize) {
        self.former = vec![self.key];
        self.key = key;
    }

    fn load(&self, with: usize) -> Option<String> {
        let found = self.slot.read(&System, self.expected(), Need::Data).ok()?;
        support::data(found.file, key(with)).ok().map(text)
    }

    fn fail_to_load(&self, reason: Reason) {
        let found = self.slot.read(&System, self.expected(), Need::Data);
        let (disk, file) = (Faulty::sound(Names::Exact), found.unwrap().file);
        self.slot.keep(&disk, file.bytes(), reason).unwrap();
    }

    /// Breaks the save so that its secret stays in it.
    fn damage(&self) {
        let mut bytes = fs::read(self.slot.path(&System)).unwrap();
        bytes.truncate(bytes.len() - 3);
        fs::write(self.slot.path(&System), bytes).unwrap();
    }

    /// What the kept files that open with these keys hold, from the first one kept to the last.
    fn kept(&self, keys: &[usize]) -> Vec<String> {
        let keys: Vec<_> = keys.iter().map(|number| key(*number)).collect();
        let all = self.slot.list_kept(&System).unwrap();
        let opened = all.iter().rev().filter_map(|kept| {
            let bytes = kept.read(&System).unwrap();
            let (file, key) = open_kept(bytes, &keys, self.expected(), Need::Data).ok()?;
            support::data(file, key).ok().map(text)
        });
        opened.collect()
    }

    fn can_be_read_with(&self, key: usize) -> bool {
        let secret = CIPHERS[key].encrypt(b"secret".to_vec()).unwrap();
        let shows = |file: Vec<u8>| file.windows(secret.len()).any(|part| part == secret);
        let mut files = all_files(self.root.path()).into_iter();
        files.any(|path| shows(fs::read(path).unwrap()))
    }

    /// A slot with a backup, and a kept file of each kind that has the slot's key.
    fn with_history(key: usize) -> Self {
        let mut game = Self::new(key);
        game.save("version 1");
        game.version = 2;
        game.save("unloaded");
        game.fail_to_load(Reason::Unloaded);
        for text in ["damaged first", "damaged next"] {
            game.save(text);
            game.damage();
        }
        game.save("backup");
        game.save("earlier");
        game
    }
}

fn text(value: Value) -> String {
    value.as_str().unwrap().replace("secret ", "")
}

#[test]
fn last_file_of_each_older_version_is_kept_up_to_the_limit() {
    let mut game = Game::new(0);
    for version in 1..=20 {
        game.version = version;
        game.save("first");
        game.save(&version.to_string());
    }
    let last: Vec<_> = (20 - MAX_KEPT..20).map(|it| it.to_string()).collect();
    assert_eq!(game.kept(&[0]), last);
}

#[test]
fn first_and_largest_unloaded_files_outlast_any_number_of_fresh_starts() {
    let game = Game::new(0);
    let large = "80 hours ".repeat(20);
    let fresh_starts = (10..40).map(|number| number.to_string());
    for text in ["1".into(), large.clone()].into_iter().chain(fresh_starts) {
        game.save(&text);
        game.fail_to_load(Reason::Unloaded);
        game.fail_to_load(Reason::Unloaded);
    }
    let kept = game.kept(&[0]);
    assert_eq!(
        (kept.len(), &kept[0], &kept[1]),
        (MAX_KEPT, &"1".into(), &large)
    );
    assert_eq!(kept.last().unwrap(), "39");
}

#[test]
fn damaged_files_are_kept_up_to_the_limit() {
    let game = Game::new(0);
    for number in 0..20 {
        fs::write(game.slot.path(&System), format!("{{ {number}")).unwrap();
        game.save("whole");
    }
    let kept = game.slot.list_kept(&System).unwrap();
    let [latest, first] = [0, MAX_KEPT - 1].map(|at| kept[at].read(&System).unwrap());
    assert_eq!(
        (kept.len(), &*first, &*latest),
        (MAX_KEPT, &b"{ 0"[..], &b"{ 19"[..])
    );
}

#[test]
fn file_whose_copy_failed_at_the_load_is_kept_by_the_save_that_replaces_it() {
    let game = Game::new(0);
    game.save("on a full disk");
    let full = Faulty::lasting(
        "create",
        || std::io::ErrorKind::StorageFull.into(),
        Duration::MAX,
    );
    let outcome = (game.slot).keep(&full, &game.file("on a full disk"), Reason::Unloaded);
    assert!(outcome.is_err());
    game.save("anew");
    assert_eq!(game.kept(&[0]), ["on a full disk"]);
}

#[test]
fn save_that_would_push_out_a_locked_file_is_refused() {
    let mut game = Game::new(1);
    for number in 0..=MAX_KEPT {
        game.key = 1 + number % 2;
        game.save(&number.to_string());
    }
    game.key = 3;
    let error = game.try_save(&System, "one more").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unauthorized);
    assert_eq!(game.kept(&[1, 2]).len(), MAX_KEPT);
    game.slot.delete_kept(&System, 1).unwrap();
    game.save("one more");
}

#[test]
fn change_of_key_that_fails_anywhere_loses_nothing_and_is_finished_by_the_next_save() {
    for (from, is_damaged) in [(0, false), (1, true)] {
        at_every_operation(|disk| {
            let mut game = Game::with_history(from);
            if is_damaged {
                game.damage();
            }
            let earlier = game.load(from);
            game.change_key(2);
            if game.try_save(disk, "new").is_err() && game.load(2).is_none() {
                assert_eq!(game.load(from), earlier);
                game.save("new");
            }
            assert_eq!(game.load(2).unwrap(), "new");
            assert!(!game.can_be_read_with(from));
            assert_eq!(game.kept(&[2]), ["version 1", "unloaded"]);
            game.damage();
            assert_eq!(game.load(2).unwrap(), "new");
        });
    }
}

#[test]
fn wrong_password_leaves_every_kept_file_under_the_right_one() {
    for knows_the_right_one in [false, true] {
        let mut game = Game::with_history(1);
        game.key = 2;
        if knows_the_right_one {
            game.former = vec![1];
            game.fail_to_load(Reason::Locked);
        }
        (0..5).for_each(|_| game.save("anew"));
        game.change_key(3);
        game.save("anew");
        assert_eq!(game.kept(&[1]), ["version 1", "unloaded", "earlier"]);
    }
}

#[test]
fn plain_file_that_was_never_loaded_is_encrypted_and_kept_but_is_no_backup() {
    let mut game = Game::new(0);
    game.save("plain");
    game.key = 1;
    game.save("new");
    assert!(!game.can_be_read_with(0));
    assert_eq!(game.kept(&[1]), ["plain"]);
    game.damage();
    assert_eq!(game.load(1).unwrap(), "new");
}

#[test]
fn mistyped_plain_files_are_encrypted_though_nothing_is_whole() {
    let mut game = Game::new(0);
    for suffix in ["save", "save.bak1", "save.damaged"] {
        fs::write(
            game.root.path().join("a").with_extension(suffix),
            format!("{{ secret {suffix}"),
        )
        .unwrap();
    }
    game.key = 1;
    game.save("new");
    assert!(!game.can_be_read_with(0));
    assert_eq!(game.slot.list_kept(&System).unwrap().len(), 2);
}

#[test]
fn plain_file_that_a_player_puts_among_the_kept_ones_is_refused() {
    let mut game = Game::new(0);
    fs::write(game.root.path().join("a.save.damaged"), game.file("cheat")).unwrap();
    assert_eq!(game.kept(&[0]), ["cheat"]);
    game.key = 1;
    assert!(game.kept(&[1]).is_empty());
}

#[test]
fn kept_files_need_both_keys_if_the_old_one_was_not_at_hand() {
    let mut game = Game::with_history(1);
    game.key = 2;
    let keys = Keys {
        had_open: &|_| true,
        ..Keys::only(key(2))
    };
    let plan = game.slot.plan_rekeying(&System, game.expected(), keys);
    let (file, keying) = (game.file("new"), Keying::Planned(plan.unwrap()));
    (game.slot.write(&System, &file, game.expected(), 2, keying)).unwrap();
    assert!(!game.can_be_read_with(1) && game.kept(&[2]).is_empty());
    assert_eq!(game.kept(&[2, 1]), ["version 1", "unloaded"]);
}

#[test]
fn delete_leaves_no_kept_file() {
    let game = Game::with_history(0);
    game.slot.delete(&System).unwrap();
    assert_eq!(fs::read_dir(game.root.path()).unwrap().count(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..support::config() })]

    #[test]
    fn any_history_keeps_what_it_must_and_only_under_the_current_key(
        steps in vec((0..5, 0..4_usize), 1..MAX_KEPT + 1),
    ) {
        let mut game = Game::new(0);
        let (mut last, mut precious) = ("start".to_owned(), Vec::new());
        game.save(&last);
        for (number, (event, next_key)) in steps.into_iter().enumerate() {
            match event {
                0 => game.fail_to_load(Reason::Unloaded),
                1 => game.version += 1,
                _ => {}
            }
            precious.extend((event < 2).then(|| last.clone()));
            if event == 2 {
                game.save("to be damaged");
                game.damage();
            }
            game.change_key(next_key);
            last = number.to_string();
            game.save(&last);
            assert_eq!(game.load(game.key), Some(last.clone()));
            assert_eq!(game.kept(&[game.key]), precious);
            if game.key != 0 {
                assert!((0..4).all(|key| key == game.key || !game.can_be_read_with(key)));
            }
        }
    }
}
