//! Rules files. They are read from TOML's spanned tree, so that every error has its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use unicode_normalization::UnicodeNormalization;

use super::{Limit, Rule, Rules, Terrain};
use crate::error::{Error, Result, suggestion};

const FILE_KEYS: [&str; 2] = ["regions", "rule"];
const RULE_KEYS: [&str; 10] = [
    "site",
    "distance_m",
    "chance",
    "requires",
    "excludes",
    "group",
    "message",
    "unlocks",
    "terrain",
    "preset",
];

type Value<'a> = Spanned<DeValue<'a>>;

impl Rules {
    /// Reads and checks a rules file's text. An error names its line.
    pub fn parse(text: &str) -> Result<Self> {
        let document =
            DeTable::parse(text).map_err(|error| Error::Input(error.to_string().trim_end().into()))?;
        let file = File(text);
        let [regions, listed] = file.fields(document.get_ref(), FILE_KEYS)?;
        let Some(regions) = regions else {
            return Err(file
                .fault(0, r#"the file must start with its regions, such as regions = ["north", "south"]"#));
        };
        let tables = listed.map_or(&[][..], items);
        let rules = tables.iter().map(|table| file.rule(table)).collect::<Result<_>>()?;
        let line = |rule: Option<usize>, key: &str| {
            let Some(rule) = rule else { return Some(file.line(regions.span().start)) };
            let mut fields = tables[rule].get_ref().as_table()?.iter();
            let (name, _) = fields.find(|(name, _)| same_word(name.get_ref(), key))?;
            Some(file.line(name.span().start))
        };
        Self::checked(file.names(Some(regions))?, rules, &line)
    }
}

/// A list's items. A lone value is a list of one.
fn items<'a, 'i>(value: &'a Value<'i>) -> &'a [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

/// Whether a key or keyword is another, whatever its letter case and its joining mark.
fn same_word(typed: &str, word: &str) -> bool {
    let plain = |byte: u8| if matches!(byte, b'_' | b' ') { b'-' } else { byte.to_ascii_lowercase() };
    typed.trim().bytes().map(plain).eq(word.bytes().map(plain))
}

struct File<'a>(&'a str);

impl File<'_> {
    fn line(&self, offset: usize) -> usize {
        1 + self.0.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn fault(&self, offset: usize, problem: impl std::fmt::Display) -> Error {
        Error::Input(format!("line {}: {problem}", self.line(offset)))
    }

    fn unexpected(&self, value: &Value, wanted: &str) -> Error {
        let typed = self.0.get(value.span()).and_then(|typed| typed.lines().next()).unwrap_or_default();
        self.fault(value.span().start, format!("expected {wanted}, but found {typed:.60}"))
    }

    /// The values of a table's keys, in the order of `keys`.
    fn fields<'a, 'i, const N: usize>(
        &self,
        table: &'a DeTable<'i>,
        keys: [&str; N],
    ) -> Result<[Option<&'a Value<'i>>; N]> {
        let mut values = [None; N];
        for (name, value) in table {
            let (offset, name) = (name.span().start, name.get_ref());
            let Some(index) = keys.iter().position(|key| same_word(name, key)) else {
                return Err(
                    self.fault(offset, format!("there is no key {name:?} here{}", suggestion(name, keys)))
                );
            };
            if values[index].replace(value).is_some() {
                return Err(self.fault(offset, format!("{} is given twice, in two spellings", keys[index])));
            }
        }
        Ok(values)
    }

    fn rule(&self, table: &Value) -> Result<Rule> {
        let fields = table.get_ref().as_table().ok_or_else(|| self.unexpected(table, "a [[rule]] table"))?;
        let [site, distance, chance, requires, excludes, group, message, unlocks, terrain, preset] =
            self.fields(fields, RULE_KEYS)?;
        let missing = |key| self.fault(table.span().start, format!("this rule has no {key}"));
        let (site, distance) =
            (site.ok_or_else(|| missing("site"))?, distance.ok_or_else(|| missing("distance_m"))?);
        let distance_m = match items(distance) {
            [only] => [self.number(only)?; 2],
            [from, to] => [self.number(from)?, self.number(to)?],
            _ => {
                return Err(self.unexpected(
                    distance,
                    "two distances with no comma inside either, as in [1000, 2500.5]",
                ));
            }
        };
        let limits =
            group.map_or(&[][..], items).iter().map(|limit| self.keyword(limit, Limit::ALL, Limit::name));
        let terrain = terrain.map(|terrain| self.keyword(terrain, Terrain::ALL, Terrain::name));
        Ok(Rule {
            site: self.text(site)?,
            distance_m,
            chance: chance.map_or(Ok(1.0), |chance| self.number(chance))?,
            requires: self.names(requires)?,
            excludes: self.names(excludes)?,
            group: limits.collect::<Result<_>>()?,
            message: message.map(|message| self.text(message)).transpose()?,
            unlocks: self.names(unlocks)?,
            terrain: terrain.transpose()?.unwrap_or_default(),
            preset: preset.map(|preset| self.text(preset)).transpose()?,
        })
    }

    fn text(&self, value: &Value) -> Result<String> {
        let text = value.get_ref().as_str().ok_or_else(|| self.unexpected(value, "text in quotes"))?;
        // TOML keeps a file's own line ends inside a string of several lines.
        Ok(text.trim().replace("\r\n", "\n").nfc().collect())
    }

    fn names(&self, list: Option<&Value>) -> Result<Vec<String>> {
        list.map_or(&[][..], items).iter().map(|name| self.text(name)).collect()
    }

    fn number(&self, value: &Value) -> Result<f64> {
        let number = match value.get_ref() {
            DeValue::Integer(whole) if whole.radix() == 10 => whole.as_str().parse::<f64>().ok(),
            DeValue::Float(real) => real.as_str().parse().ok(),
            DeValue::String(quoted) => quoted.trim().parse().ok(),
            _ => None,
        };
        // Adding zero turns −0 into 0, so that equal rules are saved as equal bytes.
        number
            .map(|number| number + 0.0)
            .ok_or_else(|| self.unexpected(value, "a number, such as 500 or 0.25"))
    }

    fn keyword<T: Copy, const N: usize>(
        &self,
        value: &Value,
        all: [T; N],
        name: fn(T) -> &'static str,
    ) -> Result<T> {
        let typed = self.text(value)?;
        let known = all.into_iter().find(|&word| same_word(&typed, name(word)));
        known.ok_or_else(|| self.unexpected(value, &all.map(name).join(" or ")))
    }
}
