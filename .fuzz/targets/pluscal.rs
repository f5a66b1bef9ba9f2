#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| symcheck_fuzz::pluscal(bytes));
