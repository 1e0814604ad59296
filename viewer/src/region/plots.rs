//! Four plots of a region: slope against area, heights, a river's profile, and time by stage.

use egui::{Color32, Ui};
use egui_plot::{Bar, BarChart, Line, LineStyle, Plot, Points};
use glam::Vec3Swizzles;
use quell::erosion::{STAGE_NAMES, Work};
use quell::settings::Erosion;

use super::frame::Numbers;
use crate::cells::Cell;
use crate::render::{Pen, Segment};
use crate::shared::Shared;
use crate::ui::theme;

const HEIGHT_BINS: usize = 40;

pub struct Plots {
    pub numbers: Shared<Numbers>,
    pub through: Cell,
    /// log₁₀ of hectares and of the slope to the receiver.
    cloud: Vec<[f64; 2]>,
    medians: Vec<[f64; 2]>,
    heights: Vec<Bar>,
    /// Kilometres from the head, and metres.
    profile: Vec<[f64; 2]>,
    /// The profile's river, to draw on the ground.
    pub river: Shared<Vec<Segment>>,
}

impl Plots {
    /// The profile is of the river through a cell.
    pub fn new(numbers: &Shared<Numbers>, through: Cell) -> Self {
        let slope_and_area = |(x, y): Cell| {
            let (here, below) = (numbers.place((x, y)), numbers.place(numbers.region.receiver(x, y)?));
            let slope = f64::from((here.y - below.y) / here.xz().distance(below.xz()));
            (slope > 1e-4).then(|| [(numbers.region.area_m2(x, y) / 1e4).log10(), slope.log10()])
        };
        let mut all: Vec<_> = numbers.sample().filter_map(slope_and_area).collect();
        let bin = |point: &[f64; 2]| (point[0] * 5.0).floor();
        all.sort_by(|a, b| bin(a).total_cmp(&bin(b)).then(a[1].total_cmp(&b[1])));
        let bins = || all.chunk_by(|a, b| bin(a) == bin(b));
        let medians = bins().map(|bin| bin[bin.len() / 2]).collect();
        let cloud = bins().flat_map(|bin| bin.iter().step_by(bin.len() / 60 + 1)).copied().collect();

        let (low_m, high_m) = (numbers.block.deepest_m, numbers.block.high_m);
        let bin_m = f64::from(high_m - low_m).max(1e-3) / HEIGHT_BINS as f64;
        let mut counts = [0.0; HEIGHT_BINS];
        for cell in numbers.sample() {
            counts[((f64::from(numbers.place(cell).y - low_m) / bin_m) as usize).min(HEIGHT_BINS - 1)] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        let bar = |(bin, count): (usize, &f64)| {
            Bar::new(f64::from(low_m) + (bin as f64 + 0.5) * bin_m, 100.0 * count / total).width(bin_m)
        };

        let course: Vec<_> = numbers.river(through).into_iter().map(|cell| numbers.place(cell)).collect();
        let profile = course.iter().scan((0.0, course[0]), |(run_m, last), &place| {
            (*run_m, *last) = (*run_m + f64::from(place.xz().distance(last.xz())), place);
            Some([*run_m / 1e3, f64::from(place.y)])
        });
        let mut river = Vec::new();
        Pen::ink(theme::ACCENT, 3.0).drape(
            &course.iter().map(|place| place.xz()).collect::<Vec<_>>(),
            f32::MAX,
            &mut river,
        );
        let heights = counts.iter().enumerate().map(bar).collect();
        Self {
            numbers: numbers.clone(),
            through,
            cloud,
            medians,
            heights,
            profile: profile.collect(),
            river: river.into(),
        }
    }

    pub fn show(&self, ui: &mut Ui, erosion: &Erosion, work: &Work) {
        let power = |mark: egui_plot::GridMark, _: &_| {
            if mark.value.fract() == 0.0 { theme::short(10f64.powf(mark.value)) } else { String::new() }
        };
        ui.add_space(4.0);
        ui.columns_const(|[slopes, heights, profile, times]| {
            let plot = titled(slopes, "Slope by area (ha)").x_axis_formatter(power).y_axis_formatter(power);
            let plot = plot.show_x(false).show_y(false).legend(
                egui_plot::Legend::default()
                    .text_style(egui::TextStyle::Small)
                    .position(egui_plot::Corner::LeftBottom),
            );
            plot.show(slopes, |plot| {
                plot.points(
                    Points::new("", self.cloud.clone()).radius(1.0).color(Color32::from_white_alpha(60)),
                );
                plot.line(Line::new("Median", self.medians.clone()).color(theme::BLUE).width(2.0));
                plot.line(
                    Line::new("Steady state", self.theory(erosion))
                        .color(theme::ACCENT)
                        .style(LineStyle::dashed_dense())
                        .width(1.5),
                );
            });
            titled(heights, "Heights (% by m)").show(heights, |plot| {
                plot.bar_chart(BarChart::new("Ground", self.heights.clone()).color(theme::GOOD));
            });
            titled(profile, "Long profile (m by km)").show(profile, |plot| {
                plot.line(Line::new("River", self.profile.clone()).color(theme::ACCENT).width(2.0));
            });
            stage_times(times, work);
        });
    }

    /// Where a channel cuts as fast as the land rises: slope = uplift / (erodibility × area^exponent).
    fn theory(&self, erosion: &Erosion) -> Vec<[f64; 2]> {
        let (Some(first), Some(last)) = (self.medians.first(), self.medians.last()) else {
            return Vec::new();
        };
        let log_slope = |log_ha: f64| {
            (erosion.uplift_m / erosion.erodibility).log10() - erosion.area_exponent * (log_ha + 4.0)
        };
        let ends =
            [first[0].max(erosion.channel_ha.log10()), last[0]].map(|log_ha| [log_ha, log_slope(log_ha)]);
        ends.into_iter().filter(|end| end[1].is_finite()).collect()
    }
}

fn titled<'a>(ui: &mut Ui, title: &str) -> Plot<'a> {
    ui.add(egui::Label::new(title).truncate());
    Plot::new(title)
        .custom_x_axes(vec![egui_plot::AxisHints::new_x().label_spacing(20.0..=26.0)])
        .allow_scroll(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .y_axis_min_width(26.0)
}

fn stage_times(ui: &mut Ui, work: &Work) {
    ui.label("Time by stage");
    let Some(seconds) = work.stage_seconds else { return theme::hint(ui, "This adapter has no timestamps.") };
    ui.spacing_mut().item_spacing.y = 3.0;
    let stages = Vec::from_iter(STAGE_NAMES.into_iter().zip(seconds).filter(|&(_, seconds)| seconds > 0.0));
    let height = (ui.available_height() / stages.len().max(1) as f32 - 4.0).min(22.0);
    let longest = seconds.into_iter().fold(1e-9, f64::max);
    for (stage, seconds) in stages {
        let text = format!("{}  {}", theme::capitalised(stage), theme::duration(seconds));
        ui.add(
            egui::ProgressBar::new((seconds / longest) as f32)
                .text(text)
                .desired_height(height)
                .corner_radius(3)
                .fill(theme::BLUE.gamma_multiply(0.55)),
        );
    }
}
