//! Values that code gives in place of a file. They become the same tree, so the same readers check them.

use super::declare::{Form, KeyDef, Word};
use super::{Entry, Node, Source, Value};
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Data {
    Whole(i128),
    Real(f64),
    Flag(bool),
    Text(Cow<'static, str>),
    List(Vec<Data>),
    Table(Fields),
}

/// A table's keys and values, in the order in which they were set.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(Cow<'static, str>, Data)>);

impl Fields {
    /// Sets a key. One that holds a list of tables gains an entry.
    pub(crate) fn set(&mut self, key: &KeyDef, value: Data) {
        let of_tables = key.form.find(|form| matches!(form, Form::Keys(_)).then_some(())).is_some();
        if !(of_tables && matches!(key.form, Form::Several(_))) {
            return self.put(key.name, value);
        }
        match self.0.iter_mut().find(|own| own.0 == key.name) {
            Some((_, Data::List(entries))) => entries.push(value),
            _ => self.put(key.name, Data::List(vec![value])),
        }
    }

    pub(crate) fn put(&mut self, key: impl Into<Cow<'static, str>>, value: Data) {
        let key = key.into();
        match self.0.iter_mut().find(|own| own.0 == key) {
            Some(own) => own.1 = value,
            None => self.0.push((key, value)),
        }
    }

    /// Sets one name in the table under `key`, whose keys are the user's own.
    pub(crate) fn put_named(&mut self, key: &'static str, name: &str, value: Data) {
        self.put_labelled(key, super::folded(name.trim()), value);
    }

    /// The same, where the name is also shown as it is spelt.
    pub(crate) fn put_labelled(&mut self, key: &'static str, name: String, value: Data) {
        let name = Cow::Owned(name);
        match self.0.iter_mut().find(|own| own.0 == key) {
            Some((_, Data::Table(named))) => named.put(name, value),
            _ => self.put(key, Data::Table(Self(vec![(name, value)]))),
        }
    }
}

impl FromIterator<(String, Data)> for Fields {
    fn from_iter<T: IntoIterator<Item = (String, Data)>>(pairs: T) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl Data {
    /// `path` names its place in errors, as in `figure.2.pose`.
    pub(crate) fn into_node(self, path: &str) -> Node {
        self.into_node_in(Path::new(""), path)
    }

    /// The paths of files in it are from `folder`.
    pub(crate) fn into_node_in(self, folder: &Path, path: &str) -> Node {
        self.node_in(&Source::of_code(folder, path))
    }

    fn node_in(self, source: &Arc<Source>) -> Node {
        let within = |part: &dyn std::fmt::Display| match &*source.name {
            "" => Source::of_code(&source.folder, part),
            path => Source::of_code(&source.folder, format_args!("{path}.{part}")),
        };
        let value = match self {
            Self::Whole(n) => Value::Whole(n),
            Self::Real(n) => Value::Real(n),
            Self::Flag(flag) => Value::Flag(flag),
            Self::Text(text) => Value::Text(text.into_owned()),
            Self::List(items) => {
                let numbered = items.len() > 1;
                let item = |(number, item): (u32, Self)| match item {
                    Self::Table(_) if numbered => item.node_in(&within(&number)),
                    _ => item.node_in(source),
                };
                Value::List((1..).zip(items).map(item).collect())
            }
            Self::Table(fields) => {
                let entry = |(key, value): (Cow<'static, str>, Self)| {
                    let source = within(&key);
                    let label = Self::Text(key.clone()).node_in(&source);
                    Entry { key: super::folded(key.trim()), label, node: value.node_in(&source) }
                };
                Value::Table(fields.0.into_iter().map(entry).collect())
            }
        };
        Node { value, span: 0..0, source: source.clone() }
    }
}

/// What a key can be set to. It is public only so that the traits below can build on it.
pub trait ToData {
    #[doc(hidden)]
    fn to_data(self) -> Data;
}

macro_rules! to_data {
    ($($type:ty => |$own:ident| $data:expr;)*) => {$(
        impl ToData for $type {
            fn to_data(self) -> Data {
                let $own = self;
                $data
            }
        }
    )*};
}

to_data! {
    f64 => |n| Data::Real(n);
    u32 => |n| Data::Whole(n.into());
    u64 => |n| Data::Whole(n.into());
    usize => |n| Data::Whole(n as i128);
    bool => |flag| Data::Flag(flag);
    String => |text| Data::Text(text.into());
    &str => |text| text.to_owned().to_data();
    &String => |text| text.clone().to_data();
    &Path => |path| path.to_string_lossy().into_owned().to_data();
    &PathBuf => |path| path.as_path().to_data();
    PathBuf => |path| path.as_path().to_data();
    Skewed => |range| {
        let keys = [("from", range.from), ("to", range.to), ("skew", range.skew)];
        Data::Table(Fields(keys.map(|(key, n)| (key.into(), Data::Real(n))).into()))
    };
}

impl<T: ToData> ToData for Vec<T> {
    fn to_data(self) -> Data {
        Data::List(self.into_iter().map(T::to_data).collect())
    }
}

impl<T: ToData + Clone> ToData for &[T] {
    fn to_data(self) -> Data {
        self.to_vec().to_data()
    }
}

impl<T: ToData, const N: usize> ToData for [T; N] {
    fn to_data(self) -> Data {
        Vec::from(self).to_data()
    }
}

impl<T: ToData> ToData for RangeInclusive<T> {
    fn to_data(self) -> Data {
        <[T; 2]>::from(self.into_inner()).to_data()
    }
}

/// A place in metres: `[x, y]` on the ground, or `[x, y, z]`.
pub trait Point: ToData + Copy {
    /// With z as 0 if it was left out.
    fn xyz(self) -> [f64; 3];
}

impl Point for [f64; 2] {
    fn xyz(self) -> [f64; 3] {
        [self[0], self[1], 0.0]
    }
}

impl Point for [f64; 3] {
    fn xyz(self) -> [f64; 3] {
        self
    }
}

/// A name or a path, borrowed or owned.
pub trait Text: ToData {}

impl Text for &str {}
impl Text for String {}
impl Text for &String {}
impl Text for &Path {}
impl Text for PathBuf {}
impl Text for &PathBuf {}

/// One `T`. In a scatter it may also be a range of numbers, as in `0.3..=1.8`, or an array of names to draw from.
pub trait Varied<T>: ToData {}

impl Varied<f64> for f64 {}
impl Varied<f64> for RangeInclusive<f64> {}
impl Varied<f64> for Skewed {}
impl Varied<u32> for u32 {}
impl Varied<u32> for RangeInclusive<u32> {}
impl<T: Text> Varied<String> for T {}
impl<T: Text, const N: usize> Varied<String> for [T; N] {}
impl<T: Text> Varied<String> for Vec<T> {}
impl<T: Word + ToData> Varied<T> for T {}
impl<T: Word + ToData, const N: usize> Varied<T> for [T; N] {}
impl<T: Word + ToData> Varied<T> for Vec<T> {}

/// A scatter's range in which some values are more likely than others.
#[derive(Clone, Copy, Debug)]
pub struct Skewed {
    from: f64,
    to: f64,
    skew: f64,
}

impl Skewed {
    /// Each x is as likely as x to the power of −`skew`, so a positive one gives many small values and few large.
    pub fn new(range: RangeInclusive<f64>, skew: f64) -> Self {
        Self { from: *range.start(), to: *range.end(), skew }
    }
}
