//! Asks for memory ahead of its use. A sweep hops about the map, so the processor cannot guess.

use fearless_simd::Simd;

/// Starts to load the cache line that holds the start of `item`, where the processor has a safe way to.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<S: Simd, T>(simd: S, item: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        prefetch_avx2(avx2, std::ptr::from_ref(item).cast());
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_avx2(_avx2: Avx2, place: *const i8) {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(place);
    }
);
