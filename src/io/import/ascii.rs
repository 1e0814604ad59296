//! ESRI ASCII grids: a header of names and numbers, and then the cells, all read as tokens.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;

use rayon::prelude::*;

use super::source::Format;
use super::stored::{Stored, Values, allocate, check_claim};
use crate::error::{Result, refuse, suggestion};
use crate::io::Place;
use crate::io::input::{decode, read_bytes, unreadable};
use crate::raster;

const NAMES: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

/// Whether a file's first word is one of a grid's header.
pub(super) fn starts_grid(start: &[u8]) -> bool {
    let text = decode(start);
    text.split_ascii_whitespace().next().is_some_and(|word| NAMES.contains(&word.to_lowercase().as_str()))
}

pub(super) fn read(mut file: impl BufRead, length: u64, path: &Path) -> Result<Stored> {
    // The header is judged from the file's first block, so that a false one costs nothing.
    let (width, height) = Header::parse(&decode(file.fill_buf().map_err(unreadable)?))?.0.size()?;
    check_claim((width, height), length / 2, 1)?;
    let bytes = read_bytes(path, Format::Ascii.max_bytes())?;
    let text = decode(&bytes);
    let (header, body) = Header::parse(&text)?;
    let place = header.place(height)?;

    check_commas(&text)?;

    let mut cells = allocate(width, height)?;
    read_cells(&text, body, cells.cells_mut(), (width, height))?;
    let mut stored = Stored { place: Some(place), ..Stored::new("ESRI ASCII grid", cells, Values::Heights) };
    header.0.get("nodata_value").into_iter().for_each(|&nodata| stored.blank(nodata));
    Ok(stored)
}

/// The most bytes that a grid could take, by the header in its first block.
pub(super) fn most_bytes(start: &[u8]) -> Result<u64> {
    const BYTES_A_CELL: usize = 64;
    let (width, height) = Header::parse(&decode(start))?.0.size()?;
    raster::check_size(width, height)?;
    Ok((width * height * BYTES_A_CELL + (1 << 20)) as u64)
}

