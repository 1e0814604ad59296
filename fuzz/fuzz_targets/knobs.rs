//! Knobs as `--set` and as TOML, and a world's rules. Whatever is taken is valid and prints as itself.
#![no_main]

use quell::Settings;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = quell::world::Rules::parse(text);
    let mut settings = Settings::default();
    let _ = settings.apply_toml(text);
    for line in text.lines() {
        let _ = settings.assign(line);
    }
    if settings != Settings::default() {
        settings.validate().expect("only valid values are taken");
        let mut again = Settings::default();
        again.apply_toml(&settings.to_toml()).expect("printed knobs can be read");
        assert_eq!(again, settings);
    }
});
