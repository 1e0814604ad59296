//! What holds for every rule set and seed.

use quell::random::{self, Stream};
use quell::world::{Limit, Rule, Rules, World};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::{FAR_M, count, find, keeps_limits, refusal, world};

/// A rule whose conditions are on earlier ones. Many are promises, so that they often collide.
fn random_rule(stream: &mut Stream, site: String, earlier: &[Rule]) -> Rule {
    use Limit::{AtLeastOne, ExactlyOne, NotAll};
    let from_m =
        earlier.last().map_or(0.0, |rule| rule.distance_m[0]) + [0.5, 100.0, 700.0].choose(stream).unwrap();
    let mut rule = Rule::new(site, [from_m, from_m + [0.0, 50.0, 3000.0].choose(stream).unwrap()]);
    rule.chance = *[0.0, 0.1, 0.5, 0.5, 0.9, 1.0, 1.0].choose(stream).unwrap();
    let groups: [&[Limit]; 7] =
        [&[], &[], &[], &[AtLeastOne], &[ExactlyOne], &[NotAll], &[AtLeastOne, NotAll]];
    rule.group = groups.choose(stream).unwrap().to_vec();
    rule.unlocks = vec![format!("tool {}", stream.random_range(0..4u32))];
    let conditions = stream.random_range(0..3u32) as usize;
    for other in earlier.sample(stream, conditions) {
        if stream.random() { &mut rule.requires } else { &mut rule.excludes }.push(other.site.clone());
    }
    rule
}

fn random_rules(stream: &mut Stream, most_regions: u32, most_rules: u32) -> (Vec<String>, Vec<Rule>) {
    let regions = (0..stream.random_range(1..=most_regions)).map(|n| format!("way {n}")).collect();
    let mut rules = Vec::new();
    for n in 0..stream.random_range(1..=most_rules) {
        rules.push(random_rule(stream, format!("site {n}"), &rules));
    }
    (regions, rules)
}

/// Runs a check on each of some random rule sets that is accepted. They are in a shuffled file order.
fn for_accepted(cases: u64, mut check: impl FnMut(&Rules, &mut Stream)) {
    let mut accepted = 0;
    for case in 0..cases {
        let stream = &mut random::stream(case, "rule set");
        let (regions, mut rules) = random_rules(stream, 6, 14);
        rules.shuffle(stream);
        if let Ok(rules) = Rules::new(regions, rules) {
            check(&rules, stream);
            accepted += 1;
        }
    }
    assert!(accepted > cases / 3, "only {accepted} of {cases} rule sets were accepted");
}

/// Whether a site must be wherever its conditions hold.
fn is_certain(rule: &Rule) -> bool {
    rule.chance == 1.0 && rule.group.iter().all(|&limit| limit == Limit::AtLeastOne)
}

fn is_banned(rule: &Rule) -> bool {
    rule.chance == 0.0 && rule.group.iter().all(|&limit| limit == Limit::NotAll)
}

fn conditions_hold(rule: &Rule, has: impl Fn(&str) -> bool) -> bool {
    rule.requires.iter().all(|name| has(name)) && !rule.excludes.iter().any(|name| has(name))
}

#[test]
fn every_accepted_rule_set_keeps_every_limit_on_every_seed() {
    for_accepted(1500, |rules, stream| {
        for _ in 0..8 {
            let world = world(stream.random(), rules, FAR_M);
            for rule in rules.rules() {
                let context = || format!("{} on seed {} in {:#?}", rule.site, world.seed(), rules.rules());
                assert!(
                    keeps_limits(rule, count(&world, &rule.site), rules.regions().len()),
                    "{}",
                    context()
                );
                for region in world.regions() {
                    let eligible = conditions_hold(rule, |name| find(region, name).is_some());
                    let sound = match find(region, &rule.site).map(|site| site.distance_m) {
                        Some(metres) => {
                            eligible
                                && !is_banned(rule)
                                && (rule.distance_m[0]..=rule.distance_m[1]).contains(&metres)
                        }
                        None => !(eligible && is_certain(rule)),
                    };
                    assert!(sound, "{}: {}", region.name, context());
                }
            }
        }
    });
}

#[test]
fn steps_equal_one_go_and_saving_changes_nothing() {
    for_accepted(600, |rules, stream| {
        let mut stepped = World::new(stream.random(), rules.clone());
        for _ in 0..6 {
            stepped.extend(f64::from(stream.random_range(0..80u32) * 50)).unwrap();
            let saved = serde_json::to_string(&stepped.record()).unwrap();
            let restored = World::restore(stepped.seed(), serde_json::from_str(&saved).unwrap()).unwrap();
            assert_eq!(restored, stepped);
            stepped = restored;
            stepped.revise(rules.clone()).unwrap();
            assert_eq!(stepped, world(stepped.seed(), rules, stepped.generated_to_m()));
        }
    });
}

