//! XYZ grids: a line for each cell, with its centre's coordinates and its height, in any order.

use std::path::Path;

use rayon::prelude::*;

use super::ascii::{check_commas, locate, number, offset};
use super::source::Format;
use super::stored::{Stored, Values, allocate};
use crate::error::{Error, Result, refuse};
use crate::io::Place;
use crate::io::input::{decode, read_bytes};

const SCATTERED: &str = "its points do not lie on a regular north-up grid: make one of them with gdal_grid";

/// The names that a header may give to each of x, y and z.
const NAMES: [&[&str]; 3] = [
    &["x", "e", "east", "easting", "lon", "long", "lng", "longitude"],
    &["y", "n", "north", "northing", "lat", "latitude"],
    &["z", "h", "height", "elev", "elevation", "alt", "altitude"],
];

/// How a file's lines are laid out.
#[derive(Clone, Copy)]
struct Table {
    /// What parts the fields, unless white space does.
    separator: Option<char>,
    /// The fields that hold x, y and z.
    columns: [usize; 3],
}

/// Whether a file's first lines are points.
pub(super) fn starts_points(start: &[u8]) -> bool {
    let text = decode(start);
    Table::find(&text).is_ok_and(|(table, body)| lines(body).take(2).all(|line| table.point(line).is_ok()))
}

pub(super) fn read(path: &Path) -> Result<Stored> {
    let bytes = read_bytes(path, Format::Xyz.max_bytes())?;
    let text = decode(&bytes);
    let (table, body) = Table::find(&text)?;
    if table.separator.is_none() {
        check_commas(&text)?;
    }
    let lines = || body.par_split(['\r', '\n']).filter(|line| holds_data(line));
    let Ok(points) = lines().map(|line| table.point(line)).collect::<Result<Vec<_>, _>>() else {
        let wrong = lines().find_map_first(|line| table.point(line).err()).unwrap_or(body);
        refuse!("{} is not a number, or a line lacks one of x, y and z", locate(&text, wrong));
    };
    let (columns, rows) = rayon::join(|| Axis::of(&points, 0), || Axis::of(&points, 1));
    let (columns, rows) = (columns?, rows?);
    if points.len() < columns.count * rows.count / 20 {
        refuse!("{SCATTERED}");
    }
    let mut cells = allocate(columns.count, rows.count)?;
    cells.cells_mut().fill(f64::NAN);
    for [x, y, z] in points {
        let cell = &mut cells[(columns.index(x), rows.count - 1 - rows.index(y))];
        if !cell.is_nan() && *cell != z {
            refuse!("the point {x}, {y} is given twice, with the heights {cell} and {z}");
        }
        *cell = z;
    }
    let corner = [columns.first - columns.step / 2.0, rows.first + rows.step * (rows.count as f64 - 0.5)];
    let mut stored = Stored::new("XYZ grid", cells, Values::Heights);
    stored.put_at(Place { corner, step: [columns.step, rows.step], crs: None })?;
    Ok(stored)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).filter(|line| holds_data(line))
}

/// Whether a line is neither a comment nor empty, as a spreadsheet's blank rows are but for their separators.
fn holds_data(line: &str) -> bool {
    !line.trim_start().starts_with('#') && line.contains(char::is_alphanumeric)
}

impl Table {
    /// The layout, and the text from the first point on. Titles and a header may come before it.
    fn find(text: &str) -> Result<(Self, &str)> {
        const MOST_HEADINGS: usize = 50;
        let table_of = |line| {
            let tables = [Some(';'), None, Some(',')].map(|separator| Self { separator, columns: [0, 1, 2] });
            tables.into_iter().find(|table| table.numbers(line) >= 3).map(|table| (table, line))
        };
        let found = lines(text).find_map(table_of).and_then(|(table, whole)| {
            // The first points may have no height, or a fault. Neither makes them headings.
            let is_point = |line: &&str| {
                table.numbers(line) >= 2 && table.fields(line).count() == table.fields(whole).count()
            };
            let first = lines(text).take(MOST_HEADINGS).find(is_point)?;
            let (headings, body) = text.split_at(offset(text, first));
            Some((table, whole, lines(headings).last().unwrap_or_default(), body))
        });
        let Some((table, whole, heading, body)) = found else {
            refuse!("it holds no lines of three plain numbers: x, y and z")
        };
        Ok((Self { columns: table.columns_in(heading, whole)?, ..table }, body))
    }

