//! The viewer, driven by its labels and checked by what it draws. With no adapter these tests are
//! listed as ignored, unless `QUELL_REQUIRE_GPU` is set: then they fail. So are the window's without
//! Xvfb and xdotool.

mod board;
mod drawing;
mod faults;
mod files;
mod panel;
mod quitting;
mod session;
mod text;
mod views;
mod window;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($test:path),+ $(,)?) => {
        [$(Trial::test(stringify!($test), || Ok($test()))),+]
    };
}

fn main() -> std::process::ExitCode {
    let optional = std::env::var_os("QUELL_REQUIRE_GPU").is_none();
    let no_adapter = optional && quell::erosion::gpu::adapters().is_empty();
    let no_display = no_adapter || !cfg!(target_os = "linux") || (optional && !window::has_tools());
    let drawing = trials![
        drawing::features_are_drawn_dragged_undone_and_saved,
        drawing::a_variation_is_picked_and_plain_sliders_scale_the_land,
        panel::sliders_reset_undo_and_redo,
        panel::an_era_is_dragged_on_the_time_bar,
        panel::an_edit_redoes_only_what_depends_on_it,
        panel::the_pickers_choose_a_seed_and_a_preset,
        panel::the_transport_reaches_any_pass_and_the_same_end,
        panel::the_gpu_draws_the_same_picture_and_agrees,
        panel::a_saved_kernel_reruns_and_a_broken_one_is_reported,
        panel::a_refused_knob_shows_its_error_until_it_is_undone,
        panel::a_click_chooses_a_window,
        panel::a_site_opens_and_the_campaign_steps,
        board::a_fear_keeps_a_pinned_node_and_can_be_undone,
        board::the_reveal_hides_trails,
        board::the_walker_keeps_toblers_pace,
        board::the_walker_crosses_bridges_and_stops_at_walls,
        files::painting_is_asked_about_saved_and_reopened,
        files::a_heightmap_is_asked_about_imported_and_exported,
        files::a_saved_board_opens_as_it_was,
        files::saving_sets_aside_another_painting_but_not_its_own_draft,
        files::hardness_is_painted_and_a_map_is_imported_beside_it,
        quitting::the_shortcut_asks_about_painting_even_from_a_dialog,
        quitting::the_first_stroke_is_asked_about_before_it_is_painted_in,
        text::names_in_any_script_are_drawn_in_reading_order,
        faults::a_lost_device_loses_no_work,
        faults::an_adapter_too_weak_for_the_kernels_leaves_erosion_to_the_cpu,
        views::the_land_has_the_colours_of_its_export,
        views::detail_is_made_round_the_camera_and_can_be_walked_on,
        views::false_colour_is_of_absolute_height,
        views::each_region_view_draws_its_data,
        views::each_board_view_draws_its_data,
        views::a_stage_has_water_and_a_corridor,
        views::the_ground_is_the_right_way_round_and_casts_shadows,
        views::a_screenshot_needs_no_window,
    ];
    let trials = drawing.map(|trial| trial.with_ignored_flag(no_adapter)).into_iter();
    let windows = trials![
        window::the_real_window_orbits_follows_a_slider_and_rests,
        window::resizing_does_not_disturb_erosion_on_the_gpu,
        window::an_exit_that_cannot_be_refused_rescues_the_painting,
    ];
    let trials = trials.chain(windows.map(|trial| trial.with_ignored_flag(no_display)));
    let trials = trials.chain(trials![window::with_no_adapter_it_says_what_to_install]);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
