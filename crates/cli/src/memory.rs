//! Ending with a message when a job does not fit in memory, where Rust would abort or the system would kill it.

#![allow(
    unsafe_code,
    reason = "an allocator has no safe form; this one passes every call on to the system's"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// In bytes. Only blocks this large are counted, so that threads seldom meet at the count.
const LARGE: usize = 1 << 16;

static TAKEN: AtomicUsize = AtomicUsize::new(0);
/// Zero until a command starts. Until then, a failure is its caller's business.
static LIMIT: AtomicUsize = AtomicUsize::new(0);

/// The allocator for a program that calls [`main`](crate::main).
pub struct Memory;

/// Holds the program to the memory of its machine, or of its container.
pub(crate) fn limit() {
    let Ok(mut system) = sysinfo::System::new() else { return };
    system.refresh_memory();
    let own = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    LIMIT.store(usize::try_from(own + system.total_swap()).unwrap_or(usize::MAX), Relaxed);
}

fn release(size: usize) {
    if size >= LARGE {
        TAKEN.fetch_sub(size, Relaxed);
    }
}

/// Takes a block of `size` in place of one of the `old` size.
#[inline]
fn take(size: usize, old: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    release(old);
    let (taken, limit) =
        (if size < LARGE { 0 } else { TAKEN.fetch_add(size, Relaxed) + size }, LIMIT.load(Relaxed));
    let block = if limit > 0 && taken > limit { std::ptr::null_mut() } else { allocate() };
    if block.is_null() && limit > 0 {
        exhausted();
    }
    block
}

#[cold]
fn exhausted() -> ! {
    // Any other thread that runs out waits here for the end.
    let (mut out, megabytes) = (io::stderr().lock(), TAKEN.load(Relaxed) / 1_000_000);
    _ = writeln!(out, "error: out of memory: this needs over {megabytes} MB; use a smaller or coarser model");
    std::process::exit(2)
}

// SAFETY: each call goes to the system's allocator as it came, or gives null.
unsafe impl GlobalAlloc for Memory {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size(), 0, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size(), 0, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        take(size, layout.size(), || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        release(layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}
