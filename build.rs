//! Chooses the Z3 to link: `Z3_LIBRARY_PATH_OVERRIDE`, then the one that `./x fetch` put in
//! `target/z3`, then the system's. See `docs/install.md`.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

const NO_Z3: &str = "\
symcheck needs the Z3 library and found none. Do one of these, then build again:
  - in a checkout, run `./x build`, which fetches Z3 and needs no root;
  - install it: `apt install libz3-dev`, `dnf install z3-devel` or `brew install z3 pkgconf`;
  - set Z3_LIBRARY_PATH_OVERRIDE to the folder that holds the library;
  - add `--features gh-release` to download it, or `--features vendored` to compile it.";

fn main() -> io::Result<()> {
    // `./x fetch` touches this file. Watching for a library that is not there yet would instead
    // make Cargo rebuild the crate every time.
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");

    if env::var_os("CARGO_FEATURE_ENGINES").is_none() {
        return Ok(());
    }
    // With these features z3-sys brings its own Z3, and docs.rs links nothing.
    if ["CARGO_FEATURE_VENDORED", "CARGO_FEATURE_GH_RELEASE", "DOCS_RS"]
        .iter()
        .any(|name| env::var_os(name).is_some())
    {
        return Ok(());
    }

    let fetched = Path::new(&var("CARGO_MANIFEST_DIR")).join("target/z3");
    let library = fetched.join(format!("libz3{}", env::consts::DLL_SUFFIX));
    let chosen = env::var("Z3_LIBRARY_PATH_OVERRIDE").ok();
    if chosen.is_none() && library.exists() && var("TARGET") == var("HOST") {
        println!("cargo::rerun-if-changed={}", library.display());
        link_fetched(&fetched);
    } else if !has_system_z3(chosen.as_deref())? {
        for line in NO_Z3.lines() {
            println!("cargo::error={line}");
        }
    } else if let Some(folder) = chosen {
        println!("cargo::rustc-link-search=native={folder}");
        search_at_run_time(&folder);
    }
    allow_missing_cxx_compiler()
}

/// A variable that Cargo sets for build scripts.
fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// `cargo install --path .` looks just like `cargo build --release` from here, so one binary has to
/// serve in an archive, in the checkout, and installed with the checkout gone. In that last case
/// the loader goes on to the system's Z3, since the fetched one has no version in its name.
fn link_fetched(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
    let macos = var("CARGO_CFG_TARGET_OS") == "macos";
    let origin = if macos { "@loader_path" } else { "$ORIGIN" };
    // `scripts/archive` keeps the first of these and drops the rest.
    search_at_run_time(&format!("{origin}/../lib/symcheck"));
    search_at_run_time(&format!("{origin}/../z3"));
    search_at_run_time(&folder.display().to_string());
    if macos {
        // Homebrew's folders, which the loader does not search by itself.
        search_at_run_time("/opt/homebrew/lib");
        search_at_run_time("/usr/local/lib");
    }
}

fn search_at_run_time(folder: &str) {
    if env::var_os("CARGO_CFG_UNIX").is_some() {
        // `-Wl,` would split a path at its commas.
        for arg in ["-Xlinker", "-rpath", "-Xlinker", folder] {
            println!("cargo::rustc-link-arg={arg}");
        }
    }
}

/// Looks where z3-sys does: it asks pkg-config, and failing that leaves the search to the linker.
fn has_system_z3(folder: Option<&str>) -> io::Result<bool> {
    let pkg_config = env::var_os("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    if succeeds(Command::new(pkg_config).args(["--exists", "z3"])) {
        return Ok(true);
    }
    links(if var("CARGO_CFG_TARGET_ENV") == "msvc" { "libz3" } else { "z3" }, folder)
}

/// z3-sys always asks for `-lstdc++`, a name that only comes with a C++ compiler. A shared Z3 needs
/// just the run-time library, so a linker script can point the one at the other.
fn allow_missing_cxx_compiler() -> io::Result<()> {
    if var("CARGO_CFG_TARGET_OS") == "linux" && !links("stdc++", None)? {
        let folder = PathBuf::from(var("OUT_DIR"));
        fs::write(folder.join("libstdc++.so"), "INPUT(-l:libstdc++.so.6)\n")?;
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    Ok(())
}

/// Whether an empty program links against `library`, with the linker and flags of the real build.
fn links(library: &str, folder: Option<&str>) -> io::Result<bool> {
    let scratch = Path::new(&var("OUT_DIR")).join("probe");
    fs::create_dir_all(&scratch)?;
    let source = scratch.join("probe.rs");
    fs::write(&source, "fn main() {}\n")?;

    let mut rustc = Command::new(var("RUSTC"));
    rustc.arg(source).arg("--out-dir").arg(&scratch);
    rustc.args(["--target", &var("TARGET"), "--cap-lints", "allow", "-l", library]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").ok().map(|linker| format!("-Clinker={linker}")));
    rustc.args(folder.map(|folder| format!("-Lnative={folder}")));
    let linked = succeeds(&mut rustc);
    fs::remove_dir_all(scratch)?;
    Ok(linked)
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
