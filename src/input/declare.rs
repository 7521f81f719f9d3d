//! How a key is declared: once, with its description, form, range and default.
//!
//! Three things follow from a declaration. A reader takes from it which keys a table may have, and each one's range
//! and default. The JSON Schema is written from it. And where it gives a Rust type, it makes the method by which
//! code sets that key.

use super::{Bounds, Data};

/// What a value looks like.
#[derive(Clone, Copy)]
pub enum Form {
    Number(Bounds),
    Whole(i128, i128),
    Flag,
    Text,
    Colour,
    /// [x, y] or [x, y, z].
    Point(Bounds),
    Any,
    /// One of these.
    Words(&'static [&'static str]),
    /// Any text. An editor offers the built-in names of this kind.
    Names(NameKind),
    /// A table with these keys.
    Keys(&'static TableDef),
    List(&'static Form),
    /// A list with one item for each word of a pattern, such as "[x, y]".
    Tuple(&'static str, &'static Form),
    /// One item, or a list of them.
    Several(&'static Form),
    /// A table whose keys are the user's own.
    Named(&'static Form),
    /// In a table with [`RANGES`], a number may also be a range, and a name a list.
    Varied(&'static Form),
    Either(&'static [Form]),
}

#[derive(Clone, Copy)]
pub enum NameKind {
    Material,
    Stamp,
    Species,
    Variant,
    Coat,
    Pose,
}

impl Form {
    /// What `pick` finds in this form, or else first within it.
    pub fn find<T>(&self, pick: fn(&Self) -> Option<T>) -> Option<T> {
        pick(self).or_else(|| match self {
            Self::List(item)
            | Self::Tuple(_, item)
            | Self::Several(item)
            | Self::Named(item)
            | Self::Varied(item) => item.find(pick),
            Self::Either(forms) => forms.iter().find_map(|form| form.find(pick)),
            _ => None,
        })
    }
}

/// A number within bounds, for short.
pub const fn number(min: f64, max: f64) -> Form {
    Form::Number(Bounds(min, max))
}

pub struct KeyDef {
    pub name: &'static str,
    pub description: &'static str,
    pub form: Form,
    pub default: Option<fn() -> Data>,
}

pub struct TableDef {
    pub name: &'static str,
    pub own: &'static [KeyDef],
    /// The tables whose keys it has too.
    pub with: &'static [&'static TableDef],
    /// The keys that cannot be left out.
    pub needs: &'static [&'static str],
}

impl TableDef {
    pub fn find(&self, name: &str) -> Option<&'static KeyDef> {
        let inherited = || self.with.iter().find_map(|other| other.find(name));
        self.own.iter().find(|key| key.name == name).or_else(inherited)
    }

    /// Its own keys, and then those of the tables that it is with.
    pub fn keys(&self) -> Vec<&'static KeyDef> {
        let inherited = self.with.iter().flat_map(|other| other.keys());
        let is_new = |key: &&KeyDef| self.own.iter().all(|own| own.name != key.name);
        self.own.iter().chain(inherited.filter(is_new)).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.keys().iter().map(|key| key.name).collect()
    }

    pub fn is_with(&self, other: &Self) -> bool {
        self.with.iter().any(|own| std::ptr::eq(*own, other) || own.is_with(other))
    }

    /// Asking for a key that is not declared is a mistake in a reader.
    pub fn key(&self, name: &str) -> &'static KeyDef {
        self.find(name).unwrap_or_else(|| panic!("`{name}` is not declared in {}", self.name))
    }

    /// The range of a key's numbers.
    pub fn bounds(&self, name: &str) -> Bounds {
        self.part(name, |form| match *form {
            Form::Number(bounds) | Form::Point(bounds) => Some(bounds),
            Form::Whole(min, max) => Some(Bounds(min as f64, max as f64)),
            _ => None,
        })
    }

    pub(super) fn part<T>(&self, name: &str, pick: fn(&Form) -> Option<T>) -> T {
        self.key(name).form.find(pick).unwrap_or_else(|| panic!("`{name}` is declared in another form"))
    }
}

