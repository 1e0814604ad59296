//! Benchmarks of world.

fn main() {
    divan::main();
}
