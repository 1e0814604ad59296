//! The candidate windows, with their scores. A click makes one the board.

use egui::{Align2, Color32, Stroke};
use glam::{DVec2, Vec2};
use quell::ground::Candidate;

use super::Numbers;
use crate::app::Desk;
use crate::board::Laid;
use crate::render::{Scale, lifted};
use crate::ui::legend::Legend;
use crate::ui::picture::Picture;
use crate::ui::theme;

fn scale(laid: &Laid) -> Scale {
    let ends = [laid.candidates.last(), laid.candidates.first()];
    Scale::new(
        colorous::PLASMA,
        [0.3, 1.0],
        ends.map(|candidate| candidate.map_or(0.0, |it| it.score as f32)),
    )
}

pub fn legend(laid: &Laid) -> Legend {
    Legend::new("Window score").bar(&scale(laid), |score| score).key(Color32::WHITE, "The board's window")
}

/// Draws every candidate, and returns the figures of the one under the cursor.
pub fn show(
    picture: &Picture,
    desk: &mut Desk,
    laid: &Laid,
    numbers: &Numbers,
) -> Option<Vec<(&'static str, String)>> {
    let scale = scale(laid);
    let place = |at: Vec2| lifted(at, numbers.height_m(at));
    let centre =
        |candidate: &Candidate| picture.project(place(DVec2::from(candidate.window.centre_m).as_vec2()));
    let outline = |candidate: &Candidate, width: f32, opacity: f32| {
        let corners = candidate.window.outline_m(laid.settings()).map(|corner| corner.as_vec2());
        let round = (0..=48).map(|step| {
            place(corners[step / 12 % 4].lerp(corners[(step / 12 + 1) % 4], (step % 12) as f32 / 12.0))
        });
        picture
            .trace(round, Stroke::new(width, scale.colour(candidate.score as f32).gamma_multiply(opacity)));
    };
    let worst_first = || {
        laid.candidates.iter().enumerate().rev().filter_map(|(rank, it)| Some((rank + 1, it, centre(it)?)))
    };
    for (rank, candidate, at) in worst_first() {
        outline(candidate, 1.0, if rank <= 5 { 0.9 } else { 0.16 });
        picture.painter.circle(at, 5.0, scale.colour(candidate.score as f32), Stroke::new(1.0, theme::WELL));
    }
    // Where scores would cover each other, the best is written.
    let mut written: Vec<egui::Rect> = Vec::new();
    for (_, candidate, at) in worst_first().rev() {
        let at = at - egui::vec2(0.0, 7.0);
        if !written
            .iter()
            .any(|plate| plate.expand2(egui::vec2(18.0, 11.0)).contains(at - egui::vec2(0.0, 9.0)))
        {
            written.push(picture.tag(
                at,
                Align2::CENTER_BOTTOM,
                &format!("{:.2}", candidate.score),
                theme::TEXT,
            ));
        }
    }

    let cursor = picture.response.hover_pos()?;
    let nearest = worst_first().min_by(|a, b| a.2.distance(cursor).total_cmp(&b.2.distance(cursor)));
    let (rank, candidate, at) = nearest.filter(|(_, _, at)| at.distance(cursor) < 40.0)?;
    outline(candidate, 3.0, 1.0);
    picture.tag(
        at - egui::vec2(0.0, 7.0),
        Align2::CENTER_BOTTOM,
        &format!("{:.2}: click to use", candidate.score),
        theme::ACCENT,
    );
    if picture.response.clicked() {
        desk.document.edit_request(|request| request.settings.board.window = rank as u32);
    }
    let features = &candidate.features;
    Some(vec![
        ("Window", format!("{rank} of {}", laid.candidates.len())),
        ("Score", format!("{:.2}", candidate.score)),
        ("Creek tiles", features.creek_tiles.to_string()),
        ("Ford sites", features.ford_sites.to_string()),
        ("Tease spots", features.tease_spots.to_string()),
        ("River tiles", features.river_tiles.to_string()),
        ("Relief", format!("{:.0} m", features.relief_m)),
    ])
}