struct Header(BTreeMap<&'static str, f64>);

impl Header {
    /// The header, and the text after it.
    fn parse(text: &str) -> Result<(Self, &str)> {
        let mut fields = BTreeMap::new();
        let mut words = text.split_ascii_whitespace().peekable();
        let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && number(word).is_none();
        while let Some(word) = words.next_if(is_name) {
            let spelled = word.to_lowercase().replace("centre", "center");
            let Some(name) = NAMES
                .into_iter()
                .find(|name| *name == spelled || name.starts_with("nodata") && spelled == "nodata")
            else {
                refuse!(
                    "{} is no part of a grid's header{}",
                    locate(text, word),
                    suggestion(&shorten(word), NAMES)
                );
            };
            let Some(typed) = words.next() else { refuse!("the file is truncated after {name}") };
            let Some(value) = number(typed) else { refuse!("{}", not_a_number(text, typed)) };
            if fields.insert(name, value).is_some() {
                refuse!("{} is given twice", locate(text, word));
            }
        }
        Ok((Self(fields), words.next().map_or("", |word| &text[offset(text, word)..])))
    }

    fn size(&self) -> Result<(usize, usize)> {
        let count = |name| match self.0.get(name) {
            Some(&count) if count.fract() == 0.0 && count >= 0.0 => Ok(count as usize),
            Some(count) => refuse!("{name} is {count:?}, but must be a whole number of cells"),
            None => refuse!("the grid's header has no {name}"),
        };
        Ok((count("ncols")?, count("nrows")?))
    }

    fn place(&self, rows: usize) -> Result<Place> {
        let axis = |step, corner, centre| {
            let Some(&step) = self.0.get(step).or(self.0.get("cellsize")) else {
                refuse!("the grid's header has no cellsize, nor dx and dy");
            };
            let centred = self.0.get(centre).map(|centre| centre - step / 2.0);
            Ok((step, self.0.get(corner).copied().or(centred).unwrap_or(0.0)))
        };
        let (dx, west) = axis("dx", "xllcorner", "xllcenter")?;
        let (dy, south) = axis("dy", "yllcorner", "yllcenter")?;
        let place = Place { corner: [west, south + dy * rows as f64], step: [dx, dy], crs: None };
        place.check()?;
        Ok(place)
    }
}

/// Cuts the body at white space, counts each piece's words to find its cells, and parses on all cores.
fn read_cells(
    text: &str,
    mut body: &str,
    mut cells: &mut [f64],
    (width, height): (usize, usize),
) -> Result<()> {
    const PIECE_BYTES: usize = 1 << 18;
    let mut pieces = Vec::new();
    while !body.is_empty() {
        let gap = body.bytes().skip(PIECE_BYTES).position(|byte| byte.is_ascii_whitespace());
        let (piece, rest) = body.split_at(gap.map_or(body.len(), |gap| PIECE_BYTES + gap));
        pieces.push(piece);
        body = rest;
    }
    let counts: Vec<usize> = pieces.par_iter().map(|piece| count_words(piece.as_bytes())).collect();
    let found: usize = counts.iter().sum();
    if found != cells.len() {
        if let Some(word) =
            pieces.iter().flat_map(|piece| piece.split_ascii_whitespace()).find(|word| number(word).is_none())
        {
            refuse!("{}", not_a_number(text, word));
        }
        let fault = if found < cells.len() { "the file is truncated" } else { "the header is wrong" };
        refuse!("{fault}: {width}x{height} cells need {} values, but there are {found}", cells.len());
    }
    let shares: Vec<_> = counts.iter().filter_map(|&count| cells.split_off_mut(..count)).collect();
    let wrong = shares.into_par_iter().zip(pieces).find_map_first(|(cells, piece)| {
        let mut pairs = cells.iter_mut().zip(piece.split_ascii_whitespace());
        pairs.find_map(|(cell, word)| number(word).map(|value| *cell = value).is_none().then_some(word))
    });
    match wrong {
        Some(word) => refuse!("{}", not_a_number(text, word)),
        None => Ok(()),
    }
}

fn count_words(bytes: &[u8]) -> usize {
    let starts = |(before, byte): (&u8, &u8)| before.is_ascii_whitespace() & !byte.is_ascii_whitespace();
    let first = bytes.first().is_some_and(|byte| !byte.is_ascii_whitespace());
    usize::from(first) + bytes.iter().zip(&bytes[1..]).map(|pair| usize::from(starts(pair))).sum::<usize>()
}

/// Refuses a grid whose every comma could as well group thousands.
pub(super) fn check_commas(text: &str) -> Result<()> {
    if !text.contains(',') {
        return Ok(());
    }
    let words = || text.split_ascii_whitespace().filter(|word| word.contains(',') && number(word).is_some());
    let could_group = |word: &str| {
        let (whole, rest) = word.trim_start_matches('-').split_once(',').unwrap_or_default();
        whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3
    };
    match words().next() {
        Some(word) if words().all(could_group) => refuse!(
            "the comma in {} may mark decimals or thousands: write numbers with a decimal point only",
            locate(text, word)
        ),
        _ => Ok(()),
    }
}

/// A number with a decimal point or, as ArcGIS writes in many countries, a decimal comma.
#[inline]
pub(super) fn number(word: &str) -> Option<f64> {
    word.parse()
        .ok()
        .or_else(|| word.strip_suffix(',').is_none().then(|| word.replacen(',', ".", 1).parse().ok())?)
}

fn not_a_number(text: &str, word: &str) -> String {
    format!("{} is not a number: numbers are separated by spaces, tabs or line ends", locate(text, word))
}

/// A word of `text` in quotes, with its line.
pub(super) fn locate(text: &str, word: &str) -> String {
    format!("{:?} on line {}", shorten(word), text[..offset(text, word)].matches('\n').count() + 1)
}

fn shorten(word: &str) -> String {
    word.chars().take(32).collect()
}

/// Where a part of `text` starts in it.
pub(super) fn offset(text: &str, word: &str) -> usize {
    word.as_ptr().addr() - text.as_ptr().addr()
}
