//! Sets the linker flags that a Node addon needs.

fn main() {
    // For MinGW it demands Node's library, which a build without the binding has no use for.
    if std::env::var_os("CARGO_FEATURE_BINDING").is_some() {
        napi_build::setup();
    }
}
