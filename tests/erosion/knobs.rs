//! The knob table.

use quell::Settings;
use quell::settings::{Depressions, Edge, Kind, knobs};

fn refusal(assignment: &str) -> String {
    Settings::default().assign(assignment).unwrap_err().to_string()
}

#[test]
fn a_bad_knob_names_the_key_the_value_and_the_range() {
    assert_eq!(refusal("erosion.infill=1.5"), "erosion.infill is 1.5, but must be a number from 0 to 1");
    assert_eq!(
        refusal("erosion.passes=2.5"),
        "erosion.passes is 2.5, but must be a whole number from 0 to 100000 passes"
    );
    assert!(refusal("erosion.uplift_m=NaN").starts_with("erosion.uplift_m is NaN"));
    assert!(refusal("erosion.uplift_m=0,2").ends_with("with a decimal point and no comma"));
    assert!(refusal("erosion.passes").contains("is not KEY=VALUE"));
}

#[test]
fn an_unknown_key_suggests_the_nearest() {
    assert!(refusal("erosion.erodability=1").ends_with("did you mean erosion.erodibility?"));
    assert!(refusal("passes=1").ends_with("did you mean erosion.passes?"));
}

#[test]
fn every_knob_survives_toml_at_both_limits() {
    for limit in [|knob: &quell::settings::Knob| knob.min, |knob: &quell::settings::Knob| knob.max] {
        let (mut written, mut read) = (Settings::default(), Settings::default());
        knobs().try_for_each(|knob| knob.set(&mut written, limit(knob))).unwrap();
        read.apply_toml(&written.to_toml()).unwrap();
        assert_eq!(read, written);
        assert!(knobs().all(|knob| knob.get(&read).items() == [limit(knob)]));
    }
}

#[test]
fn toml_as_people_type_it_reads_the_same() {
    let mut clean = Settings::default();
    (clean.erosion.passes, clean.erosion.uplift_m) = (100, 2.0);
    for text in [
        "[erosion]\npasses = 100\nuplift_m = 2.0\n",
        "\u{feff}\r\n[Erosion]\r\n\r\nPASSES = 100.0 # fewer\r\nuplift_m = \"2\"",
        "erosion.passes = 1e2\nerosion.uplift_m = 2",
    ] {
        let mut read = Settings::default();
        read.apply_toml(text).unwrap();
        assert_eq!(read, clean, "{text:?}");
    }
}

#[test]
fn choices_and_lists_read_as_people_type_them() {
    let mut clean = Settings::default();
    (clean.water.depressions, clean.region.outlet_edges) =
        (Depressions::Lakes, vec![Edge::South, Edge::West]);
    for edges in ["south,west", " South , WEST, ", r#"["south", "west"]"#, "[south,west]"] {
        let mut read = Settings::default();
        read.assign("water.depressions=Lakes")
            .and_then(|()| read.assign(&format!("region.outlet_edges={edges}")))
            .unwrap();
        assert_eq!(read, clean, "{edges}");
    }
    let mut read = Settings::default();
    read.apply_toml("water.depressions = 'lakes'\nregion.outlet_edges = [\n  'south',\n  'west',\n]")
        .unwrap();
    assert_eq!(read, clean);
    assert_eq!(refusal("water.depressions=1"), r#"water.depressions is "1", but must be one of fill, lakes"#);
    assert_eq!(
        refusal("region.outlet_edges=north,up"),
        r#"region.outlet_edges is "up", but must be a list, each one of north, east, south, west"#
    );
}

#[test]
fn a_refused_file_changes_nothing() {
    for (text, cause) in [
        ("[erosion]\ninfill = 0\npasses = -1", "erosion.passes is -1"),
        ("[erosion]\npasses = 1\nPasses = 2", "erosion.passes is given twice"),
        ("[erosion]\ninfill = 0,5", "line 2"),
    ] {
        let mut settings = Settings::default();
        let error = settings.apply_toml(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(settings, Settings::default());
    }
}

#[test]
fn eras_read_the_same_typed_in_a_file_and_saved() {
    let (mut typed, mut read, mut saved) = (Settings::default(), Settings::default(), Settings::default());
    for knob in [
        "era.Ice Age.from=0.5",
        "ERA.Ice Age.Ice.Snowline_M = 600",
        "era.thaw.from=0.9",
        "era.thaw.ice.snowline_m=3000",
    ] {
        typed.assign(knob).unwrap();
    }
    let text = "\u{feff}[era.thaw]\r\nfrom = 0.9\r\nice.snowline_m = 3e3\r\n[era.\"Ice Age\"]\nfrom = 0.5\n[era.\"Ice Age\".ice]\nsnowline_m = 600";
    read.apply_toml(text).unwrap();
    saved.apply_toml(&typed.to_toml()).unwrap();
    assert_eq!((&read, &saved), (&typed, &typed));
    assert_eq!(typed.era_starts(), [0, 125, 225]);
    assert_eq!(
        [124, 125, 224, 225, 999].map(|pass| typed.at_pass(pass).ice.snowline_m),
        [1000.0, 600.0, 600.0, 3000.0, 3000.0]
    );
    typed.assign("era.thaw=off").unwrap();
    assert_eq!(typed.at_pass(249).ice.snowline_m, 600.0);
    typed.assign("era=off").unwrap();
    assert_eq!(typed, Settings::default());
}

#[test]
fn a_bad_era_says_why() {
    for (knob, cause) in [
        ("era.late.from=120", "a share of the run, from 0 to 1"),
        ("era.late.region.cell_m=3", "region.cell_m holds for a whole run"),
        ("era.late.erosion.uplift_m=99", "erosion.uplift_m is 99"),
        ("era.late.erosion.uplift=1", "did you mean erosion.uplift_m"),
        ("era.late=off", "there is no era \"late\""),
        ("era.late=1", "era.thaw.from=0.9"),
    ] {
        assert!(refusal(knob).contains(cause), "{}", refusal(knob));
    }
    let backward = Settings::default().apply_toml("[era.late]\nfrom = 0.8\nto = 0.2").unwrap_err();
    assert!(backward.to_string().contains("must run forward"));
}

/// `QUELL_WRITE_DOCS=1 cargo test knob_page` rewrites the page.
#[test]
fn the_knob_page_matches_the_table() {
    let mut page = String::from(
        "# Knobs\n\nSet one with `--set KEY=VALUE`, or several with `--config FILE.toml`. `quell knobs` prints such a file.\n\
         The defaults are the `kansas` [preset](presets.md). This page is generated from the knob table by\n\
         `QUELL_WRITE_DOCS=1 cargo test knob_page`.\n",
    );
    let mut open_section = "";
    for knob in knobs() {
        let (section, _) = knob.section_and_name();
        if std::mem::replace(&mut open_section, section) != section {
            page += &format!(
                "\n## {section}\n\n| Key | Default | Range | Unit | What it does |\n|---|---|---|---|---|\n"
            );
        }
        let [min, max] = [knob.min, knob.max].map(|limit| knob.show(&limit.into()));
        let range = match knob.kind {
            Kind::Choice(names) => {
                format!("{}{}", if knob.is_list { "any of " } else { "" }, names.join(", "))
            }
            _ => format!("{min} to {max}"),
        };
        let default = knob.show(&knob.get(&Settings::default()));
        page += &format!("| `{}` | {default} | {range} | {} | {} |\n", knob.key, knob.unit, knob.help());
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/knobs.md");
    if std::env::var_os("QUELL_WRITE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(page.lines()), "docs/knobs.md is out of date");
}
