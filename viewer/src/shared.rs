//! Telling cheaply whether something has changed.

use std::ops::Deref;
use std::sync::Arc;

/// A shared value that is equal only to its own clones.
#[derive(Debug, Default)]
pub struct Shared<T>(Arc<T>);

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Stores a value, and says whether it differs from the one before.
pub fn replaced<T: Clone + PartialEq>(last: &mut Option<T>, value: &T) -> bool {
    let differs = last.as_ref() != Some(value);
    if differs {
        *last = Some(value.clone());
    }
    differs
}
