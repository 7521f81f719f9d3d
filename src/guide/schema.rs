//! Writes the JSON Schema of a file from the declarations of its keys.

use super::Inventory;
use crate::input::{Data, Form, NameKind, RANGE, RANGES, TableDef};
use crate::{scene, species};
use serde_json::{Map, Value, json};

/// A kind of file that users write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Document {
    /// What a picture shows.
    Scene,
    /// A skeleton with its flesh, colours, poses and glyph.
    Species,
}

impl Document {
    /// Its JSON Schema (draft 7), from which editors complete and check keys.
    pub fn schema(self) -> String {
        // A species is made of tubes, or wraps a model.
        let (title, kinds): (_, &[&TableDef]) = match self {
            Self::Scene => ("dotform scene", &[&scene::spec::FILE]),
            Self::Species => ("dotform species", &[&species::keys::FILE, &species::MODEL_SPECIES]),
        };
        let mut writer = Writer { document: self, inventory: Inventory::built_in(), definitions: Map::new() };
        let file = |kind: &&TableDef| {
            let mut file = writer.table(kind);
            file["properties"]["$schema"] =
                json!({ "type": "string", "description": "Where an editor finds this schema." });
            file
        };
        let mut schema = any_of(kinds.iter().map(file).collect());
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        (schema["title"], schema["definitions"]) = (title.into(), writer.definitions.into());
        format!("{schema:#}")
    }
}

struct Writer {
    document: Document,
    inventory: Inventory,
    definitions: Map<String, Value>,
}

/// A whole number is written with no point.
fn number(n: f64) -> Value {
    if n.fract() == 0.0 && n.abs() < 1e15 { (n as i64).into() } else { n.into() }
}

fn value(data: &Data) -> Value {
    match data {
        Data::Whole(n) => number(*n as f64),
        Data::Real(n) => number(*n),
        Data::Flag(flag) => (*flag).into(),
        Data::Text(text) => text.clone().into(),
        Data::List(items) => items.iter().map(value).collect(),
        Data::Table(_) => json!({}),
    }
}

fn any_of(mut forms: Vec<Value>) -> Value {
    if forms.len() == 1 { forms.remove(0) } else { json!({ "anyOf": forms }) }
}

fn list(item: &Value) -> Value {
    json!({ "type": "array", "items": item })
}

fn tuple(min: usize, max: usize, item: &Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": min, "maxItems": max })
}

impl Writer {
    fn table(&mut self, def: &TableDef) -> Value {
        let mut keys = Map::new();
        for key in def.keys() {
            let mut schema = self.form(&key.form, def.is_with(&RANGES));
            // Draft 7 ignores whatever stands beside a reference.
            if schema.get("$ref").is_some() {
                schema = json!({ "allOf": [schema] });
            }
            schema["description"] = key.description.trim().into();
            // What a species leaves out may come from the file that it extends.
            if let Some(default) = key.default.filter(|_| self.document == Document::Scene) {
                schema["default"] = value(&default());
            }
            keys.insert(key.name.into(), schema);
        }
        let mut table = json!({ "type": "object", "properties": keys, "additionalProperties": false });
        if !def.needs.is_empty() {
            table["required"] = def.needs.into();
        }
        table
    }

    fn form(&mut self, form: &Form, ranges: bool) -> Value {
        match *form {
            Form::Number(bounds) => {
                json!({ "type": "number", "minimum": number(bounds.0), "maximum": number(bounds.1) })
            }
            // Many readers of JSON would round the bounds of a seed.
            Form::Whole(_, max) if max > 1 << 53 => json!({ "type": "integer" }),
            Form::Whole(min, max) => {
                json!({ "type": "integer", "minimum": min as i64, "maximum": max as i64 })
            }
            Form::Flag => json!({ "type": "boolean" }),
            Form::Text => json!({ "type": "string" }),
            Form::Colour => json!({ "type": "string", "pattern": "^#?([0-9a-fA-F]{3}){1,2}$" }),
            Form::Point(bounds) => tuple(2, 3, &self.form(&Form::Number(bounds), false)),
            Form::Any => json!({}),
            Form::Words(words) => json!({ "type": "string", "enum": words }),
            Form::Names(kind) => {
                any_of(vec![json!({ "enum": self.names(kind) }), json!({ "type": "string" })])
            }
            Form::Tuple(pattern, item) => {
                let count = pattern.split(',').count();
                tuple(count, count, &self.form(item, ranges))
            }
            Form::List(item) => list(&self.form(item, ranges)),
            Form::Several(item) => {
                let item = self.form(item, ranges);
                any_of(vec![list(&item), item])
            }
            Form::Named(item) => {
                let item = self.form(item, ranges);
                self.removable(json!({ "type": "object", "additionalProperties": item }))
            }
            Form::Either(forms) => any_of(forms.iter().map(|form| self.form(form, ranges)).collect()),
            Form::Varied(one) if !ranges => self.form(one, ranges),
            Form::Varied(one @ (Form::Number(_) | Form::Whole(..))) => {
                let (one, mut range) = (self.form(one, ranges), self.table(&RANGE));
                (range["properties"]["from"], range["properties"]["to"]) = (one.clone(), one.clone());
                any_of(vec![tuple(2, 2, &one), range, one])
            }
            Form::Varied(one) => self.form(&Form::Several(one), ranges),
            Form::Keys(def) => {
                let name = def.name.to_lowercase();
                if !self.definitions.contains_key(&name) {
                    // It is entered first, since a variant has variants among its keys.
                    self.definitions.insert(name.clone(), Value::Null);
                    self.definitions[&name] = self.table(def);
                }
                self.removable(json!({ "$ref": format!("#/definitions/{name}") }))
            }
        }
    }

    /// In a species file, `false` takes away a table of the file that it extends.
    fn removable(&self, table: Value) -> Value {
        if self.document == Document::Species {
            any_of(vec![table, json!({ "const": false })])
        } else {
            table
        }
    }

    fn names(&self, kind: NameKind) -> Vec<String> {
        let Inventory { species, materials, stamps, .. } = &self.inventory;
        let species = species.iter().cloned();
        let mut names: Vec<String> = match kind {
            NameKind::Material => materials.clone(),
            NameKind::Stamp => stamps.clone(),
            NameKind::Species => species.map(|own| own.name).collect(),
            NameKind::Variant => species.flat_map(|own| own.variants).collect(),
            NameKind::Coat => species.flat_map(|own| own.coats).collect(),
            NameKind::Pose => species.flat_map(|own| own.poses).collect(),
        };
        names.sort();
        names.dedup();
        names
    }
}
