//! Knobs of the ground cover.

super::value::choice! {
    /// The colours of the ground cover, and its kind of tree.
    Palette {
        /// Tall grass, oaks and limestone.
        Prairie = "prairie",
        /// Scrub, and banded red rock.
        Desert = "desert",
        /// Heather, pines and grey rock.
        Moor = "moor",
        /// Meadow, firs and granite.
        Alpine = "alpine",
        /// Rain forest, dark rock and white sand.
        Tropical = "tropical",
    }
}

super::knob::section! {
    /// What covers the ground, in the viewer and in exports. It changes no height.
    cover: Cover {
        /// The colours, and the kind of tree.
        palette: Palette = Palette::Prairie;
        /// The height above which snow lies. It lies lower on shaded slopes and in hollows.
        snowline_m: f64 = 2900.0, -16000..=16000, "m";
        /// The height above which no tree grows. Grass gives way to scree above it.
        treeline_m: f64 = 2000.0, -16000..=16000, "m";
        /// About how much of the ground below the treeline is forest. Damp and shaded ground is wooded first.
        forest: f64 = 0.25, 0..=1, "";
        /// How wet the climate is. Near 0 the soil is bare, and near 1 level ground turns to wetland.
        moisture: f64 = 0.6, 0..=1, "";
        /// The slope at which bare rock shows.
        rock_slope: f64 = 0.9, 0.05..=10, "m/m";
        /// The drainage area at which a channel holds water. Smaller ones are dry washes.
        stream_ha: f64 = 0.0, 0..=100_000_000, "ha";
    }
}
