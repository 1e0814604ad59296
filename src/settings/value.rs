//! The values of knobs, and the Rust types that hold them.

/// What a knob's value, or each item of its list, can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A whole number.
    Whole,
    /// Any number.
    Real,
    /// `true` or `false`, held as 1 or 0.
    Switch,
    /// One of some names, held as its place among them.
    Choice(&'static [&'static str]),
}

/// A knob's value. [`Kind`] says what its numbers stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The value of a knob that is not a list.
    One(f64),
    /// The items of a list.
    List(Vec<f64>),
}

impl Value {
    /// The one number, or the items of the list.
    pub fn items(&self) -> &[f64] {
        match self {
            Self::One(number) => std::slice::from_ref(number),
            Self::List(items) => items,
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::One(number)
    }
}

/// A type that holds one number, switch or choice.
pub(super) trait Item: Copy {
    const KIND: Kind;
    fn from_number(number: f64) -> Self;
    fn to_number(self) -> f64;
}

impl Item for u32 {
    const KIND: Kind = Kind::Whole;
    fn from_number(number: f64) -> Self {
        number as u32
    }
    fn to_number(self) -> f64 {
        self.into()
    }
}

impl Item for f64 {
    const KIND: Kind = Kind::Real;
    fn from_number(number: f64) -> Self {
        // Adding zero turns −0 into 0, so that equal settings are saved as equal bytes.
        number + 0.0
    }
    fn to_number(self) -> f64 {
        self
    }
}

impl Item for bool {
    const KIND: Kind = Kind::Switch;
    fn from_number(number: f64) -> Self {
        number != 0.0
    }
    fn to_number(self) -> f64 {
        self.into()
    }
}

/// A type that a knob can have: an [`Item`], or a `Vec` of them.
pub(super) trait KnobType {
    const KIND: Kind;
    const IS_LIST: bool;
    fn from_value(value: &Value) -> Self;
    fn to_value(&self) -> Value;
}

impl<T: Item> KnobType for T {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = false;
    fn from_value(value: &Value) -> Self {
        T::from_number(value.items()[0])
    }
    fn to_value(&self) -> Value {
        Value::One(self.to_number())
    }
}

impl<T: Item> KnobType for Vec<T> {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = true;
    fn from_value(value: &Value) -> Self {
        value.items().iter().copied().map(T::from_number).collect()
    }
    fn to_value(&self) -> Value {
        Value::List(self.iter().copied().map(T::to_number).collect())
    }
}

/// Declares the enum of a knob that is a choice. Each variant is `Name = "as it is typed",`.
macro_rules! choice {
    ($(#[$meta:meta])* $Choice:ident { $($(#[$doc:meta])* $Variant:ident = $name:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $Choice {
            $($(#[$doc])* #[serde(rename = $name)] $Variant,)+
        }

        impl super::value::Item for $Choice {
            const KIND: super::Kind = super::Kind::Choice(&[$($name),+]);
            fn from_number(number: f64) -> Self {
                [$(Self::$Variant),+][number as usize]
            }
            fn to_number(self) -> f64 {
                f64::from(self as u8)
            }
        }
    };
}
pub(super) use choice;
