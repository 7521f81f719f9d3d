//! A table whose keys have been checked. Ranges and defaults come from its declaration.

use super::declare::{Form, TableDef, Word};
use super::node::{Bounds, Entry, Node};
use super::{Data, unknown};
use crate::error::{Error, Result};
use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub node: &'a Node,
    pub def: &'static TableDef,
    entries: &'a [Entry],
}

impl Node {
    /// A table with no key that `def` lacks.
    pub fn table(&self, def: &'static TableDef) -> Result<Table<'_>> {
        let table = self.unchecked_table(def)?;
        match table.entries.iter().find(|entry| def.find(&entry.key).is_none()) {
            Some(entry) => Err(entry.label.error(unknown("key", entry.label.text()?, def.names()))),
            None => Ok(table),
        }
    }

    /// A table whose keys are checked elsewhere.
    pub fn unchecked_table(&self, def: &'static TableDef) -> Result<Table<'_>> {
        Ok(Table { node: self, def, entries: self.entries()? })
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    fn missing(&self, key: &str) -> Error {
        self.node.error(format!("`{key}` is needed here"))
    }

    pub fn need(&self, key: &str) -> Result<&'a Node> {
        self.get(key).ok_or_else(|| self.missing(key))
    }

    /// A key's value if it has one, or else the table: the line to quote about that key.
    pub fn about(&self, key: &str) -> &'a Node {
        self.get(key).unwrap_or(self.node)
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn default(&self, key: &str) -> Option<Data> {
        self.def.find(key)?.default.map(|default| default())
    }

    /// Reads a key's value, or else its default. One with no default is needed.
    pub fn value<T>(&self, key: &str, read: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
        match self.get(key) {
            Some(node) => read(node),
            None => read(&self.default(key).ok_or_else(|| self.missing(key))?.into_node(key)),
        }
    }

    pub fn bounds(&self, key: &str) -> Bounds {
        self.def.bounds(key)
    }

    pub fn given_number(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, |node| node.number(self.bounds(key)))
    }

    pub fn default_number(&self, key: &str) -> Result<f64> {
        match self.default(key) {
            Some(Data::Real(n)) => Ok(n),
            Some(Data::Whole(n)) => Ok(n as f64),
            _ => Err(self.missing(key)),
        }
    }

    pub fn number(&self, key: &str) -> Result<f64> {
        self.given_number(key)?.map_or_else(|| self.default_number(key), Ok)
    }

    pub fn given_whole(&self, key: &str) -> Result<Option<i128>> {
        let range = |form: &Form| if let Form::Whole(min, max) = *form { Some((min, max)) } else { None };
        self.read(key, |node| {
            let (min, max) = self.def.part(key, range);
            node.whole(min, max)
        })
    }

    pub fn whole(&self, key: &str) -> Result<i128> {
        self.given_whole(key)?.map_or_else(|| self.default_number(key).map(|n| n as i128), Ok)
    }

    /// It is false unless it is given or declared otherwise.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key).map_or_else(|| Ok(matches!(self.default(key), Some(Data::Flag(true)))), Node::flag)
    }

    pub fn given_point(&self, key: &str) -> Result<Option<DVec3>> {
        self.read(key, |node| node.point(self.bounds(key)))
    }

    pub fn point(&self, key: &str) -> Result<DVec3> {
        self.value(key, |node| node.point(self.bounds(key)))
    }

    /// The pattern of a key's tuples, such as "[x, y]".
    pub fn pattern(&self, key: &str) -> &'static str {
        self.def.part(key, |form| if let Form::Tuple(pattern, _) = *form { Some(pattern) } else { None })
    }

    /// Reads a key's tuple, or one of its list of tuples.
    pub fn tuple<const N: usize>(&self, key: &str, node: &Node) -> Result<[f64; N]> {
        node.numbers(self.pattern(key), self.bounds(key))
    }

    pub fn given_numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        self.read(key, |node| self.tuple(key, node))
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<[f64; N]> {
        self.value(key, |node| self.tuple(key, node))
    }

    /// Reads one of a key's words, or with `None` its default.
    pub fn word_in<T: Word>(&self, key: &str, node: Option<&Node>) -> Result<T> {
        let named = |name: &str| T::WORDS.iter().find(|word| word.0 == name).map(|word| word.1);
        let found = match (node, self.default(key)) {
            (Some(node), _) => {
                let names =
                    self.def.part(key, |form| if let Form::Words(all) = *form { Some(all) } else { None });
                named(names[node.among(key, names.iter().copied())?])
            }
            (None, Some(Data::Text(name))) => named(&name),
            (None, _) => None,
        };
        found.ok_or_else(|| self.missing(key))
    }

    pub fn word<T: Word>(&self, key: &str) -> Result<T> {
        self.word_in(key, self.get(key))
    }

    pub fn given_word<T: Word>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, |node| self.word_in(key, Some(node)))
    }

    /// A table within this one. If it is missing it reads as empty.
    pub fn section(&self, key: &str) -> Result<Table<'a>> {
        let def = self.def.part(key, |form| if let Form::Keys(def) = *form { Some(def) } else { None });
        self.get(key).map_or(Ok(Table { node: self.node, def, entries: &[] }), |node| node.table(def))
    }

    /// The entries of a table whose keys are the user's own.
    pub fn named(&self, key: &str) -> Result<&'a [Entry]> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// The items of a list. One item may stand without brackets.
    pub fn each(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::one_or_more)
    }
}
