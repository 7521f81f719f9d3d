//! A value in a file, read as the type that is wanted there.

use super::{FileKind, Source, Word, unknown};
use crate::error::{Error, Result};
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub(super) span: Range<usize>,
    pub source: Arc<Source>,
}

#[derive(Clone, Debug)]
pub enum Value {
    Whole(i128),
    Real(f64),
    Flag(bool),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// In lower case.
    pub key: String,
    /// The key as it was written.
    pub label: Node,
    pub node: Node,
}

/// The least and greatest that a number may be.
#[derive(Clone, Copy, Debug)]
pub struct Bounds(pub f64, pub f64);

impl Bounds {
    pub const SHARE: Self = Self(0.0, 1.0);
    pub const ANGLE: Self = Self(-1e9, 1e9);
    /// Metres from the origin: room for map coordinates.
    pub const PLACE: Self = Self(-1e9, 1e9);
    pub const LENGTH: Self = Self(1e-6, 1e6);
    pub const RADIUS: Self = Self(0.0, 1e6);
    pub const PIXELS: Self = Self(0.0, 1e5);
}

impl Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "from {} to {}", self.0, self.1)
    }
}

impl Node {
    /// Text that comes from a call and not from a file.
    pub fn argument(text: &str) -> Self {
        Self { value: Value::Text(text.into()), span: 0..text.len(), source: Source::new("argument", text) }
    }

    /// A list of these.
    pub fn listing(&self, items: Vec<Self>) -> Self {
        Self { value: Value::List(items), span: self.span.clone(), source: self.source.clone() }
    }

    /// A table that has this value under one key.
    pub fn wrapped(self, key: &str) -> Self {
        let with = |value: Value| Self { value, span: self.span.clone(), source: self.source.clone() };
        let (label, mut table) = (with(Value::Text(key.into())), with(Value::Flag(false)));
        table.value = Value::Table(vec![Entry { key: key.into(), label, node: self }]);
        table
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.source.error(self.span.clone(), message)
    }

    pub fn expected(&self, wanted: impl Display) -> Error {
        let found = match &self.value {
            Value::Whole(n) => n.to_string(),
            Value::Real(n) => format!("{n:?}"),
            Value::Flag(flag) => flag.to_string(),
            Value::Text(text) => format!("the text {:?}", text.chars().take(40).collect::<String>()),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    pub fn number(&self, bounds: Bounds) -> Result<f64> {
        let number = match self.value {
            Value::Whole(n) => n as f64,
            Value::Real(n) => n,
            _ => f64::NAN,
        };
        if (bounds.0..=bounds.1).contains(&number) {
            Ok(number)
        } else {
            Err(self.expected(format!("a number {bounds}")))
        }
    }

    pub fn whole(&self, least: i128, most: i128) -> Result<i128> {
        match self.value {
            Value::Whole(n) => Some(n),
            Value::Real(n) if n.fract() == 0.0 => Some(n as i128),
            _ => None,
        }
        .filter(|n| (least..=most).contains(n))
        .ok_or_else(|| self.expected(format!("a whole number from {least} to {most}")))
    }

    pub fn flag(&self) -> Result<bool> {
        let Value::Flag(flag) = self.value else { return Err(self.expected("true or false")) };
        Ok(flag)
    }

    pub fn text(&self) -> Result<&str> {
        let Value::Text(text) = &self.value else { return Err(self.expected("text in quotes")) };
        Ok(text)
    }

    /// Text as it is matched: trimmed and in lower case.
    pub fn word(&self) -> Result<String> {
        Ok(super::folded(self.text()?.trim()))
    }

    /// A new name. Names are written into keys and legends, so they are kept to one plain word.
    pub fn name(&self) -> Result<String> {
        let word = self.word()?;
        let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if plain { Ok(word) } else { Err(self.expected("a name of letters, digits, `_`, `-` and `.`")) }
    }

    /// A path, taken from the folder of the file that it is written in. Either slash will do.
    pub fn path(&self) -> Result<PathBuf> {
        if self.text()?.trim().contains(char::is_control) {
            return Err(self.error("in double quotes a backslash starts an escape: write this path with `/`"));
        }
        let path = self.source.folder.join(self.text()?.trim().replace('\\', "/"));
        super::files::note_file(&path);
        Ok(path)
    }

    /// Reads the file that this path names. If it cannot be opened or is of another kind, the error quotes the path's line.
    pub fn open<T>(&self, kind: FileKind, read: impl FnOnce(Arc<Source>) -> Result<T>) -> Result<T> {
        let path = self.path()?;
        kind.read(
            &path,
            |cause| self.error(cause),
            || read(Source::read(&path).map_err(|cause| self.error(cause))?),
        )
    }

    /// This text as a file of its own, with its lines numbered as they are in the file round it.
    pub fn inner_source(&self) -> Result<Arc<Source>> {
        let (before, written) = self.source.text[..self.span.end].split_at(self.span.start);
        let breaks = |text: &str| text.matches('\n').count();
        let skipped = breaks(before) + breaks(written).saturating_sub(breaks(self.text()?));
        Ok(Source::new(&self.source.name, &("\n".repeat(skipped) + self.text()?)))
    }

    /// Where this word stands among some names.
    pub fn among<'a>(&self, what: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
        let word = self.word()?;
        names
            .clone()
            .position(|name| name == word)
            .ok_or_else(|| self.error(unknown(what, self.text().unwrap_or(""), names)))
    }

    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        Ok(choices[self.among(what, choices.iter().map(|choice| choice.0))?].1)
    }

