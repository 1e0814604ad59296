//! The readers, writers and map drawing, each on a side of 1201 cells and on nine times as many.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use divan::Bencher;
use quell::erosion::Region;
use quell::io::export::{Options, Subject, Target, export};
use quell::io::import::{Fit, Heightmap, Hints};
use quell::io::{Output, Project, region};
use quell::pipeline::{Backend, Eroder};
use quell::{Raster, fixed};
use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype::Gray16};

const SIDES: [usize; 2] = [1201, 3601];

fn main() {
    divan::main();
}

fn eroded((width, height): (usize, usize), passes: u32) -> (Project, Arc<Region>) {
    let mut project = Project::default();
    let settings = &mut project.request.settings;
    (settings.region.width, settings.region.height, settings.erosion.passes) =
        (width as u32, height as u32, passes);
    let region = Eroder::new(Backend::Cpu).erode(&project.request).unwrap().region;
    (project, region)
}

fn write(project: &Project, region: &Region, target: Target, folder: &Path) {
    let mut unused = |_: &_| unreachable!("there is no detail");
    export(Subject::Region(project, region), &Options::new(target), &mut unused, Output::new(folder))
        .unwrap();
}

/// Writes a file whose name says its kind.
fn write_sample(path: &Path, side: usize) {
    let (project, region) = eroded((side, side), 0);
    let steps: Raster<u16> = region.heights.map(|&height| (fixed::to_metres(height) * 20.0) as u16);
    let big_endian = || steps.map(|step| step.to_be_bytes()).into_cells().into_flattened();
    match path.extension().unwrap().to_str().unwrap() {
        "hgt" => fs::write(path, big_endian()).unwrap(),
        "r16" => fs::write(path, steps.map(|step| step.to_le_bytes()).cells().as_flattened()).unwrap(),
        "png" => quell::io::image::write_png(
            File::create(path).unwrap(),
            (side, side),
            png::ColorType::Grayscale,
            &big_endian(),
        )
        .unwrap(),
        "exr" => write(&project, &region, Target::Godot, path.parent().unwrap()),
        "asc" => {
            let cells: String = steps.cells().iter().map(|step| format!("{step}.25 ")).collect();
            fs::write(path, format!("ncols {side} nrows {side} cellsize 30 {cells}")).unwrap();
        }
        _ => {
            let encoder =
                TiffEncoder::new(File::create(path).unwrap()).unwrap().with_predictor(Predictor::Horizontal);
            let mut encoder = encoder.with_compression(Compression::Lzw);
            encoder.write_image::<Gray16>(side as u32, side as u32, steps.cells()).unwrap();
        }
    }
}

#[divan::bench(consts = SIDES, args = ["lzw.tif", "N47E008.hgt", "grid.asc", "grey.png", "height.exr", "grid.r16"], sample_count = 5)]
fn read<const SIDE: usize>(bencher: Bencher, name: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    write_sample(&path, SIDE);
    bencher.bench(|| Heightmap::read(&path, &Hints::default()).unwrap());
}

/// Resampling a tile at 47° north to square cells.
#[divan::bench(args = SIDES, sample_count = 5)]
fn to_ground(bencher: Bencher, side: usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("N47E008.hgt");
    write_sample(&path, side);
    let heightmap = Heightmap::read(&path, &Hints::default()).unwrap();
    bencher
        .with_inputs(|| heightmap.clone())
        .bench_values(|heightmap| heightmap.to_ground(Fit::Stored).unwrap());
}

#[divan::bench(consts = SIDES, args = Target::ALL.into_iter().filter(|&target| target != Target::Tiled), sample_count = 3)]
fn export_to<const SIDE: usize>(bencher: Bencher, target: Target) {
    let (project, region) = eroded((SIDE, SIDE), 1);
    bencher
        .with_inputs(|| tempfile::tempdir().unwrap())
        .bench_refs(|folder| write(&project, &region, target, folder.path()));
}

#[divan::bench(args = SIDES, sample_count = 3)]
fn save(bencher: Bencher, side: usize) {
    let (project, region) = eroded((side, side), 1);
    let folders = bencher.with_inputs(|| tempfile::tempdir().unwrap());
    folders.bench_refs(|folder| project.save(Some(&region), Output::new(folder.path())).unwrap());
}

/// Drawing and encoding `region.png`.
#[divan::bench(args = [160, 1201], sample_count = 20)]
fn picture(bencher: Bencher, side: usize) {
    let (project, region) = eroded((side, side), 50);
    bencher.bench(|| region::picture(&region, &project.request).png());
}
