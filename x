#!/bin/sh
# Cargo, with the pinned Z3 fetched first. See docs/install.md.
set -eu

usage() {
    cat <<'END'
Usage: ./x COMMAND

  run [ARGS...]     build for release and run symcheck with ARGS
  build [ARGS...]   build target/release/symcheck; ARGS go to cargo build
  test [ARGS...]    run the tests; ARGS go to cargo test
  archive           pack the binary and its Z3 as a .tar.gz in target/dist
  vsix              pack the extension for VS Code as target/dist/symcheck.vsix
  fetch [WHEEL]     only put Z3 in target/z3, from the file WHEEL if given
END
}

need() {
    command -v "$1" >/dev/null || {
        echo "x: $1 is not on the PATH. $2" >&2
        exit 1
    }
}

root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

fetch() {
    need python3 "Install Python 3, or use plain cargo with a system Z3."
    python3 "$root/scripts/fetch-z3" "$@"
}

prepare() {
    need cargo "Install Rust from https://rustup.rs."
    # Status 3 means that this platform has no wheel, which leaves the system's Z3.
    fetch || [ $? -eq 3 ]
    if [ -z "${CXX:-}" ] && ! command -v c++ >/dev/null; then
        echo "x: building without CaDiCaL, which is faster than Z3 alone but needs a C++ compiler" >&2
        features='--no-default-features --features=engines'
    fi
}

# The working folder stays the caller's, so that relative paths in ARGS mean what they say.
manifest=$root/Cargo.toml
features=
action=${1:-}
[ $# -eq 0 ] || shift
# shellcheck disable=SC2086 # $features is a list of words.
case $action in
run)
    prepare
    exec cargo run --release --manifest-path "$manifest" $features -- "$@"
    ;;
build)
    prepare
    exec cargo build --release --manifest-path "$manifest" $features "$@"
    ;;
test)
    prepare
    exec cargo test --manifest-path "$manifest" $features "$@"
    ;;
archive)
    prepare
    exec python3 "$root/scripts/archive" ${features:+--without-cadical} "$@"
    ;;
vsix)
    need npm "Install Node.js 20 or later."
    mkdir -p "$root/target/dist"
    cd "$root/editors/vscode"
    npm install --no-package-lock --no-audit --no-fund --ignore-scripts
    exec npm run package -- --out "$root/target/dist/symcheck.vsix"
    ;;
fetch) fetch "$@" ;;
help | -h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