/// The rules with one of them dropped, redrawn or added.
fn edited(rules: &Rules, stream: &mut Stream) -> quell::Result<Rules> {
    let mut list = rules.rules().to_vec();
    let at = stream.random_range(0..=list.len() as u32) as usize;
    let name = if at < list.len() && stream.random() {
        list.remove(at).site
    } else {
        format!("new {}", stream.random::<u32>())
    };
    if stream.random_bool(0.8) {
        list.insert(at, random_rule(stream, name, &list[..at]));
    }
    Rules::new(rules.regions().to_vec(), list)
}

#[test]
fn revised_rules_act_only_beyond_the_frontier_and_keep_their_limits() {
    let (mut revised, mut refused) = (0, 0);
    for_accepted(700, |rules, stream| {
        let mut world = World::new(stream.random(), rules.clone());
        for _ in 0..4 {
            world.travel("way 0", world.generated_to_m() + stream.random_range(0.0..900.0)).unwrap();
            let Ok(rules) = edited(world.rules(), stream) else { continue };
            let before = world.clone();
            if world.revise(rules).is_err() {
                assert_eq!(world, before);
                refused += 1;
                continue;
            }
            revised += 1;
            for (old, new) in before.regions().iter().zip(world.regions()) {
                assert_eq!((old.sites(), old.travelled_m), (new.sites(), new.travelled_m));
                for site in old.beyond() {
                    let now = find(new, site.name()).unwrap();
                    assert_eq!((now.distance_m, now.seed), (site.distance_m, site.seed));
                }
            }
            assert_eq!(World::restore(world.seed(), world.record()).unwrap(), world);
            let mut whole = world.clone();
            whole.extend(FAR_M).unwrap();
            assert_eq!(World::restore(world.seed(), whole.record()).unwrap(), whole);
            for rule in whole.rules().rules() {
                assert!(keeps_limits(rule, count(&whole, &rule.site), whole.regions().len()), "{whole:#?}");
                for (old, new) in before.regions().iter().zip(whole.regions()) {
                    let is_new = find(old, &rule.site).is_none() && find(new, &rule.site).is_some();
                    assert!(!is_new || conditions_hold(rule, |name| find(new, name).is_some()), "{whole:#?}");
                }
            }
        }
    });
    assert!(revised > 400 && refused > 40, "{revised} revised, {refused} refused");
}

/// Whether any world at all meets some rules, by trying every set of sites in every region.
fn any_world_meets(regions: usize, rules: &[Rule]) -> bool {
    let has = |set: u32, name: &str| set >> rules.iter().position(|rule| rule.site == name).unwrap() & 1 == 1;
    let is_sound = |&set: &u32| {
        rules.iter().all(|rule| match (has(set, &rule.site), conditions_hold(rule, |name| has(set, name))) {
            (true, eligible) => eligible && !is_banned(rule),
            (false, eligible) => !(eligible && is_certain(rule)),
        })
    };
    let sets: Vec<u32> = (0..1 << rules.len()).filter(is_sound).collect();
    (0..sets.len().pow(regions as u32)).any(|choice| {
        let in_region = |region: usize| sets[choice / sets.len().pow(region as u32) % sets.len()];
        rules.iter().enumerate().all(|(bit, rule)| {
            let count = (0..regions).filter(|&region| in_region(region) >> bit & 1 == 1).count();
            // With no chance of its own, a promised site is only ever put in one region.
            keeps_limits(rule, count, regions) && (rule.chance > 0.0 || count <= 1)
        })
    })
}

#[test]
fn rules_are_seldom_refused_if_some_world_could_meet_them() {
    let (mut refused, mut needlessly) = (0, 0);
    for case in 0..3000 {
        let (regions, rules) = random_rules(&mut random::stream(case, "small rule set"), 3, 7);
        let outcome = Rules::new(regions.clone(), rules.clone());
        if outcome.is_err() {
            assert!(refusal(outcome).starts_with("the promise of \"site "));
            refused += 1;
            needlessly += u32::from(any_world_meets(regions.len(), &rules));
        }
    }
    println!("{refused} refused, {needlessly} needlessly");
    assert!(refused > 500 && needlessly * 100 < refused, "{refused} refused, {needlessly} needlessly");
}
