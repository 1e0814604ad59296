//! The board's part of the panel: the player, regeneration, the reveal and the figures.

use egui::{Slider, Ui};
use quell::io::board::SavedBoard;
use quell::layout::{Kind, Pass, Regeneration, Travel};

use super::{BoardMode, Laid, marks};
use crate::View;
use crate::app::Desk;
use crate::render::lifted;
use crate::shared::Shared;
use crate::ui::theme;

impl BoardMode {
    pub fn panel(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(laid) = self.laid().cloned() else { return };
        theme::section(ui, "Player", true, |ui| {
            self.player_controls(ui, desk, &laid);
            match desk.view {
                View::Minutes => theme::row(ui, "Travel", |ui, _| {
                    ui.selectable_value(&mut self.travel, Travel::Trail, "By trail");
                    ui.selectable_value(&mut self.travel, Travel::Country, "Across country");
                }),
                View::Walk => {
                    _ = theme::slider(
                        ui,
                        "Fast-forward",
                        Slider::new(&mut self.fast_forward, 2.0..=100.0)
                            .logarithmic(true)
                            .max_decimals(0)
                            .suffix("×"),
                    )
                }
                _ => {}
            }
            let walking = "W, A, S and D walk, and Shift fast-forwards. Drag to look. Hold Space to point to the nearest node.";
            theme::hint(
                ui,
                if desk.view == View::Walk {
                    walking
                } else {
                    "Click a tile to stand on it, or a billboard to go there."
                },
            );
        });
        if desk.view != View::Walk {
            theme::section(ui, "Reveal", true, |ui| self.reveal(ui, desk, &laid));
        }
        theme::section(ui, "Figures", true, |ui| figures(ui, &laid));
    }

    fn player_controls(&mut self, ui: &mut Ui, desk: &mut Desk, laid: &Shared<Laid>) {
        let player = self.player(laid);
        let node = laid.layout.nodes.iter().rfind(|node| node.tile == player);
        theme::row(ui, "Stands at", |ui, label| {
            let choices = laid.layout.nodes.iter().map(|node| (node.tile, marks::name(node), ""));
            if let Some(tile) =
                theme::picker(ui, &label, &node.map_or(format!("Tile {player}"), marks::name), choices)
            {
                self.walker.stand_on(laid, tile);
                self.viewport.focus(lifted(self.walker.at, laid.ground.tile_height_m(tile) as f32), f32::MAX);
            }
            let movable = node.filter(|node| matches!(node.kind, Kind::Poi | Kind::Bench));
            let pinned = &mut desk.document.state.pinned;
            let mut pin = movable.is_some_and(|node| pinned.contains(&node.id));
            let pinning = ui.add_enabled(movable.is_some(), egui::Checkbox::new(&mut pin, "Pin"));
            if let Some(node) = movable
                .filter(|_| pinning.on_hover_text("Keeps this node in place through regenerations").changed())
            {
                pinned.retain(|&id| id != node.id);
                pinned.extend(pin.then_some(node.id));
            }
        });
        let ready = self.current(desk).is_some();
        theme::row(ui, "Regenerate", |ui, _| {
            for (kind, name, help) in [
                (
                    Regeneration::Partial,
                    "Partial",
                    "Keeps everything near the player, and lays the rest anew",
                ),
                (Regeneration::Fear, "Fear", "Keeps only the player, the crossings and the pins"),
            ] {
                if ui.add_enabled(ready, egui::Button::new(name)).on_hover_text(help).clicked() {
                    let (laid, pinned) = (laid.clone(), desk.document.state.pinned.clone());
                    desk.tasks.start("Regenerating", move || {
                        let board = laid.regenerate(player, kind, &pinned)?;
                        Ok(move |desk: &mut Desk| {
                            // An edit that came in the meantime wins.
                            if desk.document.state.project == laid.want.project {
                                desk.document.state.board =
                                    Some(SavedBoard { board, ..laid.saved.clone() }.into());
                            }
                        })
                    });
                }
            }
        });
    }

    fn reveal(&mut self, ui: &mut Ui, desk: &mut Desk, laid: &Laid) {
        theme::slider(ui, "Layout pass", Slider::new(&mut self.passes, 0..=Pass::ALL.len()));
        let stage = match Pass::ALL[..self.passes].last() {
            None => "The nodes alone".into(),
            Some(&pass) => {
                let sides = laid.layout.trails.iter().filter(|trail| trail.pass == pass).count();
                format!("Up to the {} pass, which laid {sides} sides", pass.name())
            }
        };
        theme::hint(ui, &stage);
        ui.horizontal(|ui| {
            let help = "Hides the nodes that the player has not yet had in sight";
            ui.checkbox(&mut self.only_found, "Only found nodes").on_hover_text(help);
            if desk.view == View::Board {
                ui.checkbox(&mut self.trees, "Trees");
            }
        });
        if desk.view == View::Board {
            desk.detail_slider(ui);
        }
    }
}

fn figures(ui: &mut Ui, laid: &Laid) {
    let (stats, layout) = (&laid.stats, &laid.layout);
    let crossings = layout.nodes_of(Kind::Crossing).count();
    let gave_way: Vec<_> = layout.gave_way.iter().map(|rule| rule.name()).collect();
    let figures = [
        ("Trails", format!("{:.1} km, {:.0} min to walk", stats.trail_km, stats.walk_all_min)),
        ("Nodes", format!("{}, and {crossings} crossings", layout.nodes.len() - crossings)),
        ("Nearest node", format!("{:.1} min", stats.nearest_node_min)),
        ("Farthest node", format!("{:.0} min from spawn", stats.farthest_node_min)),
        ("Teases", layout.teases.len().to_string()),
        ("Relief", format!("{:.0} m", stats.relief_m)),
        ("Regenerations", laid.count.to_string()),
        ("Gave way", if gave_way.is_empty() { "nothing".into() } else { gave_way.join(", ") }),
    ];
    theme::figures(ui, "board figures", &figures);
}
