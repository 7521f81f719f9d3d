//! TOML and JSON into one tree that remembers where each value stood.

use super::Source;
use super::node::{Entry, Node, Value};
use crate::error::{Error, Result};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use std::ops::Range;
use std::sync::Arc;
use toml::de::{DeTable, DeValue};

/// A parser's tree takes some hundreds of bytes for each value, and a table as much as four values.
const MAX_VALUES: usize = 8_000_000;
const MAX_KEYS: usize = 5000;
const MAX_DEPTH: usize = 32;
/// What a word processor or a web page puts in, and no one can see is wrong.
const LOOK_ALIKES: [(&[char], &str); 3] = [
    (&['\u{a0}', '\u{202f}', '\u{3000}', '\u{200b}'], "a space that is not a plain one"),
    (&['“', '”', '„', '‘', '’'], "curly quotes in place of straight ones"),
    (&['−', '–'], "a dash in place of a minus sign"),
];

/// About how many values a text holds, from its punctuation: a refusal cannot wait for the parser.
fn weight(text: &str) -> usize {
    let pairs = text.bytes().zip(text.bytes().skip(1));
    let weigh = |(byte, next): (u8, u8)| match byte {
        b'{' => 4,
        b'[' | b'.' if next.is_ascii_alphabetic() => 3,
        b',' | b'=' | b':' | b'[' => 1,
        _ => 0,
    };
    pairs.map(weigh).sum()
}

fn check_depth(node: &Node, depth: usize) -> Result<()> {
    match &node.value {
        Value::List(_) | Value::Table(_) if depth > MAX_DEPTH => {
            Err(node.error(format!("lists and tables may be nested {MAX_DEPTH} deep at most")))
        }
        Value::List(items) => items.iter().try_for_each(|item| check_depth(item, depth + 1)),
        Value::Table(entries) => entries.iter().try_for_each(|entry| check_depth(&entry.node, depth + 1)),
        _ => Ok(()),
    }
}

impl Source {
    /// Reads JSON if the name ends in `.json`, else TOML.
    pub fn parse(self: &Arc<Self>) -> Result<Node> {
        if self.text.len() > MAX_VALUES / 4 && weight(&self.text) > MAX_VALUES {
            return Err(Error::input(format!(
                "{} holds more than the limit of {MAX_VALUES} values, with a table counted as four: put many \
                 objects in a CSV table, of which a scene may have 2000000",
                self.name
            )));
        }
        let file = if super::extension(self.name.as_ref()) == "json" {
            self.parse_json()
        } else {
            self.parse_toml()
        }?;
        check_depth(&file, 0).map(|()| file)
    }

    fn syntax_error(&self, span: Range<usize>, format: &str, cause: impl std::fmt::Display) -> Error {
        let (line, cause) = (&self.text[self.line_at(span.start)], cause.to_string());
        let hint = match LOOK_ALIKES.iter().find(|known| line.contains(known.0)) {
            // The parsers have limits of their own, a little past ours.
            _ if cause.contains("depth") || cause.contains("recurs") => {
                format!("; lists and tables may be nested {MAX_DEPTH} deep at most")
            }
            Some((_, what)) => format!("; this line has {what}"),
            None if line.starts_with("```") => "; take away this Markdown fence".into(),
            None if line.contains('\\') && cause.contains("escape") => "; write a path with `/`".into(),
            None => String::new(),
        };
        self.error(span, format!("not valid {format}: {cause}{hint}"))
    }

    fn parse_toml(self: &Arc<Self>) -> Result<Node> {
        let table = DeTable::parse(&self.text)
            .map_err(|cause| self.syntax_error(cause.span().unwrap_or(0..0), "TOML", cause.message()))?;
        self.toml_node(&DeValue::Table(table.into_inner()), 0..0)
    }

    fn parse_json(self: &Arc<Self>) -> Result<Node> {
        let parsed = jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default())
            .map_err(|cause| {
                self.syntax_error(cause.range().start..cause.range().end, "JSON", cause.kind())
            })?;
        self.json_node(&parsed.value.ok_or_else(|| self.error(0..0, "not valid JSON: the file is empty"))?)
    }

    fn node(self: &Arc<Self>, value: Value, span: Range<usize>) -> Node {
        Node { value, span, source: self.clone() }
    }

    /// Keys match in any letter case, so two that differ only in case are one key given twice.
    fn table(
        self: &Arc<Self>,
        entries: impl Iterator<Item = Result<(String, Range<usize>, Node)>>,
    ) -> Result<Value> {
        let mut seen = std::collections::HashSet::new();
        let entry = |entry: Result<(String, Range<usize>, Node)>| {
            let (spelling, span, node) = entry?;
            let key = super::folded(spelling.trim());
            if seen.len() == MAX_KEYS {
                return Err(self.error(span, format!("a table may have {MAX_KEYS} keys at most")));
            }
            if !seen.insert(key.clone()) {
                return Err(self.error(span, format!("`{key}` is given twice")));
            }
            Ok(Entry { key, label: self.node(Value::Text(spelling), span), node })
        };
        entries.map(entry).collect::<Result<_>>().map(Value::Table)
    }

    fn toml_node(self: &Arc<Self>, value: &DeValue, span: Range<usize>) -> Result<Node> {
        let too_large = || self.error(span.clone(), "this number is too large");
        let value = match value {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(n) => {
                Value::Whole(i128::from_str_radix(n.as_str(), n.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(n) => Value::Real(n.as_str().parse().map_err(|_| too_large())?),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.toml_node(item.get_ref(), item.span()))
                    .collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => self.table(table.iter().map(|(key, item)| {
                Ok((key.get_ref().to_string(), key.span(), self.toml_node(item.get_ref(), item.span())?))
            }))?,
        };
        Ok(self.node(value, span))
    }

    fn json_node(self: &Arc<Self>, value: &ast::Value) -> Result<Node> {
        let span = value.start()..value.end();
        let value = match value {
            ast::Value::StringLit(text) => Value::Text(text.value.to_string()),
            ast::Value::NumberLit(n) => match (n.value.parse(), n.value.parse()) {
                (Ok(whole), _) => Value::Whole(whole),
                (_, Ok(real)) => Value::Real(real),
                _ => return Err(self.error(span, "this is not a JSON number")),
            },
            ast::Value::BooleanLit(flag) => Value::Flag(flag.value),
            ast::Value::NullKeyword(_) => return Err(self.error(span, "`null` is not allowed here")),
            ast::Value::Array(list) => {
                Value::List(list.elements.iter().map(|item| self.json_node(item)).collect::<Result<_>>()?)
            }
            // A key that is null is left out, which is what a script that writes one means.
            // `$schema` is for editors.
            ast::Value::Object(object) => {
                let meant = |entry: &&ast::ObjectProp| {
                    entry.value.as_null_keyword().is_none() && entry.name.as_str() != "$schema"
                };
                let given = object.properties.iter().filter(meant);
                self.table(given.map(|entry| {
                    Ok((
                        entry.name.as_str().to_owned(),
                        entry.name.start()..entry.name.end(),
                        self.json_node(&entry.value)?,
                    ))
                }))?
            }
        };
        Ok(self.node(value, span))
    }
}
