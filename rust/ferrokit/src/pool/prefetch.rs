//! Asks the processor for an instance's memory ahead of its use.
//!
//! A new node is built in memory that is in the cache, while a pooled one has long left it. Waiting
//! for one line after the other was a large part of a reuse.

use smallvec::SmallVec;

const LINE_BYTES: usize = 64;

/// About the size of a `Sprite2D`. The fields that the pool reaches are within it.
pub(super) const NODE_BYTES: usize = 1280;

/// Pieces of memory, each as its address and its length. They need not stay allocated.
#[derive(Default)]
pub(super) struct Footprint(SmallVec<[(usize, usize); 16]>);

impl Footprint {
    pub fn add<T: ?Sized>(&mut self, value: &T) {
        self.add_bytes(std::ptr::from_ref(value).addr(), size_of_val(value));
    }

    pub fn add_bytes(&mut self, address: usize, length: usize) {
        if length > 0 {
            self.0.push((address, length));
        }
    }

    pub fn prefetch(&self) {
        for (address, length) in &self.0 {
            let lines = address / LINE_BYTES..(address + length).div_ceil(LINE_BYTES);
            lines.for_each(|line| prefetch(line * LINE_BYTES));
        }
    }
}

#[inline]
fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction. It is a hint, and any address is allowed.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instruction is a hint, which changes nothing and allows any address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags));
    }
    let _ = address;
}
