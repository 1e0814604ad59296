//! Every row of the field table and of the knob table reaches the checksum, parity and the cache key.

use std::sync::Arc;

use quell::erosion::{CpuRun, Field, Inputs, Model, Region, Run, Snapshot, Usage, Work, check_parity};
use quell::pipeline::{Backend, Eroder, Request};
use quell::settings::{Kind, Knob, Value, knobs};
use quell::{Error, Raster, Result, random};

use crate::cases::{ground, job, preset_job};

const SIZE: (usize, usize) = (40, 36);

fn hills() -> Inputs {
    ground(SIZE, |x, y| {
        40.0 + 90.0 * random::noise(3, x / 11.0, y / 11.0) + 9.0 * random::noise(4, x / 3.0, y / 3.0)
    })
}

fn erode(request: &Request) -> Arc<Region> {
    Eroder::new(Backend::Cpu).erode(request).unwrap().region
}

fn members_of_a_region() -> impl Iterator<Item = Field> {
    Field::ALL.into_iter().filter(|field| matches!(field.spec().usage, Usage::State | Usage::Output))
}

/// A region with every field on, and a copy in which one cell of one field differs.
fn differing_in(field: Field) -> [Region; 2] {
    let mut whole = Arc::unwrap_or_clone(erode(&job(SIZE, "passes=1", Inputs::default())));
    members_of_a_region().for_each(|field| whole.set(field, &Raster::filled(SIZE.0, SIZE.1, 1.0)));
    let mut changed = whole.clone();
    changed.set(field, &Raster::from_fn(SIZE.0, SIZE.1, |x, y| if (x, y) == (7, 5) { 2.0 } else { 1.0 }));
    [whole, changed]
}

#[test]
fn every_field_of_the_land_is_in_the_checksum() {
    for field in members_of_a_region() {
        let [a, b] = differing_in(field).map(|region| region.checksum());
        assert_eq!(a != b, ![Field::Receivers, Field::Fill].contains(&field), "{field:?}");
    }
}

/// A run that only ever holds one region.
struct Still(Region);

impl Run for Still {
    fn pass(&self) -> u32 {
        0
    }
    fn advance(&mut self, _: u32) -> Result<()> {
        unreachable!("parity is checked over no passes")
    }
    fn repaint(&mut self, _: &Model) -> Result<()> {
        unreachable!("parity paints nothing")
    }
    fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(Snapshot { region: self.0.clone(), flooded: self.0.heights.map(|_| false) })
    }
    fn settle(&mut self) -> Result<()> {
        Ok(())
    }
    fn work(&self) -> Work {
        Work::default()
    }
}

#[test]
fn parity_sees_every_field() {
    for field in members_of_a_region() {
        let [mut a, mut b] = differing_in(field).map(Still);
        let Err(Error::Parity(message)) = check_parity(&mut a, &mut b, 0, 1) else {
            panic!("{field:?} is missed")
        };
        assert!(message.ends_with(&format!("{} 1 against 2 at column 7, row 5", field.name())), "{message}");
    }
}

#[test]
fn every_input_acts_and_is_in_the_cache_key() {
    let request = preset_job("weather", SIZE, "passes=3 uplift_m=1", hills());
    let mut eroder = Eroder::new(Backend::Cpu);
    let plain = eroder.erode(&request).unwrap().region;
    for field in Field::ALL.into_iter().filter(|field| field.spec().usage == Usage::Input) {
        let mut given = request.clone();
        Arc::make_mut(&mut given.inputs)
            .set(field, Some(&Raster::from_fn(SIZE.0, SIZE.1, |x, _| (x / 20) as f64)));
        assert!(eroder.erode(&given).unwrap().region.heights != plain.heights, "{field:?}");
    }
}

/// Some other values of a knob, the nearest to its own first.
fn other_values(knob: &Knob, request: &Request) -> Vec<Value> {
    let now = knob.get(&request.settings);
    let near = [3.0 * now.items()[0], 0.1 * now.items()[0], 0.01, 0.5, 30.0, 400.0, knob.min, knob.max];
    let near = near.map(|number| if knob.kind == Kind::Real { number } else { number.round() });
    let values = near.into_iter().filter(|number| (knob.min..=knob.max).contains(number));
    values
        .map(|number| if knob.is_list { Value::List(vec![number]) } else { number.into() })
        .filter(|value| *value != now)
        .collect()
}

#[test]
fn a_knob_is_called_idle_just_when_it_cannot_act_and_is_in_the_cache_key_if_it_can() {
    let maps = Inputs {
        uplift: Some(Raster::filled(40, 36, 2.0)),
        hardness: Some(Raster::filled(40, 36, 2.0)),
        ..hills()
    };
    let requests = [
        job(SIZE, "passes=3", Inputs::default()),
        job(SIZE, "passes=0", hills()),
        job(SIZE, "passes=3 erodibility=0 creep_m2=0", maps),
        preset_job("highlands", SIZE, "passes=3 region.foothills_m=200", Inputs::default()),
        preset_job("weather", SIZE, "passes=3 water.least_lake_cells=9 region.sea_level_m=20", hills()),
    ];
    for (number, request) in requests.into_iter().enumerate() {
        let mut eroder = Eroder::new(Backend::Cpu);
        let plain = eroder.erode(&request).unwrap().region;
        let fixed_by_heights = |knob: &&Knob| {
            request.inputs.heights.is_some() && ["region.width", "region.height"].contains(&knob.key)
        };
        for knob in knobs().filter(|knob| !fixed_by_heights(knob)) {
            let acts = other_values(knob, &request).into_iter().any(|value| {
                let mut changed = request.clone();
                knob.set(&mut changed.settings, value).unwrap();
                // Only knobs that shape a region may miss the cache, and then the job is really run.
                assert_eq!(changed.erodes_like(&request), !knob.shapes_region(), "{}", knob.key);
                let run = |model: Model| {
                    let mut run = CpuRun::new(&model)?;
                    run.advance(model.passes()).and_then(|()| run.finish())
                };
                // The fill is a record for the next run, and no part of the land.
                let differs = |region: Region| Region { fill: plain.fill.clone(), ..region } != *plain;
                changed.model().and_then(run).is_ok_and(differs)
            });
            assert_eq!(
                acts,
                knob.shapes_region() && request.why_idle(knob).is_none(),
                "job {number}: {}",
                knob.key
            );
        }
    }
}
