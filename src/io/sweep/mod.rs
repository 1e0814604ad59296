//! `sweep.csv`, a row for each board, and `sweep.png`, a contact sheet of the best.

use std::io::{self, Write};

use glam::DVec2;
use rayon::prelude::*;

use super::canvas::{Canvas, Colour, Sheet, Text, rounded};
use super::output::{Earlier, Succession};
use super::{Output, board};
use crate::Result;
use crate::pipeline::sweep::{FIGURES, Row, Sweep, Swept};

/// The files of a sweep.
const FILE_NAMES: [&str; 2] = ["sweep.csv", "sweep.png"];

const THUMBNAIL_PX: usize = 380;
const GAP_PX: usize = 12;
const LINE_PX: usize = 18;

/// Refuses a folder that a sweep could not be saved in. Call it before long work.
pub fn check_output(output: &Output) -> Result<()> {
    output.check_as(&succession(), &FILE_NAMES)
}

/// A sweep has no JSON file, so an earlier one is known by its table's header.
fn succession() -> Succession<'static> {
    Succession::new("sweep", |folder, _| {
        let header =
            csv::Reader::from_path(folder.join(FILE_NAMES[0])).and_then(|mut table| table.headers().cloned());
        let is_sweep = header.is_ok_and(|header| {
            ["seed", "gave_way"].iter().all(|name| header.iter().any(|column| column == *name))
        });
        Earlier {
            files: FILE_NAMES.into_iter().filter(|_| is_sweep).map(String::from).collect(),
            ..Earlier::default()
        }
    })
}

/// Adds `sweep.csv` and `sweep.png` to a result.
pub fn add_files<'a>(output: Output<'a>, sweep: &'a Sweep, swept: &'a Swept) -> Output<'a> {
    let [csv, png] = FILE_NAMES;
    output
        .succeeding(succession())
        .file(csv, |file| write_table(file, sweep, swept))
        .made(png, || contact_sheet(sweep, swept).png())
}

/// Writes the table, best first. No column depends on the other rows, so shards can be joined.
fn write_table(to: impl Write, sweep: &Sweep, swept: &Swept) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    let keys = sweep.axes.iter().map(|axis| axis.knob().key);
    let names = ["seed"].into_iter().chain(keys).chain(FIGURES.map(|figure| figure.name));
    table.write_record(names.chain(["gave_way", "error"]))?;
    for row in &swept.rows {
        let values = sweep.axes.iter().zip(&row.values).map(|(axis, &value)| axis.knob().show(&value.into()));
        let figures = row.figures.as_ref().map(|figures| figures.map(rounded)).unwrap_or_default();
        let gave_way: Vec<&str> = row.gave_way.iter().map(|rule| rule.name()).collect();
        let notes = [gave_way.join(" "), row.figures.clone().err().unwrap_or_default()];
        table.write_record([row.seed.to_string()].into_iter().chain(values).chain(figures).chain(notes))?;
    }
    table.flush()
}

/// The lines under one board's map.
fn caption(sweep: &Sweep, rank: usize, row: &Row) -> Vec<String> {
    let figure = row.figures.as_ref().map_or(f64::NAN, |figures| figures[sweep.rank_by]);
    let heading = format!("{rank}.  seed {} · {} {figure:.2}", row.seed, FIGURES[sweep.rank_by].name);
    let knobs = sweep.axes.iter().map(|axis| axis.knob()).zip(&row.values);
    [heading]
        .into_iter()
        .chain(knobs.map(|(knob, &value)| format!("{} = {}", knob.key, knob.show(&value.into()))))
        .collect()
}

/// The maps of the best boards, in rows.
pub fn contact_sheet(sweep: &Sweep, swept: &Swept) -> Canvas {
    let maps: Vec<Canvas> = swept.best.par_iter().map(|(_, best)| board::map(best, THUMBNAIL_PX)).collect();
    let largest = |side: fn(&Canvas) -> usize| maps.iter().map(side).max().unwrap_or(0);
    let map_height = largest(|map| map.size().1);
    let width = largest(|map| map.size().0).max(THUMBNAIL_PX * 3 / 4) + GAP_PX;
    let height = map_height + (sweep.axes.len() + 1) * LINE_PX + GAP_PX + 4;
    let columns = maps.len().div_ceil(maps.len().isqrt().max(1)).max(1);
    let mut page = Canvas::new(columns * width - GAP_PX, maps.len().div_ceil(columns) * height);
    for (place, (map, (row, _))) in maps.iter().zip(&swept.best).enumerate() {
        let (left, top) = (place % columns * width, place / columns * height);
        page.paste(map, left, top);
        for (line, text) in caption(sweep, place + 1, row).iter().enumerate() {
            let at = DVec2::new(left as f64, (top + map_height + 13 + line * LINE_PX) as f64);
            let colour = if line == 0 { Colour::INK } else { Colour::FAINT_INK };
            page.text(at, text, Text { colour, bold: line == 0, ..Text::new(15.0) });
        }
    }
    let subtitle =
        format!("the best {} of {} boards, by {}", maps.len(), swept.rows.len(), FIGURES[sweep.rank_by].name);
    board::keys(Sheet::new("Sweep", subtitle).unit(None), swept.best.iter().map(|(_, best)| best))
        .around(&page)
}