/// An enum whose variants a file names.
pub trait Word: Copy + 'static {
    /// Each one's name, and itself.
    const WORDS: &'static [(&'static str, Self)];
}

/// Declares an enum with the word that stands for each variant.
macro_rules! words {
    ($($(#[$about:meta])* $vis:vis enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $vis enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub(crate) const NAMES: &'static [&'static str] = &[$($word),*];
        }

        impl $crate::input::Word for $name {
            const WORDS: &'static [(&'static str, Self)] = &[$(($word, Self::$variant)),*];
        }

        impl $crate::input::ToData for $name {
            fn to_data(self) -> $crate::input::Data {
                $crate::input::Data::Text(Self::NAMES[self as usize].into())
            }
        }
    )*};
}

/// Declares tables of keys:
///
/// ```text
/// STONE with [PLACE, PILE] needs [length] for [Stone] {
///     /// The description.
///     length(f64): number(0.0, 9.0) => 0.6;
/// }
/// ```
///
/// Each type after `for` gets a method for each key that has a Rust type. The default follows `=>`.
macro_rules! tables {
    ($(
        $name:ident $(with [$($with:ident),*])? $(needs [$($need:ident),*])? $(for [$($type:ident),*])?
        { $($body:tt)* }
    )*) => {$(
        pub(crate) static $name: $crate::input::TableDef = $crate::input::TableDef {
            name: stringify!($name),
            own: $crate::input::table_parts!(keys $($body)*),
            with: &[$($(&$with),*)?],
            needs: &[$($(stringify!($need)),*)?],
        };
        $crate::input::table_parts!(types $name [$($($type)*)?] { $($body)* });
    )*};
}

macro_rules! table_parts {
    (keys $($(#[doc = $doc:literal])* $key:ident $(($arg:ty))?: $form:expr $(=> $default:expr)?;)*) => {
        &[$($crate::input::KeyDef {
            name: stringify!($key),
            description: concat!($($doc),*),
            form: $form,
            default: $crate::input::table_parts!(default $($default)?),
        }),*]
    };
    (default) => { None };
    (default $default:expr) => { Some(|| $crate::input::ToData::to_data($default)) };
    (types $table:ident [$($type:ident)*] $body:tt) => {
        $(impl $type { $crate::input::table_parts!(methods $table $body); })*
    };
    (methods $table:ident { $($(#[doc = $doc:literal])* $key:ident $(($arg:ty))?: $form:expr $(=> $default:expr)?;)* }) => {
        $($crate::input::table_parts!(method $table [$($doc)*] [$($default)?] $key $($arg)?);)*
    };
    (method $table:ident $docs:tt $default:tt $key:ident) => {};
    (method $table:ident [$($doc:literal)*] [$($default:expr)?] $key:ident $arg:ty) => {
        $(#[doc = $doc])*
        $(#[doc = concat!("\n\nLeft out, `", stringify!($default), "`.")])?
        #[must_use]
        pub fn $key(mut self, value: $arg) -> Self {
            self.0.set($table.key(stringify!($key)), $crate::input::ToData::to_data(value));
            self
        }
    };
}

/// Declares the types by which code writes a table. `= new` gives one a constructor with no keys set.
macro_rules! specs {
    ($($(#[$about:meta])* pub struct $name:ident $(= $new:ident)?;)*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, Default)]
        pub struct $name(pub(crate) $crate::input::Fields);

        $(impl $name {
            /// With every key left out.
            pub fn $new() -> Self {
                Self::default()
            }
        })?

        impl $crate::input::ToData for $name {
            fn to_data(self) -> $crate::input::Data {
                $crate::input::Data::Table(self.0)
            }
        }
    )*};
}

pub(crate) use {specs, table_parts, tables, words};

tables! {
    NO_KEYS {}
    RANGES {}
    RANGE needs [from, to] {
        /// The least.
        from: Form::Any;
        /// The greatest.
        to: Form::Any;
        /// Values are as likely as their own size to the power of minus this.
        skew: number(-8.0, 8.0);
    }
}
