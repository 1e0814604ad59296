//! A device's self-test.

use super::{Gpu, GpuRun};
use crate::erosion::{CpuRun, Inputs, Model, check_parity};
use crate::{Result, Settings};

/// Small jobs that between them use every kernel: a plain, a mountainous island, weathered lakes and a glaciated coast.
const JOBS: [&str; 4] = [
    "erosion.passes=12",
    "erosion.passes=6 erosion.uplift_m=20 erosion.max_slope=0.8 erosion.creep_m2=500 erosion.infill=0.3 \
     region.rolling_m=2000 region.sea=0.3 region.ranges=0.7 region.rock_contrast=5",
    "erosion.passes=4 erosion.max_slope=0.8 erosion.wander=0.9 region.rolling_m=300 region.rolling_across_m=600 \
     water.depressions=lakes weather.strength=1 weather.keep_m=400",
    "erosion.passes=6 erosion.uplift_m=9 erosion.subsidence_m=2 erosion.slope_exponent=1.5 region.fall=0.2 region.sea=0.2 \
     region.ranges=0.7 region.ranges_across_m=600 sediment.share=0.5 floors.width_m=90 floors.channel_m=2 rock.contrast=4 \
     rock.slope=0.3 ice.erodibility=0.2 ice.snowline_m=30 ice.scour_m=3 water.sea=true water.depressions=lakes",
];

impl Gpu {
    /// Holds the device to the CPU's bits, pass by pass, on a few small jobs and with each tiling
    /// that it would use.
    pub fn check(&self, seed: u64) -> Result<()> {
        let sizes: &[_] = if self.is_software() { &[(70, 45)] } else { &[(151, 174), (600, 560)] };
        for (job, &size) in JOBS.into_iter().flat_map(|job| sizes.iter().map(move |size| (job, size))) {
            let mut settings = Settings::default();
            (settings.region.width, settings.region.height) = size;
            job.split_whitespace().try_for_each(|knob| settings.assign(knob))?;
            let model = Model::new(seed, &settings, &Inputs::default())?;
            check_parity(&mut CpuRun::new(&model)?, &mut GpuRun::new(self, &model)?, model.passes(), 1)?;
        }
        Ok(())
    }
}
