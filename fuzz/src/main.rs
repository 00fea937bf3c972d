//! Hands libFuzzer's inputs to the parser that `FORMAT` names.

#![no_main]

use std::sync::LazyLock;

static FORMAT: LazyLock<String> = LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT names a format"));

libfuzzer_sys::fuzz_target!(|file: &[u8]| brushwork_fuzz::feed(&FORMAT, file));
