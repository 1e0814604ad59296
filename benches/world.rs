//! Loading rules, and generating, saving and drawing worlds of 64 regions.

use divan::Bencher;
use quell::world::{MAX_DISTANCE_M, Rules, World, survey};
use quell::{io, random};
use rand::RngExt;

const RULE_COUNTS: [u32; 2] = [1000, 10_000];

fn main() {
    divan::main();
}

/// A rules file in which three rules in five have a group limit, and half have conditions.
fn rules_text(count: u32) -> String {
    let mut stream = random::stream(0, "rules");
    let regions: Vec<_> = (0..64).map(|n| format!("way {n}")).collect();
    let mut text = format!("regions = {regions:?}\n");
    for n in 0..count {
        let (from_m, chance) = (n * 100, f64::from(stream.random_range(30..100u32)) / 100.0);
        let group = ["[]", "[]", "['at-least-one']", "['not-all']", "['exactly-one']"][n as usize % 5];
        text += &format!("\n[[rule]]\nsite = 'site {n}'\ndistance_m = [{from_m}, {}]\n", from_m + 5000);
        text += &format!("chance = {chance}\ngroup = {group}\n");
        if n >= 5 && stream.random() {
            // Some sites are only ever required and others only excluded, so no rule contradicts itself.
            let mut earlier = |place: u32| stream.random_range(0..n / 5) * 5 + place;
            text +=
                &format!("requires = ['site {}']\nexcludes = ['site {}']\n", earlier(n % 2 * 2), earlier(1));
        }
    }
    text
}

fn rules(count: u32) -> Rules {
    Rules::parse(&rules_text(count)).expect("the rules are sound")
}

fn whole_world(rules: Rules) -> World {
    let mut world = World::new(41, rules);
    world.extend(MAX_DISTANCE_M).expect("the distance is in range");
    world
}

#[divan::bench(args = RULE_COUNTS, sample_count = 20)]
fn load_rules(bencher: Bencher, count: u32) {
    let text = rules_text(count);
    bencher.bench(|| Rules::parse(&text));
}

#[divan::bench(args = RULE_COUNTS, sample_count = 20)]
fn generate(bencher: Bencher, count: u32) {
    let rules = rules(count);
    bencher.with_inputs(|| rules.clone()).bench_values(whole_world);
}

/// Every rule in every region: 64 sites a rule.
#[divan::bench(args = RULE_COUNTS, sample_count = 10)]
fn generate_full(bencher: Bencher, count: u32) {
    let everywhere = (0..count).map(|n| quell::world::Rule::new(format!("site {n}"), [0.0, 1e5])).collect();
    let rules = Rules::new(rules(0).regions().to_vec(), everywhere).expect("the rules are sound");
    bencher.with_inputs(|| rules.clone()).bench_values(whole_world);
}

/// As a game does it: a thousand short steps along one region.
#[divan::bench(args = RULE_COUNTS, sample_count = 3)]
fn travel_in_steps(bencher: Bencher, count: u32) {
    let rules = rules(count);
    bencher.with_inputs(|| World::new(41, rules.clone())).bench_refs(|world| {
        (1..=1000)
            .map(|step| world.travel("way 0", f64::from(step * count / 10)).map_or(0, |found| found.len()))
            .sum::<usize>()
    });
}

#[divan::bench(args = RULE_COUNTS, sample_count = 5)]
fn save(bencher: Bencher, count: u32) {
    let world = whole_world(rules(count));
    bencher.bench(|| io::world::to_json(&world));
}

#[divan::bench(args = RULE_COUNTS, sample_count = 5)]
fn resume(bencher: Bencher, count: u32) {
    let text = String::from_utf8(io::world::to_json(&whole_world(rules(count)))).expect("JSON is text");
    bencher.bench(|| io::world::parse(&text));
}

#[divan::bench(args = RULE_COUNTS, sample_count = 5)]
fn draw(bencher: Bencher, count: u32) {
    let world = whole_world(rules(count));
    bencher.bench(|| io::world::picture(&world).png());
}

#[divan::bench(sample_count = 5)]
fn survey_10_000_seeds(bencher: Bencher) {
    let rules = Rules::default();
    bencher.bench(|| survey(&rules, 0..10_000));
}
