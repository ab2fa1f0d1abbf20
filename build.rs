//! Rebuilds the binary when a folder that is built into it changes.

fn main() {
    for folder in ["normalization-rules", "enrichment", "migrations", "pipes", "samples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
