//! Settings of the system's allocator.

/// Left alone, glibc keeps freed blocks of up to 32 MB in the arena of the thread that used them,
/// which adds over a third to the peak memory of setting up a large model.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "glibc's settings have no safe interface")]
pub(crate) fn return_large_blocks() {
    // SAFETY: these calls only set thresholds, and no other thread has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn return_large_blocks() {}
