//! The built-in font, and the system's fonts for the letters that it lacks.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ab_glyph::{Font as _, FontRef};
use fontique::{Collection, GenericFamily, QueryFamily, QueryStatus, SourceCache};
use unicode_script::UnicodeScript;

pub(super) static BUILT_IN: LazyLock<Font> = LazyLock::new(|| Font {
    name: "built-in".into(),
    file: Arc::new(epaint_default_fonts::UBUNTU_LIGHT),
    index: 0,
});

/// Listing the system's fonts takes longer than drawing a map, so it waits until a letter needs it.
static SYSTEM: LazyLock<Mutex<System>> = LazyLock::new(Mutex::default);

/// One face of a font file.
#[derive(Clone)]
pub struct Font {
    /// A name that no other face has.
    pub name: Arc<str>,
    /// The bytes of the file.
    pub file: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The face's place in a file that holds several.
    pub index: u32,
}

impl Font {
    /// An installed font that can draw a letter. The first call lists the system's fonts.
    pub fn installed_for(letter: char) -> Option<Self> {
        let mut system = SYSTEM.lock().unwrap_or_else(PoisonError::into_inner);
        if !system.found.contains_key(&letter) {
            let font = system.search(letter);
            system.found.insert(letter, font);
        }
        system.found[&letter].clone()
    }

    fn parse(&self) -> Option<FontRef<'_>> {
        FontRef::try_from_slice_and_index((*self.file).as_ref(), self.index).ok()
    }

    pub(super) fn face(&self) -> FontRef<'_> {
        self.parse().expect("a font is parsed before it is chosen")
    }

    /// Whether it has an outline for a letter. Fonts of bitmaps, as some emoji are, have none.
    fn draws(&self, letter: char) -> bool {
        self.parse()
            .is_some_and(|face| letter.is_whitespace() || face.outline(face.glyph_id(letter)).is_some())
    }
}

#[derive(Default)]
struct System {
    collection: Collection,
    files: SourceCache,
    found: HashMap<char, Option<Font>>,
}

impl System {
    /// Tries Noto Sans for the letter's script, the system's choice for it, the sans-serif fonts, then every font.
    fn search(&mut self, letter: char) -> Option<Font> {
        let script = fontique::Script::parse(letter.script().short_name()).ok()?;
        // Fontconfig's own choice may be ornate: for Hebrew, it takes Noto's Rashi script.
        let noto = format!("Noto Sans {}", letter.script().full_name().replace('_', " "));
        let mut likely = Vec::from_iter(self.collection.family_id(&noto));
        likely.extend(self.collection.fallback_families(script));
        likely.extend(self.collection.generic_families(GenericFamily::SansSerif));
        self.first_with(letter, likely.into_iter().map(QueryFamily::Id)).or_else(|| {
            let mut names: Vec<_> = self.collection.family_names().map(String::from).collect();
            names.sort();
            self.first_with(letter, names.iter().map(|name| QueryFamily::Named(name)))
        })
    }

    fn first_with<'a>(
        &mut self,
        letter: char,
        families: impl Iterator<Item = QueryFamily<'a>>,
    ) -> Option<Font> {
        let mut query = self.collection.query(&mut self.files);
        query.set_families(families);
        let mut found = None;
        query.matches_with(|face| {
            if face.charmap().and_then(|glyphs| glyphs.map(letter)).is_some_and(|glyph| glyph != 0) {
                let (file, id) = face.blob.clone().into_raw_parts();
                let font =
                    Font { name: format!("system {id}:{}", face.index).into(), file, index: face.index };
                found = font.draws(letter).then_some(font);
            }
            if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
        });
        found
    }
}
