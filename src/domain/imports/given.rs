//! What a file says about one field.

/// The middle two arise only with `only_edited`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Given<T> {
    /// An empty cell, or no column.
    #[default]
    Nothing,
    /// What was exported.
    Unedited(Option<T>),
    /// The cell was exported with a value, and has none. That takes the value away.
    Emptied,
    Value(T),
}

impl<T: Clone + PartialEq> Given<T> {
    /// The value to set. What is stored keeps its unedited fields; what is not needs them.
    pub fn value(&self, is_stored: bool) -> Option<T> {
        match self {
            Self::Value(value) => Some(value.clone()),
            Self::Unedited(value) if !is_stored => value.clone(),
            _ => None,
        }
    }

    /// For a field that may have no value: what to set it to, if anything.
    pub fn optional_value(&self, is_stored: bool) -> Option<Option<T>> {
        match self {
            Self::Emptied => Some(None),
            _ => self.value(is_stored).map(Some),
        }
    }

    pub fn is_unedited(&self) -> bool {
        matches!(self, Self::Unedited(_))
    }

    /// Takes in what another row says of the same thing, and tells whether the two agree. An edit
    /// outweighs the rest.
    pub fn absorb(&mut self, other: Self) -> bool {
        if self.is_an_edit() && other.is_an_edit() {
            return *self == other;
        }
        if other.weight() > self.weight() {
            *self = other;
        }
        true
    }

    fn is_an_edit(&self) -> bool {
        matches!(self, Self::Emptied | Self::Value(_))
    }

    fn weight(&self) -> u8 {
        match self {
            Self::Nothing => 0,
            Self::Unedited(_) => 1,
            Self::Emptied | Self::Value(_) => 2,
        }
    }
}
