//! How much of the machine a run may use. None of it changes the output.

use brushwork_common::{Error, Result};
use fearless_simd::Level;

/// Tree walks recurse as deep as the tree. Only the pages that are touched cost memory.
const STACK_BYTES: usize = if cfg!(target_pointer_width = "64") { 64 << 20 } else { 16 << 20 };
const MOST_THREADS: i64 = 1024;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Machine {
    /// Use this many threads; 0 or less, the default, is one per core
    #[arg(long, value_name = "N", global = true, allow_negative_numbers = true)]
    threads: Option<i64>,
    /// Give way to other programs
    #[arg(long, global = true)]
    lowpriority: bool,
    /// Use no wider vector instructions than these
    #[arg(long, value_name = "LEVEL", global = true, ignore_case = true)]
    simd: Option<Simd>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Simd {
    Sse2,
    #[value(name = "sse4.2")]
    Sse42,
    Avx2,
    Avx512,
}

impl Machine {
    /// Runs `work` inside a pool of threads with large stacks.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        crate::outputs::guard_commits();
        if self.lowpriority {
            lower_priority();
        }
        grow_heaps_in_large_steps();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).clamp(0, MOST_THREADS) as usize)
            .stack_size(STACK_BYTES)
            .start_handler(|_| ask_for_huge_pages())
            .build()
            .map_err(|error| Error::limit(format!("cannot start the threads ({error}); try -threads 1")))?;
        pool.install(work)
    }

    /// The processor's best level, held to `-simd`.
    pub(crate) fn simd_level(&self) -> Level {
        let best = Level::new();
        let held = match self.simd {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Simd::Sse2) => best.as_sse2().map(Level::Sse2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Simd::Sse42) => best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Simd::Avx2) => best.as_avx2().map(Level::Avx2),
            _ => None,
        };
        held.unwrap_or(best)
    }
}

/// glibc grows each thread's heap a page or two at a time and hands large blocks straight back, and each such
/// call stalls the other threads' page faults. That thrift costs qbsp 6% of its time.
#[allow(unsafe_code)]
fn grow_heaps_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const STEP: i32 = 16 << 20;
        // SAFETY: `mallopt` takes plain integers, and no other thread is running yet.
        unsafe {
            libc::mallopt(libc::M_TOP_PAD, STEP);
            libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * STEP);
        }
    }
}

/// Each small page costs a fault when it is first touched, which comes to a tenth of a short run. Many
/// distributions give huge pages only on request, so this marks the calling thread's heap.
#[allow(unsafe_code)]
fn ask_for_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// Too large for a cache of freed blocks, which might hold another thread's.
        const SMALL_BLOCK: usize = 4096;
        /// glibc reserves this much for a thread's heap, at an address that is a multiple of it.
        const HEAP: usize = 64 << 20;
        let block = std::hint::black_box(Vec::<u8>::with_capacity(SMALL_BLOCK));
        let start = block.as_ptr().map_addr(|address| address / HEAP * HEAP);
        // SAFETY: this advice changes no byte, wherever it lands.
        unsafe { libc::madvise(start.cast_mut().cast(), HEAP, libc::MADV_HUGEPAGE) };
    }
}

/// Threads started afterwards inherit the priority. Failure only means that the run stays eager.
#[allow(unsafe_code)]
fn lower_priority() {
    #[cfg(unix)]
    {
        /// What the command `nice` adds.
        const NICENESS: i32 = 10;
        // SAFETY: `nice` takes and returns plain integers.
        unsafe { libc::nice(NICENESS) };
    }
    #[cfg(windows)]
    {
        const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentProcess() -> *mut std::ffi::c_void;
            fn SetPriorityClass(process: *mut std::ffi::c_void, class: u32) -> i32;
        }
        // SAFETY: the current process's handle is always valid.
        unsafe { SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS) };
    }
}

#[cfg(test)]
mod tests {
    #[cfg(target_arch = "aarch64")]
    #[test]
    fn arm_uses_neon() {
        assert!(super::Machine::default().simd_level().as_neon().is_some());
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn the_level_can_be_held_down() {
        let held = super::Machine { simd: Some(super::Simd::Sse2), ..Default::default() };
        assert!(matches!(held.simd_level(), fearless_simd::Level::Sse2(_)));
    }
}
