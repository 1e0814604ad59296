//! Connected components of a grid, by union–find over the runs of cells in each row.

use std::ops::Range;

use rayon::prelude::*;

/// Cells that touch by a side or a corner, as their indices in row order.
pub type Patch = Vec<u32>;

/// The patches of at least `least_cells` among the cells that `mark(y, row)` marks, from the north-west on.
pub fn patches(
    (width, height): (usize, usize),
    least_cells: usize,
    mark: impl Fn(usize, &mut [bool]) + Sync,
) -> Vec<Patch> {
    let runs_of = |row: &mut Vec<bool>, y| {
        row.fill(false);
        mark(y, row);
        runs(row)
    };
    let rows: Vec<_> =
        (0..height).into_par_iter().with_min_len(32).map_init(|| vec![false; width], runs_of).collect();

    // Each run's parent is an earlier run of its patch, or itself.
    let mut parents = Vec::from_iter(0..rows.iter().map(Vec::len).sum::<usize>() as u32);
    let mut first_above = 0;
    for [above, here] in rows.array_windows() {
        let (first_here, mut i, mut j) = (first_above + above.len(), 0, 0);
        while let Some((north, south)) = above.get(i).zip(here.get(j)) {
            if north.start <= south.end && south.start <= north.end {
                let [a, b] = [first_above + i, first_here + j].map(|run| root(&mut parents, run));
                parents[a.max(b)] = a.min(b) as u32;
            }
            *if north.end < south.end { &mut i } else { &mut j } += 1;
        }
        first_above = first_here;
    }

    let all_runs =
        || (0u32..).zip(&rows).flat_map(|(y, row)| row.iter().map(move |run| (y, run))).enumerate();
    let mut sizes = vec![0u32; parents.len()];
    for (run, (_, columns)) in all_runs() {
        parents[run] = parents[parents[run] as usize];
        sizes[parents[run] as usize] += columns.len() as u32;
    }
    let (mut patches, mut places) = (Vec::<Patch>::new(), vec![0u32; parents.len()]);
    for (run, (y, columns)) in
        all_runs().filter(|(run, _)| sizes[parents[*run] as usize] as usize >= least_cells)
    {
        let root = parents[run] as usize;
        if root == run {
            places[root] = patches.len() as u32;
            patches.push(Vec::with_capacity(sizes[root] as usize));
        }
        let first = y * width as u32;
        patches[places[root] as usize].extend(first + columns.start..first + columns.end);
    }
    patches
}

/// The columns of each run of marks in a row.
fn runs(row: &[bool]) -> Vec<Range<u32>> {
    let (mut runs, mut start) = (Vec::new(), None);
    for (first, chunk) in (0..).step_by(32).zip(row.chunks(32)) {
        // Most chunks hold no end of a run, which is quick to see.
        if chunk.iter().fold(false, |ends, &marked| ends | (marked != start.is_some())) {
            for (x, &marked) in (first..).zip(chunk) {
                match (marked, start) {
                    (true, None) => start = Some(x),
                    (false, Some(_)) => runs.extend(start.take().map(|start| start..x)),
                    _ => {}
                }
            }
        }
    }
    runs.extend(start.map(|start| start..row.len() as u32));
    runs
}

fn root(parents: &mut [u32], mut run: usize) -> usize {
    while parents[run] as usize != run {
        parents[run] = parents[parents[run] as usize];
        run = parents[run] as usize;
    }
    run
}

/// The column and row of a patch's cell, in a grid of some width.
#[inline]
pub fn place(cell: u32, width: usize) -> (isize, isize) {
    ((cell % width as u32) as isize, (cell / width as u32) as isize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_join_and_small_patches_are_left_out() {
        let picture = ["#.#..#", "#.#...", ".#..##", "...#.#"].map(str::as_bytes);
        let mark = |y: usize, row: &mut [bool]| {
            row.iter_mut().zip(picture[y]).for_each(|(cell, &c)| *cell = c == b'#')
        };
        assert_eq!(patches((6, 4), 2, mark), [vec![0, 2, 6, 8, 13], vec![16, 17, 21, 23]]);
        assert_eq!(patches((6, 4), 1, mark).len(), 3);
    }
}
