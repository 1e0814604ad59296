//! The text of the shader files: built in, or read from a folder.

use std::borrow::Cow;
use std::path::Path;

use super::Tiling;
use super::program::Program;
use crate::erosion::process::SCHEDULE;
use crate::error::{Result, refuse};

macro_rules! shaders {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../../shaders/", $name, ".wgsl")))),+]
    };
}

/// Each file of `shaders/` that is not a process's.
const ENGINE: [(&str, &str); 12] = shaders![
    "turn",
    "tile",
    "cell",
    "drainage",
    "flood",
    "route",
    "accumulate",
    "fused",
    "logarithm",
    "belt",
    "course",
    "tectonics"
];

/// Every file's name, without `.wgsl`, and its text. Only the text of an edited file is owned.
#[derive(Clone, Debug)]
pub struct Sources(Vec<(&'static str, Cow<'static, str>)>);

impl Sources {
    pub fn built_in() -> Self {
        let processes = SCHEDULE.iter().map(|process| (process.name, process.wgsl));
        Self(ENGINE.into_iter().chain(processes).map(|(name, text)| (name, text.into())).collect())
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let mut sources = Self::built_in();
        for (name, text) in &mut sources.0 {
            let path = folder.join(format!("{name}.wgsl"));
            match std::fs::read_to_string(&path).as_ref().map(|read| read.trim_start_matches('\u{feff}')) {
                Ok(read) if read.lines().eq(text.lines()) => {}
                Ok(read) => *text = read.to_owned().into(),
                Err(error) => refuse!("cannot read {}: {error}", path.display()),
            }
        }
        Ok(sources)
    }

    fn text(&self, name: &str) -> &Cow<'static, str> {
        &self.0.iter().find(|(known, _)| *known == name).expect("programs name only known files").1
    }

    /// Whether a file differs from the built-in one.
    pub fn is_edited(&self, name: &str) -> bool {
        matches!(self.text(name), Cow::Owned(_))
    }

    /// A program's whole module.
    pub fn module(&self, program: Program, tiling: Tiling) -> String {
        let files: String = program.files().into_iter().flat_map(|name| [self.text(name), "\n"]).collect();
        files + &tiling.prelude() + &program.generated_wgsl()
    }

    /// The file and line of a byte of a program's module.
    pub fn place(&self, program: Program, mut offset: usize) -> String {
        for name in program.files() {
            let text = self.text(name);
            if let Some(before) = text.as_bytes().get(..offset) {
                return format!("{name}.wgsl:{}", 1 + before.iter().filter(|&&byte| byte == b'\n').count());
            }
            offset -= text.len() + 1;
        }
        format!("the code generated for {}.wgsl", program.name())
    }
}

/// Each pipeline's name and whole WGSL module: its built-in shaders, and what is generated for them.
pub fn wgsl(tiling: Tiling) -> Vec<(&'static str, String)> {
    let sources = Sources::built_in();
    Program::all().map(|program| (program.name(), sources.module(program, tiling))).collect()
}
