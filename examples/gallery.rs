//! Draws the pictures of `docs/presets.md`, `docs/processes.md` and `docs/weathering.md`:
//! `cargo run --release --example gallery -- DIR [SEED [TIMES]]`. For a quick look, the presets' cells are
//! `TIMES` as large.

use std::error::Error;
use std::sync::Arc;

use glam::DVec2;
use quell::erosion::{Inputs, Model, Region};
use quell::io::Output;
use quell::io::canvas::{Canvas, Colour, Relief, Text};
use quell::layers::detail;
use quell::pipeline::board::Board;
use quell::pipeline::{Backend, Eroder, Request};
use quell::settings::{FOR_FEATURES, FOR_IMPORTS, PRESETS, Preset};
use quell::{Raster, Result, Settings, fixed};

const PANEL_PX: usize = 520;
const GAP_PX: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("give a folder for the pictures")?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;
    let times = arguments.next().map_or(Ok(1), |times| times.parse())?;
    let (presets, detail) = (presets(seed, times)?.png(), before_and_after(seed, times)?.png());
    let output = Output::new(folder).bytes("presets.png", presets).bytes("detail.png", detail);
    let output = output.bytes("processes.png", processes(seed, times)?.png());
    output.bytes("weathering.png", weathering(seed)?.png()).commit()?;
    Ok(())
}

/// Every preset that makes its own land.
fn presets(seed: u64, times: u32) -> Result<Canvas> {
    let panel = |preset: &Preset| {
        let request = preset_request(seed, preset.name, times)?;
        let levels = (PANEL_PX / (request.settings.region.width * times) as usize).ilog2();
        Ok(region_panel(preset.name, &*detailed(&request, levels)?, 1.0))
    };
    let presets = PRESETS.iter().filter(|preset| ![FOR_FEATURES, FOR_IMPORTS].contains(&preset.name));
    Ok(sheet(&presets.map(panel).collect::<Result<Vec<_>>>()?, 5))
}

/// Each process on a preset that shows it: the knobs that take it away, and those that bring it.
fn processes(seed: u64, times: u32) -> Result<Canvas> {
    let pairs = [
        ("sediment", "basin", "era.fans.sediment.share=0", ""),
        ("floors", "badlands", "floors.width_m=0 floors.channel_m=0", ""),
        ("beds", "canyon", "rock.contrast=1", ""),
        ("joints and failure", "alpine", "rock.joints=1 rock.slope=0", ""),
        ("ice", "fjords", "ice.erodibility=0", ""),
        ("wind", "island", "rain.wind=0", "rain.wind=1"),
        ("inflow", "canyon", "rain.inflow_km2=0", ""),
        ("subsidence", "basin", "erosion.subsidence_m=0", "erosion.subsidence_m=1"),
        ("n = 2", "island", "", "erosion.slope_exponent=2 erosion.erodibility=0.06"),
        ("eras", "canyon", "era=off", ""),
        ("inland edges", "alpine", "region.edges=level", ""),
        ("wrap", "alpine", "", "region.edges=wrap"),
    ];
    let mut panels = Vec::new();
    for (process, preset, without, with) in pairs {
        for (title, knobs) in [("without", without), (process, with)] {
            let mut request = preset_request(seed, preset, times)?;
            knobs.split_whitespace().try_for_each(|knob| request.settings.assign(knob))?;
            panels.push(region_panel(title, &*erode(&request.model()?)?, 1.0));
        }
    }
    Ok(sheet(&panels, 4))
}

/// Two regions and a board, without detail above and with it below.
fn before_and_after(seed: u64, times: u32) -> Result<Canvas> {
    let kansas = Request::new(seed, Settings::default());
    let alpine = preset_request(seed, "alpine", times)?;
    let board = Board::from_region(&*detailed(&kansas, 0)?, seed, &kansas.settings)?;
    let layers = board.layers();
    let fine = detail::board(seed, &layers, 3, &mut erode)?;
    Ok(sheet(
        &[
            region_panel("kansas", &*detailed(&kansas, 0)?, 0.25),
            region_panel("alpine", &*detailed(&alpine, 0)?, 0.18),
            board_panel("a board", &board, |point| layers.height_m(point)),
            region_panel("detail 4", &*detailed(&kansas, 4)?, 0.25),
            region_panel("detail 3", &*detailed(&alpine, 3)?, 0.18),
            board_panel("detail 3", &board, |point| fine.height_m(point)),
        ],
        3,
    ))
}

