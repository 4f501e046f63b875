//! Encryption: the trait for a game's own, and the two built-in ciphers.

use std::sync::{Mutex, PoisonError};

use argon2::{Algorithm, Argon2, Params, Version};
use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};

use crate::{Error, ErrorKind, Result};

/// Scrambles the bytes of a save. It is called once for the preview and once for the data.
///
/// The file around them has a checksum, so `decrypt` is never given damaged bytes, and the plain
/// bytes start with a known header, so a wrong key is noticed even if `decrypt` cannot tell.
/// Padding that `decrypt` leaves at the end is ignored.
pub trait Cipher {
    /// Gives the bytes to store. An error fails the save, and leaves the file as it was.
    fn encrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>>;

    /// Undoes [`encrypt`](Self::encrypt). For a wrong key, give [`wrong_key`].
    fn decrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>>;
}

/// The error for bytes that were encrypted with another key or cipher.
pub fn wrong_key() -> Error {
    let cause = "the password or the encryption is not the one that the file was saved with";
    Error::new(ErrorKind::Unauthorized, cause)
}

/// Flips every bit. It hides a save from a text editor, and from nothing else.
#[derive(Debug, Clone, Copy, Default)]
pub struct Negation;

impl Cipher for Negation {
    fn encrypt(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        bytes.iter_mut().for_each(|byte| *byte = !*byte);
        Ok(bytes)
    }

    fn decrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        self.encrypt(bytes)
    }
}

/// XChaCha20-Poly1305 under a key that Argon2id derives from a password.
///
/// Deriving is slow on purpose, so keys are kept, and saves reuse the salt of the first file that
/// was opened. Each message has its own random nonce.
pub struct Password {
    password: String,
    /// In the order of their first use.
    keys: Mutex<Vec<(Recipe, XChaCha20Poly1305)>>,
}

/// The public inputs of a key: the memory in KiB, the passes and the lanes as `u32`s, and a salt.
type Recipe = [u8; 28];

const COSTS: [u32; 3] = [19 << 10, 2, 1];
const MAX_COSTS: [u32; 3] = [256 << 10, 8, 4];
const SALT_START: usize = 12;
const SCHEME: &[u8; 4] = b"A2XC";
const MAX_KEPT_KEYS: usize = 256;

impl Password {
    /// Nothing is derived until the first use.
    pub fn new(password: impl Into<String>) -> Self {
        Self {
            password: password.into(),
            keys: Mutex::default(),
        }
    }

    /// Whether this cipher was made from `password`.
    pub fn is_for(&self, password: &str) -> bool {
        self.password == password
    }

    fn derive(&self, recipe: &Recipe) -> Result<XChaCha20Poly1305> {
        let costs: [u32; 3] =
            std::array::from_fn(|at| u32::from_le_bytes(recipe.as_chunks().0[at]));
        if costs.iter().zip(MAX_COSTS).any(|(cost, max)| *cost > max) {
            let cause =
                "the file's key passes the limit of 256 MiB, 8 passes and 4 lanes of Argon2";
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let mut key = [0; 32];
        Params::new(costs[0], costs[1], costs[2], Some(key.len()))
            .and_then(|params| {
                let (password, salt) = (self.password.as_bytes(), &recipe[SALT_START..]);
                Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
                    .hash_password_into(password, salt, &mut key)
            })
            .map_err(|error| failed(format_args!("cannot derive the key: {error}")))?;
        Ok(XChaCha20Poly1305::new(&key.into()))
    }

    fn saving_key(&self) -> Result<(Recipe, XChaCha20Poly1305)> {
        let costs = COSTS.map(u32::to_le_bytes);
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        // A file's own costs are never taken over, or an edited file could weaken later saves.
        if let Some(known) = keys
            .iter()
            .find(|key| key.0.starts_with(costs.as_flattened()))
        {
            return Ok(known.clone());
        }
        let mut recipe: Recipe = random()?;
        recipe[..SALT_START].copy_from_slice(costs.as_flattened());
        let key = (recipe, self.derive(&recipe)?);
        keys.push(key.clone());
        Ok(key)
    }

    fn loading_key(&self, recipe: &Recipe) -> Result<XChaCha20Poly1305> {
        let mut keys = self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = keys.iter().find(|key| key.0 == *recipe) {
            return Ok(known.clone());
        }
        let key = self.derive(recipe)?;
        keys.truncate(MAX_KEPT_KEYS - 1);
        keys.push((*recipe, key.clone()));
        Ok(key)
    }
}

impl Cipher for Password {
    fn encrypt(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let (recipe, key) = self.saving_key()?;
        let nonce: [u8; 24] = random()?;
        key.encrypt_in_place(&nonce.into(), &[], &mut bytes)
            .map_err(|_| failed("cannot encrypt the data"))?;
        bytes.extend([&nonce[..], &recipe, SCHEME].concat());
        Ok(bytes)
    }

    fn decrypt(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let rest = bytes.strip_suffix(SCHEME).ok_or_else(wrong_key)?;
        let (rest, recipe) = rest.split_last_chunk().ok_or_else(wrong_key)?;
        let (message, &nonce) = rest.split_last_chunk::<24>().ok_or_else(wrong_key)?;
        let key = self.loading_key(recipe)?;
        bytes.truncate(message.len());
        key.decrypt_in_place(&nonce.into(), &[], &mut bytes)
            .map_err(|_| wrong_key())?;
        Ok(bytes)
    }
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| failed(format_args!("the system gives no random numbers: {error}")))?;
    Ok(bytes)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io(std::io::ErrorKind::Other), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn derivations(cipher: &Password) -> usize {
        cipher.keys.lock().unwrap().len()
    }

    #[test]
    fn key_is_derived_once_for_a_load_and_many_saves() {
        let earlier = Password::new("secret").encrypt(vec![1, 2]).unwrap();
        let cipher = Password::new("secret");
        assert_eq!(cipher.decrypt(earlier).unwrap(), [1, 2]);
        let first = cipher.encrypt(vec![3]).unwrap();
        assert_ne!(first, cipher.encrypt(vec![3]).unwrap());
        assert_eq!(cipher.decrypt(first).unwrap(), [3]);
        assert_eq!(derivations(&cipher), 1);
    }

    #[test]
    fn huge_argon2_costs_are_refused_before_deriving() {
        let cipher = Password::new("secret");
        let mut bytes = cipher.encrypt(vec![1]).unwrap();
        let memory = bytes.len() - SCHEME.len() - size_of::<Recipe>();
        bytes[memory..memory + 4].fill(0xff);
        assert_eq!(cipher.decrypt(bytes).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(derivations(&cipher), 1);
    }
}
