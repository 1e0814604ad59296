//! The panels' colours and spacing, and the small widgets that they repeat.

use egui::{Color32, CornerRadius, FontId, RichText, Stroke, TextStyle, Ui, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(240, 180, 90);
pub const TEXT: Color32 = Color32::from_rgb(226, 230, 236);
pub const MUTED: Color32 = Color32::from_rgb(150, 160, 174);
pub const GOOD: Color32 = Color32::from_rgb(130, 210, 150);
pub const BAD: Color32 = Color32::from_rgb(255, 120, 110);
pub const BLUE: Color32 = Color32::from_rgb(110, 175, 240);
pub const PANEL: Color32 = Color32::from_rgb(24, 28, 35);
pub const WELL: Color32 = Color32::from_rgb(16, 19, 24);

pub fn apply(context: &egui::Context) {
    super::fonts::install(context);
    context.add_plugin(super::bidi::ReadingOrder);
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.spacing.slider_width = 150.0;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.slider_rail_height = 4.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = Color32::from_rgb(176, 122, 50);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(44, 50, 60);
        for (widget, fill) in [
            (&mut widgets.inactive, Color32::from_rgb(44, 51, 62)),
            (&mut widgets.open, Color32::from_rgb(52, 60, 73)),
            (&mut widgets.hovered, Color32::from_rgb(62, 71, 86)),
            (&mut widgets.active, Color32::from_rgb(78, 89, 106)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
            widget.fg_stroke.color = TEXT;
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}

/// The frame of anything that floats over the picture.
pub fn card() -> egui::Frame {
    egui::Frame::new().fill(WELL.gamma_multiply(0.86)).corner_radius(7).inner_margin(7)
}

/// A part of the panel that folds away.
pub fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    ui.separator();
    let heading = RichText::new(title).color(ACCENT).size(14.0);
    egui::CollapsingHeader::new(heading).default_open(open).show_unindented(ui, body);
}

/// The width of the names in front of the panel's controls.
const NAME_WIDTH: f32 = 108.0;

/// A row of the panel that starts with a name.
pub fn row<R>(ui: &mut Ui, name: &str, body: impl FnOnce(&mut Ui, egui::Response) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let label =
            ui.allocate_ui_with_layout(vec2(NAME_WIDTH, ui.spacing().interact_size.y), layout, |ui| {
                ui.set_min_width(NAME_WIDTH);
                ui.add(egui::Label::new(name).truncate().show_tooltip_when_elided(false))
            });
        body(ui, label.inner)
    });
    row.inner
}

/// A named slider. Says whether it moved.
pub fn slider(ui: &mut Ui, name: &str, slider: egui::Slider) -> bool {
    row(ui, name, |ui, label| {
        ui.add(slider.clamping(egui::SliderClamping::Edits)).labelled_by(label.id).changed()
    })
}

/// A drop-down list of `choices`, each with its name and any help. Returns the one that was just chosen.
pub fn picker<T>(
    ui: &mut Ui,
    label: &egui::Response,
    current: &str,
    choices: impl Iterator<Item = (T, String, &'static str)>,
) -> Option<T> {
    let list = egui::ComboBox::from_id_salt(label.id).width(150.0).height(400.0).selected_text(current);
    let shown = list.show_ui(ui, |ui| {
        let mut chosen = None;
        for (choice, name, help) in choices {
            let entry = ui.selectable_label(name == current, &name);
            if (if help.is_empty() { entry } else { entry.on_hover_text(help) }).clicked() {
                chosen = Some(choice);
                ui.close();
            }
        }
        chosen
    });
    shown.response.labelled_by(label.id);
    shown.inner.flatten()
}

/// Names with their values.
pub fn figures(ui: &mut Ui, id: &str, figures: &[(&str, String)]) {
    let grid = egui::Grid::new(id).min_col_width(NAME_WIDTH).min_row_height(16.0).spacing(vec2(6.0, 2.0));
    grid.show(ui, |ui| {
        for (name, value) in figures {
            ui.weak(*name);
            ui.label(value);
            ui.end_row();
        }
    });
}

/// A quiet line of help.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().color(MUTED));
}

/// A number with about three figures.
pub fn short(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    let text = format!("{value:.*}", decimals.clamp(0.0, 6.0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A length in metres or kilometres.
pub fn length(metres: f64) -> String {
    if metres < 1000.0 { format!("{} m", short(metres)) } else { format!("{} km", short(metres / 1e3)) }
}

/// A time in milliseconds or seconds.
pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{} ms", short(seconds * 1e3)) } else { format!("{} s", short(seconds)) }
}

/// A name from the library, as a label.
pub fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What `--help` says of a flag's value.
pub fn help(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().and_then(|value| Some(value.get_help()?.to_string())).unwrap_or_default()
}

/// A count of doublings, in words, for a slider.
pub fn doublings(count: f64, _: std::ops::RangeInclusive<usize>) -> String {
    format!("{count} doubling{}", if count == 1.0 { "" } else { "s" })
}
