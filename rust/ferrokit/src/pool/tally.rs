//! How many connections, groups and metadata entries a node has, read from the node itself.
//!
//! A reuse has to make sure that no node has gained any. The engine's methods for that build an
//! array, with a dictionary for each connection, and cost more than instantiating saves. So the
//! sizes of the engine's own collections are read in place. Nothing is ever written.
//!
//! Where they are differs between builds, so it is found by adding entries to a sample node and
//! watching. If anything is not as expected, each function here gives `None`, and its caller asks
//! the engine.

use std::sync::LazyLock;

use godot::classes::Control;
use godot::prelude::*;

use super::direct;
use super::prefetch::Footprint;

/// The fields of `Object` and `Node` are within so many bytes, and a `Control` is longer.
const SEARCHED_BYTES: usize = 1024;

/// The same for the size of the map of handlers, in an entry of an object's map of signals.
const SEARCHED_ENTRY_BYTES: usize = 256;

const POINTER: usize = size_of::<usize>();

/// The engine's `HashMap` ends with its first entry, its last entry, a capacity and its size.
const FIRST_ENTRY_BEFORE_SIZE: usize = 2 * POINTER + 4;

/// Byte offsets in a node, but for `handlers`.
struct Places {
    first_signal: usize,
    /// In an entry of the map of signals, which starts with a pointer to the next one.
    handlers: usize,
    incoming: usize,
    metadata: usize,
    groups: usize,
}

static PLACES: LazyLock<Option<Places>> = LazyLock::new(|| {
    let (sample, source) = (Control::new_alloc(), Node::new_alloc());
    let places = Places::find(sample.clone().upcast(), source.clone());
    sample.free();
    source.free();
    places
});

/// The number of connections to a node, and the signal and the callable of the newest. A connection
/// is always added last, so none has been added while these stay the same.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Incoming(u32, [usize; 4]);

#[inline]
fn locate(node: &Gd<Node>) -> Option<(*const u8, &'static Places)> {
    Some((direct::address(node)?.cast_const().cast(), PLACES.as_ref()?))
}

/// # Safety
///
/// `base` points into a live allocation that has a `T` at `offset`.
#[inline]
unsafe fn read<T: Copy>(base: *const u8, offset: usize) -> T {
    // SAFETY: the caller vouches for the place, and this read needs no alignment.
    unsafe { base.add(offset).cast::<T>().read_unaligned() }
}

pub(super) fn groups(node: &Gd<Node>) -> Option<u32> {
    let (node, places) = locate(node)?;
    // SAFETY: the node was just found alive, and the sample had this count at this offset.
    Some(unsafe { read(node, places.groups) })
}

pub(super) fn metadata(node: &Gd<Node>) -> Option<u32> {
    let (node, places) = locate(node)?;
    // SAFETY: the node was just found alive, and the sample had this count at this offset.
    Some(unsafe { read(node, places.metadata) })
}

/// Calls `visit`, which runs no script, with each entry of the node's map of signals.
#[inline]
fn for_each_signal(node: &Gd<Node>, mut visit: impl FnMut(*const u8, u32)) -> Option<()> {
    let (node, places) = locate(node)?;
    // SAFETY: the node was just found alive, and only its own thread connects to its signals. The
    // sample showed a chain of entries that starts at this offset and ends in null, each with a count.
    unsafe {
        let mut entry: *const u8 = read(node, places.first_signal);
        while !entry.is_null() {
            visit(entry, read(entry, places.handlers));
            entry = read(entry, 0);
        }
    }
    Some(())
}

/// The number of handlers of all the node's signals.
pub(super) fn outgoing(node: &Gd<Node>) -> Option<u32> {
    let mut count = 0;
    for_each_signal(node, |_, handlers| count += handlers).map(|()| count)
}

/// Adds what [`outgoing`] reads outside of the node.
pub(super) fn add_footprint(node: &Gd<Node>, footprint: &mut Footprint) -> Option<()> {
    let length = PLACES.as_ref()?.handlers + 4;
    for_each_signal(node, |entry, _| footprint.add_bytes(entry.addr(), length))
}

pub(super) fn incoming(node: &Gd<Node>) -> Option<Incoming> {
    let (node, places) = locate(node)?;
    // SAFETY: the node was just found alive, and the sample had its list at this offset.
    Some(unsafe { read_list(node, places.incoming) })
}

