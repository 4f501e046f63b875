//! The base class of ciphers, and what a subsystem makes of its `encryption`.

use std::sync::{Arc, LazyLock};

use ferrokit_save::cipher::{self, Cipher, Negation, Password};
use ferrokit_save::{Error, ErrorKind, Result};
use godot::prelude::*;

use super::script;

const METHODS: [&str; 2] = ["_encrypt", "_decrypt"];

pub(super) type SharedCipher = Arc<dyn Cipher + Send + Sync>;

/// One for all, since the keyring tells ciphers apart by their addresses.
static NEGATION: LazyLock<SharedCipher> = LazyLock::new(|| Arc::new(Negation));

/// Encrypts a save's data and preview.
///
/// Use [KitPasswordEncryption] or [KitNegationEncryption], or extend this class with
/// [method _encrypt] and [method _decrypt]. Both run on the main thread, on the data and on the
/// preview. Damage and a wrong key are noticed for you.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct KitSaveEncryption {
    native: Option<SharedCipher>,
    /// Holds the derived keys for as long as the password stays the same.
    password: Option<Arc<Password>>,
    base: Base<Resource>,
}

#[godot_api]
impl KitSaveEncryption {
    /// Gives the encrypted `bytes`. Return no bytes to fail the save.
    #[func(virtual)]
    fn encrypt(&self, bytes: PackedByteArray) -> PackedByteArray {
        let _ = bytes;
        PackedByteArray::new()
    }

    /// Undoes [method _encrypt]; padding may stay at the end. Return no bytes for a wrong key.
    #[func(virtual)]
    fn decrypt(&self, bytes: PackedByteArray) -> PackedByteArray {
        let _ = bytes;
        PackedByteArray::new()
    }
}

impl KitSaveEncryption {
    /// Wraps a cipher written in Rust. In async calls it runs in the background.
    pub fn from_rust(cipher: impl Cipher + Send + Sync + 'static) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            native: Some(Arc::new(cipher)),
            password: None,
            base,
        })
    }

    fn password_cipher(&mut self, password: String) -> Result<SharedCipher> {
        if password.is_empty() {
            return Err(unusable("the encryption's password is empty"));
        }
        let kept = self.password.take().filter(|kept| kept.is_for(&password));
        let cipher = kept.unwrap_or_else(|| Arc::new(Password::new(password)));
        Ok(self.password.insert(cipher).clone())
    }
}

/// A subsystem's cipher, by where it can run.
#[derive(Clone)]
pub(super) enum CipherKind {
    /// None at all, or one that any thread can run.
    Shared(Option<SharedCipher>),
    Script(ScriptCipher),
}

impl CipherKind {
    /// An encryption that cannot be used is an error, never a reason to save in the clear.
    pub fn of(resource: Option<Gd<Resource>>) -> Result<Self> {
        let Some(resource) = resource else {
            return Ok(Self::Shared(None));
        };
        if script::has_methods(&resource, METHODS) {
            return Ok(Self::Script(ScriptCipher(resource)));
        }
        let incomplete = || unusable("the encryption needs both _encrypt and _decrypt");
        let is_half_done = METHODS.iter().any(|method| resource.has_method(*method));
        let ours = resource.clone().try_cast::<KitSaveEncryption>().ok();
        let mut ours = ours.filter(|_| !is_half_done).ok_or_else(incomplete)?;
        let cipher = match script::built_in_name(&resource).as_str() {
            "negation" => NEGATION.clone(),
            "password" => {
                let password = resource.get("password").try_to().unwrap_or_default();
                ours.bind_mut().password_cipher(password)?
            }
            _ => ours.bind().native.clone().ok_or_else(incomplete)?,
        };
        Ok(Self::Shared(Some(cipher)))
    }

    /// `None` for a script's cipher.
    pub fn shared(&self) -> Option<&Option<SharedCipher>> {
        match self {
            Self::Shared(cipher) => Some(cipher),
            Self::Script(_) => None,
        }
    }

    /// Whether the two are one object, or both no cipher.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shared(None), Self::Shared(None)) => true,
            (Self::Shared(Some(one)), Self::Shared(Some(other))) => Arc::ptr_eq(one, other),
            (Self::Script(one), Self::Script(other)) => one.0 == other.0,
            _ => false,
        }
    }

    pub fn as_cipher(&self) -> Option<&dyn Cipher> {
        match self {
            Self::Shared(cipher) => borrow(cipher),
            Self::Script(cipher) => Some(cipher),
        }
    }
}

pub(super) fn borrow(cipher: &Option<SharedCipher>) -> Option<&dyn Cipher> {
    cipher.as_deref().map(|cipher| cipher as &dyn Cipher)
}

#[derive(Clone)]
pub(super) struct ScriptCipher(Gd<Resource>);

impl Cipher for ScriptCipher {
    fn encrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        script::call_for_bytes(
            &self.0,
            METHODS[0],
            PackedByteArray::from(bytes).to_variant(),
        )
    }

    fn decrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        script::call_for_bytes(
            &self.0,
            METHODS[1],
            PackedByteArray::from(bytes).to_variant(),
        )
        .map_err(|_| cipher::wrong_key())
    }
}

fn unusable(cause: &str) -> Error {
    Error::new(ErrorKind::InvalidParameter, cause)
}
