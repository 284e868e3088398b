//! Sets the linker flags that a Node addon needs, and tells cargo when an installed copy differs.

fn main() {
    // The digest of the source, from `host/binary/build.js`.
    println!("cargo::rerun-if-env-changed=STRICT_GUARD_SOURCE");
    // For MinGW it demands Node's library, which a build without the binding has no use for.
    if std::env::var_os("CARGO_FEATURE_BINDING").is_some() {
        napi_build::setup();
    }
}
