//! Benchmarks of stage.

fn main() {
    divan::main();
}