/// A blockout as it was drawn, and weathered in two ways.
fn weathering(seed: u64) -> Result<Canvas> {
    let heights = Raster::from_fn(512, 512, |x, y| {
        let from = |place_x, place_y| DVec2::new(x as f64 - place_x, y as f64 - place_y).length();
        let volcano = (900.0 - 4.2 * from(190.0, 190.0)).min(620.0 + 0.12 * from(190.0, 190.0).powi(2));
        let hill = 420.0 / (1.0 + (from(400.0, 130.0) / 70.0).powi(2));
        let pad = (220.0 - 4.0 * (from(390.0, 320.0) - 36.0)).min(220.0);
        let plain = 130.0 - 0.28 * y as f64 - 0.04 * x as f64;
        fixed::or_nodata((plain + hill * (1.0 - y as f64 / 512.0)).max(volcano).max(pad))
    });
    let inputs = Arc::new(Inputs { heights: Some(heights), ..Inputs::default() });
    let panel = |(title, knob): (&str, &str)| {
        let mut request =
            Request { inputs: inputs.clone(), ..Request::new(seed, Settings::preset(FOR_IMPORTS)?) };
        request.settings.region.cell_m = 8.0;
        request.settings.assign(knob)?;
        Ok(region_panel(title, &*erode(&request.model()?)?, 1.0))
    };
    let panels = [
        ("as drawn", "erosion.passes=0"),
        ("weather", "weather.keep_m=0"),
        ("keep_m = 200", "weather.keep_m=200"),
    ];
    Ok(sheet(&panels.into_iter().map(panel).collect::<Result<Vec<_>>>()?, 3))
}

fn preset_request(seed: u64, name: &str, times: u32) -> Result<Request> {
    let mut settings = Settings::preset(name)?;
    let region = &mut settings.region;
    (region.width, region.height) = (region.width / times, region.height / times);
    region.cell_m *= f64::from(times);
    Ok(Request::new(seed, settings))
}

fn erode(model: &Model) -> Result<Arc<Region>> {
    Ok(Eroder::new(Backend::Cpu).erode_model(model)?.region)
}

fn detailed(request: &Request, levels: u32) -> Result<Arc<Region>> {
    let region = erode(&request.model()?)?;
    detail::region(request.seed, &request.settings, &request.inputs, &region, levels, &mut erode)
}

/// A square from the middle of a region, `share` as wide as it.
fn region_panel(title: &str, region: &Region, share: f64) -> Canvas {
    let size_m = DVec2::new(region.heights.width() as f64, region.heights.height() as f64) * region.cell_m;
    let (middle, half_m) = (0.5 * (size_m - region.cell_m), 0.5 * share * size_m.min_element());
    let top_m = fixed::to_metres(region.heights.cells().iter().copied().fold(0, i32::max));
    let water_level = region.sea_level_m().map(|level| level as f32);
    let look = Relief { contour: 0.0, water_level, ..Relief::new(region.cell_m, 0.0, top_m as f32) };
    let mut panel = Canvas::showing(middle - half_m, middle + half_m, PANEL_PX);
    panel.relief(&region.heights, |&height| fixed::to_metres(height) as f32, &look);
    if let Some(depths) = region.water_depths() {
        // The relief has drawn the sea.
        let is_wet = |cell: DVec2| {
            let [bed, depth] =
                [&region.heights, &depths].map(|field| *field.clamped(cell.x as isize, cell.y as isize));
            depth > 0 && water_level.is_none_or(|level| fixed::to_metres(bed) >= level.into())
        };
        panel.wash(|point| Colour::WATER.alpha(u8::from(is_wet((point / region.cell_m).round())).into()));
    }
    titled(panel, middle - half_m, title)
}

/// The middle of a board, with its creeks and trails.
fn board_panel(title: &str, board: &Board, height_m: impl Fn(DVec2) -> f64 + Sync) -> Canvas {
    let ([first, last], span, layers) = (board.ground.bounds(), board.ground.span(), board.layers());
    let side_m = 30.0 * board.ground.edge_m();
    let (origin, cell_m) = (0.5 * (first + last - side_m), side_m / PANEL_PX as f64);
    let sample = |x, y| height_m(origin + DVec2::new(x as f64, y as f64) * cell_m) as f32;
    let tints = Relief::new(cell_m, span.low_m as f32, span.high_m as f32);
    let mut panel = Canvas::showing(origin, origin + side_m, PANEL_PX);
    let heights = Raster::from_fn(PANEL_PX + 1, PANEL_PX + 1, sample);
    panel.relief(&heights, |&height| height, &Relief { origin, contour: 0.0, ..tints });
    panel.wash(|point| Colour::WATER.alpha(layers.creek(point) as f32));
    panel.wash(|point| Colour::TRAIL.alpha(0.6 * layers.trail(point) as f32));
    titled(panel, origin, title)
}

fn titled(mut panel: Canvas, corner: DVec2, title: &str) -> Canvas {
    let at = corner + DVec2::new(12.0, 20.0) / panel.px_per_unit();
    panel.text(at, title, Text { bold: true, halo: true, ..Text::new(22.0) });
    panel
}

fn sheet(panels: &[Canvas], columns: usize) -> Canvas {
    let pitch_px = PANEL_PX + GAP_PX;
    let mut sheet =
        Canvas::new(columns * pitch_px - GAP_PX, panels.len().div_ceil(columns) * pitch_px - GAP_PX);
    for (place, panel) in panels.iter().enumerate() {
        sheet.paste(panel, place % columns * pitch_px, place / columns * pitch_px);
    }
    sheet
}