    /// The fields that hold x, y and z, by a line that may be their header and a line that holds a point.
    fn columns_in(self, heading: &str, line: &str) -> Result<[usize; 3]> {
        // A name may be followed by its unit, as in `x (m)`.
        let first_word = |name: &str| {
            name.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default().to_lowercase()
        };
        let names = Vec::from_iter(self.fields(heading).map(first_word));
        let named = NAMES.map(|known| names.iter().position(|name| known.contains(&name.as_str())));
        let filled = self.fields(line).filter(|field| !field.is_empty()).count();
        Ok(match named {
            [Some(x), Some(y), Some(z)]
                if filled <= names.len() && x.max(y).max(z) < self.fields(line).count() =>
            {
                [x, y, z]
            }
            [Some(x), Some(y), None] if filled == 3 && x + y == 1 => [x, y, 2],
            _ if filled == 3 => {
                let first = self.fields(line).take_while(|field| field.is_empty()).count();
                [first, first + 1, first + 2]
            }
            _ => {
                refuse!("it has {filled} columns: keep three, or name each in a header line, with x, y and z")
            }
        })
    }

    fn numbers(self, line: &str) -> usize {
        self.fields(line).filter_map(number).count()
    }

    fn fields(self, line: &str) -> impl Iterator<Item = &str> {
        let parts = move |letter: char| {
            self.separator.map_or(letter.is_whitespace(), |separator| letter == separator)
        };
        let fields = line.split(parts).filter(move |field| self.separator.is_some() || !field.is_empty());
        fields.map(|field| field.trim().trim_matches('"'))
    }

    /// The error is the field or the line at fault. A height that is blank, or R's `NA`, is no data.
    fn point(self, line: &str) -> Result<[f64; 3], &str> {
        let mut point = [None; 3];
        for (column, field) in self.fields(line).enumerate() {
            if let Some(axis) = self.columns.iter().position(|&wanted| wanted == column) {
                let value =
                    if axis == 2 && matches!(field, "" | "NA") { Some(f64::NAN) } else { number(field) };
                point[axis] = Some(value.filter(|value| axis == 2 || value.is_finite()).ok_or(field)?);
            }
        }
        let [Some(x), Some(y), Some(z)] = point else { return Err(line) };
        Ok([x, y, z])
    }
}

/// Evenly spaced coordinates.
struct Axis {
    first: f64,
    step: f64,
    count: usize,
}

impl Axis {
    fn of(points: &[[f64; 3]], axis: usize) -> Result<Self> {
        let mut values = Vec::from_iter(points.iter().map(|point| point[axis]));
        values.dedup();
        values.par_sort_unstable_by(f64::total_cmp);
        values.dedup();
        let gaps = || values.array_windows().map(|[low, high]| high - low);
        let Some(least) = gaps().reduce(f64::min) else {
            refuse!("its points lie on one line, and so make no grid")
        };
        // Coordinates are rounded in print, so the least gap is only nearly a step.
        let steps: f64 = gaps().map(|gap| (gap / least).round()).sum();
        let (first, step) = (values[0], (values[values.len() - 1] - values[0]) / steps);
        let is_on_grid =
            |value: &f64| ((value - first) / step - ((value - first) / step).round()).abs() < 0.1;
        if !values.iter().all(is_on_grid) || steps > 20.0 * values.len() as f64 {
            return Err(Error::Input(SCATTERED.into()));
        }
        Ok(Self { first, step, count: steps as usize + 1 })
    }

    fn index(&self, value: f64) -> usize {
        (((value - self.first) / self.step).round() as usize).min(self.count - 1)
    }
}
