//! Benchmarks of board.

fn main() {
    divan::main();
}
