//! A table whose keys have been checked.

use super::node::{Bounds, Entry, Node};
use crate::error::Result;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub node: &'a Node,
    pub(super) entries: &'a [Entry],
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub fn need(&self, key: &str) -> Result<&'a Node> {
        self.get(key).ok_or_else(|| self.node.error(format!("`{key}` is needed here")))
    }

    /// A key's value if it has one, or else the table: the line to quote about that key.
    pub fn about(&self, key: &str) -> &'a Node {
        self.get(key).unwrap_or(self.node)
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn number(&self, key: &str, bounds: Bounds, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), |node| node.number(bounds))
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.get(key).map_or(Ok(default), Node::flag)
    }

    /// The first of the choices is the default.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        self.get(key).map_or(Ok(choices[0].1), |node| node.choice(key, choices))
    }

    /// A table within this one. If it is missing it reads as empty.
    pub fn section(&self, key: &str, keys: &str) -> Result<Table<'a>> {
        self.get(key).map_or(Ok(Table { node: self.node, entries: &[] }), |node| node.table(keys))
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
