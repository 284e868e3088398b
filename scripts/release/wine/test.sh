#!/usr/bin/env bash
# Runs the ledger's, undo's and the paths' tests in the Windows build, on Linux.
# It needs Wine, MinGW-w64 and Rust's target x86_64-pc-windows-gnu. Arguments choose other tests.
set -euo pipefail
cd "$(dirname "$0")/../../.."

tools=$(mktemp -d)
trap 'wineserver --wait; rm -rf "$tools"' EXIT
x86_64-w64-mingw32-gcc -o "$tools/bash.exe" scripts/release/wine/bash.c
x86_64-w64-mingw32-gcc -shared -o "$tools/bcryptprimitives.dll" scripts/release/wine/random.c

export WINEPREFIX="$tools/prefix" WINEPATH="Z:$tools" WINEDEBUG=-all
# Git is Linux's, and writes paths with no drive. Those are right only on Z:, so the tests work there.
wine reg add 'HKCU\Environment' /v TMP /d 'Z:\tmp' /f
wineserver --wait

[ $# -gt 0 ] || set -- ledger:: workspace:: windows_paths host_tools
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
cargo test --locked --target x86_64-pc-windows-gnu --no-default-features -- "$@"
