//! Undoes the encryption and the compression of `FileAccess`, with the engine's own ciphers and codecs.

use std::borrow::Cow;

use ferrokit_save::import::{Compressed, Encrypted};
use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::file_access::CompressionMode;
use godot::classes::hashing_context::HashType;
use godot::classes::{AesContext, HashingContext, aes_context};
use godot::obj::EngineEnum;
use godot::prelude::*;

/// The key that `open_encrypted_with_pass` makes of a password.
pub(super) fn key_of(password: &GString) -> PackedByteArray {
    password.md5_text().to_ascii_buffer()
}

/// What was written to a file, whether or not it is encrypted or compressed.
pub(super) fn contents<'a>(file: &'a [u8], key: &PackedByteArray) -> Result<Cow<'a, [u8]>> {
    if let Some(encrypted) = Encrypted::parse(file)? {
        return decrypt(&encrypted, key).map(Cow::from);
    }
    match Compressed::parse(file)? {
        Some(compressed) => decompress(&compressed).map(Cow::from),
        None => Ok(file.into()),
    }
}

/// In CFB mode, each block is masked with the encryption of the one before it.
fn decrypt(file: &Encrypted<'_>, key: &PackedByteArray) -> Result<Vec<u8>> {
    if key.len() != 32 {
        return Err(Error::new(
            ErrorKind::InvalidParameter,
            "the key must have 32 bytes",
        ));
    }
    let mut cipher = AesContext::new_gd();
    cipher.start(aes_context::Mode::ECB_ENCRYPT, key);
    let masks = cipher.update(&file.blocks.into());
    let masked = file.blocks[Encrypted::BLOCK..].iter().zip(masks.as_slice());
    let contents: PackedByteArray = masked
        .map(|(byte, mask)| byte ^ mask)
        .take(file.size)
        .collect();

    let mut hasher = HashingContext::new_gd();
    hasher.start(HashType::MD5);
    if !contents.is_empty() {
        hasher.update(&contents);
    }
    if hasher.finish().as_slice() != file.digest {
        let cause = "the file is encrypted with another password, or it is damaged";
        return Err(Error::new(ErrorKind::Unauthorized, cause));
    }
    Ok(contents.to_vec())
}

fn decompress(file: &Compressed<'_>) -> Result<Vec<u8>> {
    let (mode, mut contents) = (CompressionMode::from_ord(file.mode.into()), Vec::new());
    for (block, size) in &file.blocks {
        let block =
            (!block.is_empty()).then(|| PackedByteArray::from(*block).decompress(*size, mode).ok());
        let block = block.flatten().filter(|block| block.len() == *size);
        let damaged = || Error::corrupt("the compressed file is damaged");
        contents.extend_from_slice(block.ok_or_else(damaged)?.as_slice());
    }
    Ok(contents)
}
