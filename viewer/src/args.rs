//! The command line, and the views that it can name.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use quell::flags::{Common, Sources, parse_size};

use crate::ui::aim::Aim;

/// Shows Quell's regions, boards, stages and worlds
#[derive(Clone, Debug, Parser)]
#[command(name = "quell-viewer", version)]
pub struct Args {
    /// A saved region, board, stage or world, or its folder; a heightmap; or a file of knobs or rules
    pub file: Option<PathBuf>,
    /// The view to start in [default: the one that suits FILE, or region]
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true)]
    pub view: Option<View>,
    /// Draw the finished result with no window, save it and exit
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window or the screenshot
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1440x900")]
    pub window: (u32, u32),
    /// Aim the camera: degrees from north, degrees down, zoom, and a target in shares of the ground
    #[arg(long, value_name = "BEARING,DIP[,ZOOM[,X,Y]]", allow_hyphen_values = true)]
    pub camera: Option<Aim>,
    /// Show the picture without the panels
    #[arg(long)]
    pub bare: bool,
    /// Draw the board on the region
    #[arg(long)]
    pub board: bool,
    /// Draw the region without its board, even after --board
    #[arg(long)]
    pub no_board: bool,
    /// Open the plots
    #[arg(long)]
    pub plots: bool,
    /// The most doublings of fine detail [default: down to half a metre on a region]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_DETAIL)))]
    pub detail: Option<u32>,
    /// The stage of the campaign to show, from 0
    #[arg(long, value_name = "N")]
    pub index: Option<u32>,
    /// Erode with the kernels in a folder, and again whenever one is saved
    #[arg(long, value_name = "DIR")]
    pub shaders: Option<PathBuf>,
    /// Print how long frames take
    #[arg(long)]
    pub frame_times: bool,
    /// The seed, the knobs and the back end.
    #[command(flatten)]
    pub common: Common,
    /// The files that a region starts from.
    #[command(flatten)]
    pub sources: Sources,
}

/// The most doublings of detail that the viewer draws of a region, and of a board.
pub const MOST_DETAIL: u32 = 10;
pub const MOST_BOARD_DETAIL: u32 = 5;

/// What the window shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum View {
    /// The region in natural colours, with its board
    Region,
    /// The region on foot, from where the camera looks
    Foot,
    /// Height, with contours
    Height,
    /// The area that drains through each cell
    Area,
    /// The slope of each cell
    Slope,
    /// The outlet that each cell drains to
    Basins,
    /// The cells that the last flood raised
    Flooded,
    /// Any field of the region, such as its water, or any map
    Fields,
    /// How far each cell rose or fell in the last pass
    Change,
    /// The candidate windows and their scores
    Windows,
    /// The difference from a pinned result
    Compare,
    /// The board's smooth ground, woodland and landmarks
    Board,
    /// The board's hex mesh
    Hex,
    /// The Tobler time of each side, and the closed sides
    Cost,
    /// The walk from one tile to every other
    Minutes,
    /// Each tile's bench score
    Bench,
    /// Creeks, ford sites and crossings
    Creeks,
    /// What is visible from a tile, and the teases
    Sight,
    /// The board on foot
    Walk,
    /// A stage of the campaign
    Stage,
    /// The world's chart
    World,
}

/// What a view is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Region,
    Board,
    Stage,
    World,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Region, Self::Board, Self::Stage, Self::World];

    /// Its views. The first is the usual one.
    pub fn views(self) -> impl Iterator<Item = View> {
        View::value_variants().iter().copied().filter(move |view| view.mode() == self)
    }

    /// Its name in file and folder names.
    pub fn name(self) -> &'static str {
        ["region", "board", "stage", "world"][self as usize]
    }
}

impl View {
    pub(crate) fn mode(self) -> Mode {
        match self {
            Self::World => Mode::World,
            Self::Stage => Mode::Stage,
            _ if self as u8 >= Self::Board as u8 => Mode::Board,
            _ => Mode::Region,
        }
    }

    /// The label of its button.
    pub(crate) fn label(self) -> String {
        match self {
            Self::Region => "Land".into(),
            Self::Foot => "On foot".into(),
            Self::Board => "Ground".into(),
            Self::Compare => "Difference".into(),
            _ => format!("{self:?}"),
        }
    }
}
