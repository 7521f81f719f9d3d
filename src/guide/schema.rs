//! Makes a JSON Schema from a list of keys in `assets/schema`. Tests hold those lists to the readers.
//!
//! Each table there is a table of the file, starting from `file`. `with` names tables whose keys it has too, and
//! `needs` its keys that cannot be left out. Every other entry is `[forms, description, default]`, with `|`
//! between forms:
//!
//! | form | is |
//! | --- | --- |
//! | `number`, `whole` | a number, perhaps followed by its least and greatest |
//! | `flag`, `text`, `colour`, `point`, `any` | |
//! | `words A B` | one of these |
//! | `names KIND` | any text, for which the built-in names of that kind are offered |
//! | `@TABLE` | that table |
//! | `list FORM`, `tuple N FORM`, `some FORM` | a list; one of N items; one item or a list |
//! | `named FORM` | a table whose keys are the user's own |
//! | `varied FORM` | also a range or a list, in a table that is `with` `ranges` |

use super::Inventory;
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
        format!("{:#}", schema_of(self))
    }
}

struct Maker {
    document: Document,
    tables: Value,
    inventory: Inventory,
    definitions: Map<String, Value>,
}

fn schema_of(document: Document) -> Value {
    let (title, keys) = match document {
        Document::Scene => ("dotform scene", include_str!("../../assets/schema/scene.toml")),
        Document::Species => ("dotform species", include_str!("../../assets/schema/species.toml")),
    };
    let tables = toml::from_str(keys).expect("the lists of keys are valid");
    let mut maker = Maker { document, tables, inventory: Inventory::built_in(), definitions: Map::new() };
    let mut schema = maker.table("file");
    schema["properties"]["$schema"] =
        json!({ "type": "string", "description": "Where an editor finds this schema." });
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    (schema["title"], schema["definitions"]) = (title.into(), maker.definitions.into());
    schema
}

fn words(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().unwrap_or_default().split_whitespace()
}

fn any_of(mut forms: Vec<Value>) -> Value {
    if forms.len() == 1 { forms.remove(0) } else { json!({ "anyOf": forms }) }
}

fn list(item: &Value) -> Value {
    json!({ "type": "array", "items": item })
}

fn tuple(least: usize, most: usize, item: &Value) -> Value {
    json!({ "type": "array", "items": item, "minItems": least, "maxItems": most })
}

fn closed(properties: Value, needs: Vec<&str>) -> Value {
    let mut table = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !needs.is_empty() {
        table["required"] = needs.into();
    }
    table
}

impl Maker {
    fn table(&mut self, name: &str) -> Value {
        let own = self.tables[name].clone();
        let ranges = words(&own["with"]).any(|word| word == "ranges");
        closed(self.keys(name, ranges).into(), words(&own["needs"]).collect())
    }

    fn keys(&mut self, name: &str, ranges: bool) -> Map<String, Value> {
        let (own, mut keys) = (self.tables[name].clone(), Map::new());
        for other in words(&own["with"]).filter(|&word| word != "ranges") {
            keys.extend(self.keys(other, ranges));
        }
        for (key, entry) in own.as_object().into_iter().flatten().filter(|(_, entry)| entry.is_array()) {
            let forms: Vec<&str> = words(&entry[0]).collect();
            let mut schema = self.forms(&forms.split(|&word| word == "|").collect::<Vec<_>>(), ranges);
            // Draft 7 ignores whatever stands beside a reference.
            if schema.get("$ref").is_some() {
                schema = json!({ "allOf": [schema] });
            }
            schema["description"] = entry[1].clone();
            if let Some(default) = entry.get(2) {
                schema["default"] = default.clone();
            }
            keys.insert(key.clone(), schema);
        }
        keys
    }

    /// Forms that all start with one container are one container, so that its items may differ in form.
    fn forms(&mut self, forms: &[&[&str]], ranges: bool) -> Value {
        let container = forms[0][0];
        if !["list", "some", "named"].contains(&container) || forms.iter().any(|form| form[0] != container) {
            return any_of(forms.iter().map(|form| self.form(form, ranges)).collect());
        }
        let item = self.forms(&forms.iter().map(|form| &form[1..]).collect::<Vec<_>>(), ranges);
        match container {
            "list" => list(&item),
            "some" => any_of(vec![list(&item), item]),
            _ => self.removable(json!({ "type": "object", "additionalProperties": item })),
        }
    }

    fn form(&mut self, form: &[&str], ranges: bool) -> Value {
        let number = |word: &str| serde_json::from_str::<Value>(word).expect("a bound is a number");
        let kind = if form[0] == "whole" { "integer" } else { "number" };
        match *form {
            ["number" | "whole"] => json!({ "type": kind }),
            ["number" | "whole", least, most] => {
                json!({ "type": kind, "minimum": number(least), "maximum": number(most) })
            }
            ["flag"] => json!({ "type": "boolean" }),
            ["text"] => json!({ "type": "string" }),
            ["colour"] => json!({ "type": "string", "pattern": "^#?([0-9a-fA-F]{3}){1,2}$" }),
            ["point"] => tuple(2, 3, &json!({ "type": "number" })),
            ["any"] => json!({}),
            ["words", ref words @ ..] => json!({ "type": "string", "enum": words }),
            ["names", kind] => any_of(vec![json!({ "enum": self.names(kind) }), json!({ "type": "string" })]),
            ["tuple", count, ref item @ ..] => {
                let count = count.parse().expect("a tuple has a length");
                tuple(count, count, &self.form(item, ranges))
            }
            ["list" | "some" | "named", ..] => self.forms(&[form], ranges),
            ["varied", ref one @ ..] => {
                let (numeric, one) = (["number", "whole"].contains(&one[0]), self.form(one, ranges));
                let range =
                    json!({ "from": one, "to": one, "skew": self.form(&["number", "-8", "8"], false) });
                any_of(match (ranges, numeric) {
                    (false, _) => vec![one],
                    (true, false) => vec![list(&one), one],
                    (true, true) => vec![tuple(2, 2, &one), closed(range, vec!["from", "to"]), one],
                })
            }
            _ => {
                let name = form[0].strip_prefix('@').expect("a form is one that is listed above");
                if !self.definitions.contains_key(name) {
                    // It is entered first, since a variant has variants among its keys.
                    self.definitions.insert(name.into(), Value::Null);
                    self.definitions[name] = self.table(name);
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

    fn names(&self, kind: &str) -> Vec<String> {
        let Inventory { species, materials, stamps, .. } = &self.inventory;
        let species = species.iter().cloned();
        let mut names: Vec<String> = match kind {
            "material" => materials.clone(),
            "stamp" => stamps.clone(),
            "species" => species.map(|own| own.name).collect(),
            "variant" => species.flat_map(|own| own.variants).collect(),
            "coat" => species.flat_map(|own| own.coats).collect(),
            "pose" => species.flat_map(|own| own.poses).collect(),
            _ => unreachable!("no names are of the kind `{kind}`"),
        };
        names.sort();
        names.dedup();
        names
    }
}
