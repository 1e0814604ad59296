//! Benchmarks of files.

fn main() {
    divan::main();
}
