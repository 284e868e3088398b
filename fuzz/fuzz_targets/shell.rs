#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| dsh_strict_guard::fuzzing::shell(text));
