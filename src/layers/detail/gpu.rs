//! One doubling on a device, by `shaders/doubling.wgsl`.

use bytemuck::cast_slice;

use super::doubling::{ACROSS, GATHERINGS, HALO};
use super::level::{Level, Trait};
use super::rates::{self, Rates};
use crate::erosion::flow::STEPS;
use crate::erosion::gpu::{Gpu, PlainKernels};
use crate::{Raster, Result, Window, random};

const KERNELS: [&str; 7] =
    ["interpolate", "sharpen", "route", "gather_there", "gather_back", "carve", "settle"];

/// The planes of a level, and those that only the kernels use.
const PLANES: [usize; 2] = [4, 6];

#[derive(Debug)]
pub struct Doubler(PlainKernels);

/// The whole module: the shader, and what is generated for it.
fn wgsl() -> String {
    let steps = STEPS.map(|(x, y)| format!("vec2i({x}, {y}), ")).concat();
    let across = ACROSS.map(|((x, y), scale)| format!("vec3i({x}, {y}, {scale}), ")).concat();
    let traits =
        Trait::ALL.map(|it| format!("const {} = {}u;\n", format!("{it:?}").to_uppercase(), it as u32 % 4));
    let ([first, second], last_sums) = (random::HASH_FACTORS, GATHERINGS % 2);
    let tables = format!(
        "const STEPS = array({steps});\nconst ACROSS = array({across});\n\
         const HASH_FACTORS = vec2u({first}u, {second}u);\nconst LAST_SUMS = SUMS + {last_sums}u;\n"
    );
    [
        include_str!("../../../shaders/doubling.wgsl"),
        rates::WGSL,
        rates::constants::WGSL,
        &traits.concat(),
        &tables,
    ]
    .concat()
}

impl Doubler {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        PlainKernels::new(gpu, &wgsl(), &KERNELS).map(Self)
    }

    /// As [`super::doubling::double`].
    pub fn double(&self, rates: &Rates, coarse: &Level, wanted: Window) -> Result<Level> {
        let window = wanted.grown(HALO);
        let windows = [coarse.window, window].map(|it| [it.x, it.y, it.width as i32, it.height as i32]);
        let [land, face] = coarse.traits.each_ref().map(|words| cast_slice(words.cells()));
        let (heights, beds) = (cast_slice(coarse.heights.cells()), cast_slice(coarse.beds.cells()));
        let input = [cast_slice(&windows), bytemuck::bytes_of(rates), heights, beds, land, face].concat();
        let order =
            [0, 1, 2].into_iter().chain((0..GATHERINGS).map(|gathering| 3 + gathering % 2)).chain([5, 6]);
        let cells = window.width * window.height;
        let words =
            self.0.run(&Vec::from_iter(order), window.size(), &input, PLANES.map(|planes| planes * cells))?;
        let plane =
            |number: usize| Raster::new(window.width, window.height, words[number * cells..][..cells].into());
        let [heights, beds] = [0, 1].map(|number| plane(number).map(|word: &u32| word.cast_signed()));
        Ok(Level { window, heights, beds, traits: [2, 3].map(plane) }.cut(wanted))
    }
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn the_kernels_translate_for_metal_and_directx() {
        let source = super::wgsl();
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        let options = msl::Options { lang_version: (2, 4), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        let directx = hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert_eq!(metal.entry_point_names.iter().flatten().count(), super::KERNELS.len());
        assert_eq!(directx.entry_point_names.iter().flatten().count(), super::KERNELS.len());
    }
}
