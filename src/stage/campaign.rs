//! Which archetype each stage of a campaign has.
//!
//! A journey is two decks of the six archetypes, and a block is half a deck. The second deck is
//! dealt round the ford and depends on no other. The first is dealt to differ from the cards on
//! each side of it. So no archetype follows itself, and no stage needs the ones before it.

use std::str::FromStr;

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse, suggestion};
use crate::random::{self, MAX_SEED};

/// Stages in a journey.
pub const JOURNEY: u32 = 12;

/// Stages in a block. They are all of different archetypes.
pub const BLOCK: u32 = 3;

/// The stage of each journey, from 0, that is a coast with a ford.
pub const FORD_STAGE: u32 = 8;

const DECK: usize = Archetype::ALL.len();

/// The shape of a stage's route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Archetype {
    /// One ridge with a gap.
    Pass,
    /// One ridge whose gap lies far to one side.
    Turn,
    /// A winding spine, with ground that falls away on both sides.
    Ridgeline,
    /// Two ridges whose gaps do not line up.
    DoublePass,
    /// Lanes and blind alleys through woods or rocks.
    Maze,
    /// A hollow in a ring of hills.
    Basin,
}

impl Archetype {
    /// Every archetype, in the order in which the first journey brings them in.
    pub const ALL: [Self; 6] =
        [Self::Pass, Self::Turn, Self::Ridgeline, Self::DoublePass, Self::Maze, Self::Basin];

    /// Its name in `stage.json`.
    pub fn name(self) -> &'static str {
        ["pass", "turn", "ridgeline", "double-pass", "maze", "basin"][self as usize]
    }
}

impl FromStr for Archetype {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.into_iter().find(|archetype| archetype.name().eq_ignore_ascii_case(name.trim())) {
            Some(archetype) => Ok(archetype),
            None => refuse!("there is no archetype {name:?}{}", suggestion(name, Self::ALL.map(Self::name))),
        }
    }
}

/// Which stage to build. Start from [`Plan::campaign`], and change what should differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// The campaign's seed.
    pub seed: u64,
    /// The stage's place in the campaign, from 0.
    pub index: u32,
    /// The shape of the route.
    pub archetype: Archetype,
    /// Whether a river with one ford takes the place of the ridge. Only a pass can be a coast.
    pub coast: bool,
    /// The bearing from the start pen to the goal, clockwise from north.
    pub direction_deg: f64,
}

impl Plan {
    /// Stage `index` of a seed's campaign.
    pub fn campaign(seed: u64, index: u32) -> Self {
        let (journey, place) = (index / JOURNEY, (index % JOURNEY) as usize);
        let deck = if place < DECK { first_deck(seed, journey) } else { second_deck(seed, journey) };
        let (archetype, coast) = (deck[place % DECK], index % JOURNEY == FORD_STAGE);
        let plan = Self { seed, index, archetype, coast, direction_deg: 0.0 };
        Self { direction_deg: plan.stream("direction").random_range(0..360u32).into(), ..plan }
    }

    /// The same stage with another archetype. It stays a coast only if that is a pass.
    pub fn with_archetype(self, archetype: Archetype) -> Self {
        Self { archetype, coast: self.coast && archetype == Archetype::Pass, ..self }
    }

    /// Its archetype's name, or `ford` on a coast.
    pub fn title(&self) -> &'static str {
        if self.coast { "ford" } else { self.archetype.name() }
    }

    /// This stage's random numbers for one purpose.
    pub(super) fn stream(&self, purpose: &str) -> random::Stream {
        random::stream(self.own_seed(), purpose)
    }

    pub(super) fn own_seed(&self) -> u64 {
        random::derive_seed(self.seed, "stage", self.index.into())
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.seed > MAX_SEED {
            refuse!("the seed is {}, but must be at most {MAX_SEED}", self.seed);
        }
        if !(-360.0..=360.0).contains(&self.direction_deg) {
            refuse!("the direction is {:?}, but must be from -360 to 360 degrees", self.direction_deg);
        }
        if self.coast && self.archetype != Archetype::Pass {
            refuse!("a coast stage is a pass, and cannot be a {}", self.archetype.name());
        }
        Ok(())
    }
}

fn shuffled(seed: u64, journey: u32, deck: &str) -> [Archetype; DECK] {
    let mut cards = Archetype::ALL;
    cards.shuffle(&mut random::stream(random::derive_seed(seed, "journey", journey.into()), deck));
    cards
}

fn first_deck(seed: u64, journey: u32) -> [Archetype; DECK] {
    if journey == 0 {
        return Archetype::ALL;
    }
    let (before, after) = (second_deck(seed, journey - 1)[DECK - 1], second_deck(seed, journey)[0]);
    let mut cards = shuffled(seed, journey, "first deck");
    if cards[0] == before {
        cards.swap(0, 1);
    }
    if cards[DECK - 1] == after {
        cards.swap(DECK - 1, DECK - 2);
    }
    cards
}

fn second_deck(seed: u64, journey: u32) -> [Archetype; DECK] {
    use Archetype::{Basin, DoublePass, Maze, Pass, Ridgeline, Turn};
    if journey == 0 {
        return [Turn, Ridgeline, Pass, Maze, DoublePass, Basin];
    }
    let mut cards = shuffled(seed, journey, "second deck");
    let pass = cards.iter().position(|&card| card == Pass).expect("a deck has every archetype");
    cards.swap(pass, FORD_STAGE as usize - DECK);
    cards
}
