//! Whether a stream plays until it is stopped. The engine's own `has_loop` is not exposed, and
//! knows nothing of WAV files.

use std::collections::HashSet;

use godot::classes::AudioStream;
use godot::prelude::*;

use crate::runtime::call_method;

/// Streams that the game feeds or steers while they play.
const OPEN_ENDED: [&str; 4] = [
    "AudioStreamGenerator",
    "AudioStreamInteractive",
    "AudioStreamMicrophone",
    "AudioStreamPolyphonic",
];

/// Streams made of others: the class, the property that counts them, and the method that gives one.
/// They go by name, since an engine can be built without some of these classes.
const COMPOUND: [(&str, &str, &str); 3] = [
    ("AudioStreamPlaylist", "stream_count", "get_list_stream"),
    ("AudioStreamRandomizer", "streams_count", "get_stream"),
    ("AudioStreamSynchronized", "stream_count", "get_sync_stream"),
];

/// Whether `stream`, or any stream that it is made of, has no end.
pub(super) fn is_endless(stream: &Gd<AudioStream>) -> bool {
    let mut seen = HashSet::new();
    let mut streams = vec![stream.clone()];
    while let Some(stream) = streams.pop() {
        if seen.insert(stream.instance_id()) {
            if loops_itself(&stream) {
                return true;
            }
            streams.extend(parts(&stream));
        }
    }
    false
}

fn loops_itself(stream: &Gd<AudioStream>) -> bool {
    let has_loop = || call_method(&stream.to_variant(), &"_has_loop".into(), &[]);
    stream.get("loop").booleanize()
        || stream.get("loop_mode").booleanize()
        || OPEN_ENDED.iter().any(|&class| stream.is_class(class))
        || has_loop().is_some_and(|answer| answer.booleanize())
}

fn parts(stream: &Gd<AudioStream>) -> Vec<Gd<AudioStream>> {
    let Some(&(_, count, getter)) = COMPOUND.iter().find(|(class, ..)| stream.is_class(*class))
    else {
        return Vec::new();
    };
    let part = |index: i64| {
        let part = call_method(&stream.to_variant(), &getter.into(), &[&index.to_variant()]);
        part?.try_to().ok()
    };
    let count = stream.get(count).try_to().unwrap_or(0);
    (0..count).filter_map(part).collect()
}
