//! Well-known text, of either version or ESRI's kind: `KEYWORD["name", 1.5, KEYWORD[...]]`.

/// No real definition nests half as deep.
const MOST_DEPTH: usize = 24;

/// A keyword and its contents.
pub(super) struct Wkt<'a> {
    /// In upper case.
    keyword: String,
    /// Its names, without their quotes, and its numbers.
    values: Vec<&'a str>,
    children: Vec<Self>,
    /// Its whole text.
    pub source: &'a str,
}

impl<'a> Wkt<'a> {
    /// ESRI lists a vertical system after the horizontal one, so the root holds all that the text lists.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (root, rest) = Self::contents("", text, text, 0)?;
        (rest.is_empty() && root.values.is_empty() && !root.children.is_empty()).then_some(root)
    }

    /// Reads a list up to its closing bracket, and returns the text from there.
    fn contents(keyword: &str, source: &'a str, mut rest: &'a str, depth: usize) -> Option<(Self, &'a str)> {
        let mut node =
            Self { keyword: keyword.to_uppercase(), values: Vec::new(), children: Vec::new(), source };
        loop {
            rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if rest.is_empty() || rest.starts_with([']', ')']) {
                return Some((node, rest));
            }
            if let Some(quoted) = rest.strip_prefix('"') {
                let name;
                (name, rest) = quoted.split_once('"')?;
                node.values.push(name);
                continue;
            }
            let (word, after) = rest.split_at(rest.find([',', '[', ']', '(', ')']).unwrap_or(rest.len()));
            if let Some(inside) = after.strip_prefix(['[', '(']) {
                let (child, after) =
                    (depth < MOST_DEPTH).then(|| Self::contents(word.trim(), rest, inside, depth + 1))??;
                let after = after.get(1..)?;
                node.children.push(Self { source: &rest[..rest.len() - after.len()], ..child });
                rest = after;
            } else {
                node.values.push(word.trim());
                rest = after;
            }
        }
    }

    /// The first node with one of some keywords, the outer before the inner.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn horizontal(&self) -> Option<&Self> {
        self.find(&["PROJCS", "PROJCRS", "GEOGCS", "GEOGCRS", "GEODCRS", "LOCAL_CS", "ENGCRS"])
    }

    pub fn vertical(&self) -> Option<&Self> {
        self.find(&["VERTCS", "VERT_CS", "VERTCRS"])
    }

    pub fn is_geographic(&self) -> bool {
        self.keyword.starts_with("GEO")
    }

    /// The size of a system's own unit, in metres or radians.
    pub fn unit(&self) -> Option<f64> {
        const UNITS: [&str; 3] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
        self.child(&UNITS).or_else(|| self.child(&["AXIS"])?.child(&UNITS))?.number(1)
    }

    /// The equatorial radius and the inverse flattening, which is 0 for a sphere.
    pub fn ellipsoid(&self) -> Option<(f64, f64)> {
        let ellipsoid = self.find(&["SPHEROID", "ELLIPSOID"])?;
        ellipsoid.number(1).zip(ellipsoid.number(2))
    }

    /// A system's EPSG code. ESRI gives none, but its commonest systems are known by their names.
    pub fn code(&self) -> Option<u16> {
        if let Some(&["EPSG", code, ..]) = self.child(&["AUTHORITY", "ID"]).map(|id| &id.values[..]) {
            return code.parse().ok();
        }
        let name = *self.values.first()?;
        let Some((datum, zone)) = name.split_once("_UTM_Zone_") else {
            return ["GCS_WGS_1984", "WGS 84"].contains(&name).then_some(super::WGS_84);
        };
        let (number, hemisphere) = zone.split_at_checked(zone.len().checked_sub(1)?)?;
        let code = super::prj::utm_code(datum, number.parse().ok()?, hemisphere == "S");
        code.filter(|_| self.unit() == Some(1.0))
    }

    /// The values of a projection's parameters, in millionths and in rising order.
    pub fn parameters(&self) -> Vec<i64> {
        let parameters = self.child(&["CONVERSION"]).unwrap_or(self).children.iter();
        let values =
            parameters.filter(|child| child.keyword == "PARAMETER").filter_map(|child| child.number(1));
        let mut values =
            Vec::from_iter(values.map(|value| (value * 1e6).round() as i64).filter(|&value| value != 0));
        values.sort_unstable();
        values
    }
}
