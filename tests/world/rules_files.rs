//! Rules as people type them, and the mistakes that they make.

use quell::world::{MAX_REGIONS, MAX_RULES, Rule, Rules};

use crate::{FAR_M, assert_says, count, file, refusal, rules, world};

const CLEAN: &str = r#"regions = ["nörd", "süd"]

[[rule]]
site = "forêt"
distance_m = [500, 1500]
group = ["at-least-one"]
message = """
Two
lines"""

[[rule]]
site = "étang"
distance_m = [2000, 2000]
chance = 1
requires = ["forêt"]
"#;

#[test]
fn a_file_reads_the_same_however_it_is_typed() {
    let clean = Rules::parse(CLEAN).unwrap();
    assert_eq!((clean.rules()[0].distance_m, clean.rules()[1].site.as_str()), ([500.0, 1500.0], "étang"));
    let typed = [
        CLEAN.replace('\n', "\r\n"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replacen('ê', "e\u{302}", 1),
        format!("# Règles\n\n\n{CLEAN}\n\n"),
        CLEAN.replace("[500, 1500]", "[500.0, 1_500]").replace("chance = 1", "chance = 1.0"),
        CLEAN.replace("[500, 1500]", "[+5e2, \"1500\"]"),
        CLEAN.replace("[2000, 2000]", "2000").replace("[\"forêt\"]", "\" forêt\""),
        CLEAN.replace("[[rule]]", "[[Rule]]").replace("site", "SITE").replace("at-least-one", "At least one"),
    ];
    for text in typed {
        assert_eq!(Rules::parse(&text).unwrap(), clean, "{text}");
    }
    let shouted = Rules::parse(&CLEAN.replace("[\"forêt\"]", "[\"FORE\u{302}T\"]")).unwrap();
    assert_eq!(world(1, &shouted, FAR_M).regions(), world(1, &clean, FAR_M).regions());
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let mistakes: [(&str, &str, &[&str]); 14] = [
        ("[\"forêt\"]", "[\"foret\"]", &["line 15", "\"foret\"", "did you mean forêt"]),
        ("[500, 1500]", "[1500, 500]", &["line 5", "reversed"]),
        ("[500, 1500]", "[-5, 1500]", &["line 5", "-5"]),
        ("[500, 1500]", "[500, nan]", &["line 5", "NaN"]),
        ("[500, 1500]", "[500,5, 1500]", &["line 5", "comma"]),
        ("[500, 1500]", "[2500, 2600]", &["line 15", "decided later"]),
        (
            "group = [\"at-least-one\"]",
            "excludes = [\"étang\"]",
            &["line 6", "cycle", "\"forêt\" -> \"étang\" -> \"forêt\""],
        ),
        ("[\"forêt\"]", "[\"étang\"]", &["line 15", "cycle"]),
        ("chance = 1", "chance = 50", &["line 14", "from 0 to 1"]),
        ("chance = 1", "chance = 0,5", &["line 14"]),
        ("chance = 1", "chanse = 1", &["line 14", "did you mean chance"]),
        ("chance = 1", "preset = \"kansaz\"", &["line 14", "did you mean kansas"]),
        ("site = \"étang\"", "site = \"Forêt\"", &["line 12", "on line 4"]),
        ("\"süd\"", "\"NÖRD\"", &["line 1", "twice"]),
    ];
    for (right, wrong, parts) in mistakes {
        assert_says(&refusal(Rules::parse(&CLEAN.replace(right, wrong))), parts);
    }
    assert_says(&refusal(Rules::parse("")), &["regions"]);
    assert_says(&refusal(Rules::parse(&file(&["distance_m = 5"]))), &["line 3", "no site"]);
    assert_says(
        &refusal(Rules::parse(&file(&["site = 'a', distance_m = 5, group = 'one'"]))),
        &["line 3", "exactly-one"],
    );
}

#[test]
fn rules_that_start_together_are_decided_in_file_order() {
    let (first, second) =
        ("site = 'a', distance_m = [5, 90]", "site = 'b', distance_m = [5, 6], requires = 'a'");
    assert_eq!(count(&world(0, &rules(&[first, second]), 5.0), "b"), 4);
    assert_says(&refusal(Rules::parse(&file(&[second, first]))), &["line 3", "decided later"]);
}

#[test]
fn a_promise_that_cannot_be_kept_names_the_rules_that_collide() {
    let refused = |rules: &[&str]| refusal(Rules::parse(&file(rules)));
    let everywhere = refused(&[
        "site = 'herbs', distance_m = 1",
        "site = 'desert', distance_m = 2, excludes = 'herbs', group = 'exactly-one'",
    ]);
    assert_says(&everywhere, &["\"desert\" (line 4)", "\"herbs\" (line 3)"]);
    let torn = refused(&[
        "site = 'river', distance_m = 1, chance = 0.5",
        "site = 'bridge', distance_m = 2, requires = 'river'",
        "site = 'troll', distance_m = 3, requires = 'bridge', excludes = 'river', group = 'at-least-one'",
    ]);
    assert_says(&torn, &["\"troll\" (line 5)", "\"bridge\" (line 4)", "\"river\" (line 3)"]);

    // Five capitals that each shun the others do not fit in four regions. Four do.
    let capital = |n: usize| {
        let rivals: Vec<_> = (0..n).map(|rival| format!("capital {rival}")).collect();
        format!("site = 'capital {n}', distance_m = {n}, group = 'exactly-one', excludes = {rivals:?}")
    };
    let capitals: Vec<_> = (0..5).map(capital).collect();
    let capitals: Vec<_> = capitals.iter().map(String::as_str).collect();
    assert_says(
        &refused(&capitals),
        &["no region is left", "capital 0", "capital 2", "\"capital 4\" (line 7)"],
    );
    assert!(world(3, &rules(&capitals[..4]), FAR_M).regions().iter().all(|region| region.sites().len() == 1));
}

#[test]
fn the_stated_limits_are_taken_and_one_more_is_refused() {
    let names = |count: usize| (0..count).map(|n| n.to_string()).collect::<Vec<_>>();
    let chain = |count: usize| {
        let link = |n: usize| Rule {
            requires: n.checked_sub(1).map(|last| last.to_string()).into_iter().collect(),
            group: vec![quell::world::Limit::ExactlyOne],
            ..Rule::new(n.to_string(), [n as f64; 2])
        };
        (0..count).map(link).collect::<Vec<_>>()
    };
    let largest = world(0, &Rules::new(names(MAX_REGIONS), chain(MAX_RULES)).unwrap(), FAR_M);
    assert_eq!(largest.regions().iter().map(|region| region.sites().len()).max(), Some(MAX_RULES));
    assert_says(&refusal(Rules::new(names(MAX_REGIONS + 1), chain(1))), &["129 regions"]);
    assert_says(&refusal(Rules::new(names(1), chain(MAX_RULES + 1))), &["10001 rules"]);
}