/// # Safety
///
/// At `offset` in `node` is a `List` of connections: null, or a pointer to the first element, the
/// last element and the size. An element starts with a signal and a callable, of two words each.
unsafe fn read_list(node: *const u8, offset: usize) -> Incoming {
    // SAFETY: the caller vouches for this layout, and a list that is not empty has a last element.
    unsafe {
        let list: *const u8 = read(node, offset);
        match if list.is_null() {
            0
        } else {
            read(list, 2 * POINTER)
        } {
            0 => Incoming::default(),
            size => Incoming(size, read(read(list, POINTER), 0)),
        }
    }
}

impl Places {
    fn find(mut sample: Gd<Node>, mut source: Gd<Node>) -> Option<Self> {
        (POINTER == 8).then_some(())?;
        let base: *const u8 = direct::address(&sample)?.cast_const().cast();
        let names = ["renamed", "tree_entered", "tree_exited"];
        let handler = source.callable("get_class");
        let metadata = find_count(&sample.clone(), |at| {
            sample.set_meta(names[at], &true.to_variant())
        })?;
        let groups = find_count(&sample.clone(), |at| sample.add_to_group(names[at]))?;
        let signals = find_count(&sample.clone(), |at| {
            sample.connect(names[at], &handler);
        })?;
        let first_signal = signals.checked_sub(FIRST_ENTRY_BEFORE_SIZE)?;
        // The list of incoming connections follows the map of signals.
        let incoming = Some(signals + 4).filter(|at| at + POINTER <= SEARCHED_BYTES)?;
        // SAFETY: each use below reads within the searched bytes of the sample, which lives.
        let pointer = |offset| unsafe { read::<*const u8>(base, offset) };

        // These two are taken for the ends of the chain only if they behave as such.
        let ends = || (pointer(first_signal), pointer(first_signal + POINTER));
        names
            .iter()
            .for_each(|name| sample.disconnect(*name, &handler));
        (ends().0.is_null() && ends().1.is_null()).then_some(())?;
        sample.connect(names[0], &handler);
        let entry = Some(ends().0).filter(|first| !first.is_null() && *first == ends().1)?;
        // SAFETY: the entry is the engine's allocation for a signal, and starts with its links.
        let next = || unsafe { read::<*const u8>(entry, 0) };
        next().is_null().then_some(())?;
        sample.connect(names[1], &handler);
        (ends().0 == entry && next() == ends().1).then_some(())?;

        let second = source.callable("get_name");
        let handlers = (0..SEARCHED_ENTRY_BYTES).step_by(4).find(|offset| {
            // SAFETY: the entry counts its handlers, and the search ends at that count.
            let count = || unsafe { read::<u32>(entry, *offset) };
            let before = count();
            sample.connect(names[0], &second);
            let after = count();
            sample.disconnect(names[0], &second);
            (before, after) == (1, 2)
        })?;

        pointer(incoming).is_null().then_some(())?;
        for (size, name) in (1..).zip(names) {
            source.connect(name, &sample.callable("get_class"));
            let list = Some(pointer(incoming)).filter(|list| !list.is_null())?;
            // SAFETY: the first connection made this allocation, and neither a list's data nor an
            // element is shorter than three words. `read_list` follows once the size has matched.
            let found = unsafe {
                (read::<u32>(list, 2 * POINTER) == size).then(|| read_list(base, incoming))?
            };
            let ids = [&source, &sample].map(|node| node.instance_id().to_i64() as usize);
            ([found.1[1], found.1[3]] == ids).then_some(())?;
        }
        Some(Self {
            first_signal,
            handlers,
            incoming,
            metadata,
            groups,
        })
    }
}

/// The offset of the first number in the sample that starts at zero and counts three calls of `add`.
fn find_count(sample: &Gd<Node>, mut add: impl FnMut(usize)) -> Option<usize> {
    let base: *const u8 = direct::address(sample)?.cast_const().cast();
    let mut offsets: Vec<_> = (0..SEARCHED_BYTES).step_by(4).collect();
    for count in 0..=3 {
        // SAFETY: the sample is a live `Control`, which is longer than the searched bytes.
        offsets.retain(|offset| unsafe { read::<u32>(base, *offset) } as usize == count);
        if count < 3 {
            add(count);
        }
    }
    offsets.first().copied()
}
