//! Drawing any row of the field table, in the colours that the row gives.

use quell::Raster;
use quell::erosion::Field;
use quell::erosion::field::{Colours, Layer};

use super::runner::Map;
use super::stroke::is_mask;
use crate::render::Scale;
use crate::ui::legend::Legend;
use crate::ui::theme;

/// Depths are coloured by this root, so that the shallowest water stands out from dry land.
const DEPTH_ROOT: f64 = 8.0;

/// A field's values in its own unit, or their logarithms or roots if it is coloured by those.
pub fn drawn_values(field: Field, layer: &dyn Layer, cell_m: f64) -> Raster<f32> {
    let scale = field.unit_scale(cell_m);
    layer.numbers().par_map(|number| {
        let value = if number.is_nan() { 0.0 } else { number * scale };
        (match field.spec().colours {
            Colours::LogBlues => value.max(cell_m * cell_m).log10(),
            Colours::Blues => value.max(0.0).powf(1.0 / DEPTH_ROOT),
            _ => value,
        }) as f32
    })
}

impl Map {
    /// Turns a drawn value back into the field's unit.
    fn shown(&self) -> fn(f64) -> f64 {
        match self.field.spec().colours {
            Colours::LogBlues => |log| 10f64.powf(log),
            Colours::Blues => |root| root.powf(DEPTH_ROOT),
            _ => |value| value,
        }
    }

    pub fn read_out(&self, cell: (usize, usize)) -> String {
        format!("{} {}", theme::short(self.shown()(self.values[cell].into())), self.field.spec().unit)
            .trim_end()
            .into()
    }

    pub fn scale_and_legend(&self) -> (Scale, Legend) {
        let (spec, name) = (self.field.spec(), theme::capitalised(self.field.name()));
        if is_mask(self.field) {
            let scale = Scale::new(colorous::BLUES, [0.15, 0.85], [0.0, 1.0]);
            let legend =
                Legend::new(name).key(scale.colour(1.0), "Marked").key(scale.colour(0.0), "Not marked");
            return (scale, legend);
        }
        let span = || {
            let extend = |[low, high]: [f32; 2], &value: &f32| [low.min(value), high.max(value)];
            let [low, high] = self.values.cells().iter().fold([f32::MAX, f32::MIN], extend);
            [low, high.max(low + 0.01)]
        };
        let scale = match spec.colours {
            // The gradient's pale middle falls on a factor of 1.
            Colours::AroundOne => Scale::new(colorous::RED_BLUE, [2.0 / 3.0, 0.0], [0.0, 4.0]),
            Colours::Share => Scale::new(colorous::PURPLES, [0.1, 0.9], [0.0, 1.0]),
            Colours::Blues | Colours::LogBlues => Scale::new(colorous::BLUES, [0.1, 1.0], span()),
            Colours::Terrain => Scale::land(span()),
            Colours::Codes => Scale::new(colorous::SPECTRAL, [0.0, 1.0], span()),
        };
        let title = match spec.unit {
            "" if spec.colours == Colours::AroundOne => format!("{name} factor"),
            "" => name,
            unit => format!("{name} ({unit})"),
        };
        let legend = Legend::new(title).bar(&scale, self.shown());
        (scale, legend)
    }
}