    pub fn named<T: Word>(&self, what: &str) -> Result<T> {
        self.choice(what, T::WORDS)
    }

    /// To ask by trying `list` or `text` would cost a quoted error, which means counting the file's lines.
    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.value, Value::Text(_))
    }

    pub fn list(&self) -> Result<&[Node]> {
        let Value::List(items) = &self.value else { return Err(self.expected("a list in square brackets")) };
        Ok(items)
    }

    /// The items of a list, or else this value alone.
    pub fn one_or_more(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// A list with one item for each word of `form`, such as "[x, y, z]".
    pub fn tuple(&self, form: &str) -> Result<&[Node]> {
        self.list()
            .ok()
            .filter(|items| items.len() == form.split(',').count())
            .ok_or_else(|| self.expected(form))
    }

    pub fn numbers<const N: usize>(&self, form: &str, bounds: Bounds) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(self.tuple(form)?) {
            *number = item.number(bounds)?;
        }
        Ok(numbers)
    }

    /// [x, y, z], or [x, y] on the ground.
    pub fn point(&self, bounds: Bounds) -> Result<glam::DVec3> {
        match self.list().map(<[Node]>::len) {
            Ok(2) => Ok(glam::DVec2::from(self.numbers("[x, y]", bounds)?).extend(0.0)),
            Ok(3) => Ok(self.numbers::<3>("[x, y, z]", bounds)?.into()),
            _ => Err(self.expected("[x, y] or [x, y, z]")),
        }
    }

    /// A table whose keys are the user's own.
    pub fn entries(&self) -> Result<&[Entry]> {
        let Value::Table(entries) = &self.value else { return Err(self.expected("a table")) };
        Ok(entries)
    }

    /// Refuses a file of a later format than `newest`, before any of its keys can be misunderstood.
    pub fn check_version(&self, newest: i128) -> Result<()> {
        let Some(entry) = self.entries()?.iter().find(|entry| entry.key == "version") else { return Ok(()) };
        match entry.node.whole(1, i64::MAX.into()) {
            Ok(version) if version > newest => Err(entry.node.error(format!(
                "this file is of format version {version}, which is newer than this dotform reads (up to {newest})"
            ))),
            _ => entry.node.whole(1, newest).map(drop),
        }
    }

    /// Lays `other` over this: tables merge key by key, `false` takes a table away, and all else replaces.
    pub fn overlay(&mut self, other: &Self) {
        let (Value::Table(entries), Value::Table(changes)) = (&mut self.value, &other.value) else {
            return self.clone_from(other);
        };
        for change in changes {
            match entries.iter().position(|entry| entry.key == change.key) {
                Some(at)
                    if matches!(
                        (&entries[at].node.value, &change.node.value),
                        (Value::Table(_), Value::Flag(false))
                    ) =>
                {
                    entries.remove(at);
                }
                Some(at) => entries[at].node.overlay(&change.node),
                None => entries.push(change.clone()),
            }
        }
        (self.span, self.source) = (other.span.clone(), other.source.clone());
    }
}
