//! Tells the user what a table's columns were taken for, and which of its entry's keys have nothing to act on.

use super::clock::Counting;
use super::reader::Reader;

impl Reader<'_> {
    pub fn file_name(&self) -> String {
        self.layout.csv.path.display().to_string()
    }

    /// Such as "`id` as name, `x/cm` as x in cm".
    fn meanings(&self) -> String {
        let (layout, csv) = (&self.layout, &self.layout.csv);
        let mut found = layout.found.0.clone();
        found.sort_by_key(|own| own.1);
        let meaning = |(key, column): &(String, usize)| {
            let detail = match (key.as_str(), &layout.units[*column]) {
                ("frame", _) => layout.rate.map(|rate| format!(" at {rate} a second")),
                ("heading", _) => Some(format!(" in {}", self.angles.described())),
                ("x" | "y" | "z" | "at", _) if self.entry.get("unit").is_some() => None,
                ("x" | "y" | "z" | "at", unit) => {
                    unit.as_deref().or(layout.tool.unit).map(|unit| format!(" in {unit}"))
                }
                ("time", unit) => unit.as_ref().map(|unit| format!(" in {unit}")),
                _ => None,
            };
            format!("{} as {}{}", csv.called(*column), key.replace('_', " "), detail.unwrap_or_default())
        };
        let mut joints: Vec<&str> = Vec::new();
        for part in &layout.parts {
            joints.extend(Some(part.joint.as_str()).filter(|joint| !joints.contains(joint)));
        }
        let joints = (!joints.is_empty()).then(|| format!("`{}` as joints", joints.join("`, `")));
        let notes = [
            (self.is_y_down, "y points down"),
            (self.is_in_pixels, "a pixel is taken for 1 cm, unless you give `unit`"),
        ];
        let notes = notes.iter().filter(|note| note.0).map(|note| format!("; {}", note.1));
        found.iter().map(meaning).chain(joints).collect::<Vec<_>>().join(", ") + &notes.collect::<String>()
    }

    /// `known` are all the columns that this kind of table can have. What each was taken for is said where any was
    /// guessed, or `always`.
    pub(super) fn remark_on_columns(&mut self, known: &[&str], always: bool) {
        let (layout, csv, file) = (&self.layout, &self.layout.csv, self.file_name());
        let is_used = |n: usize| {
            let of_part =
                |part: &super::keypoints::Part| part.place.contains(&Some(n)) || part.likelihood == Some(n);
            layout.found.uses(n)
                || self.tints.column == Some(n)
                || self.hidden.is_some_and(|own| own.0 == n)
                || layout.parts.iter().any(of_part)
        };
        let skipped = (0..csv.header.len()).filter(|&n| !csv.header[n].is_empty() && !is_used(n));
        let skipped = skipped.map(|n| csv.called(n)).collect::<Vec<_>>().join(", ");
        let mut remarks = Vec::new();
        if layout.is_guessed || always {
            let tool = if layout.tool.name.is_empty() {
                String::new()
            } else {
                format!(", in the layout of {}", layout.tool.name)
            };
            let skipped =
                if skipped.is_empty() { skipped } else { format!("; skipped the columns {skipped}") };
            remarks.push(format!("{file}{tool}: took {}{skipped}", self.meanings()));
        } else if !skipped.is_empty() {
            remarks.push(format!("{file}: skipped the columns {skipped}. Known: {}", known.join(", ")));
        }
        remarks.extend(layout.doubtful.0.iter().map(|(key, column)| {
            let name = &csv.header[*column];
            format!("{file}: if `{name}` is each row's {key}, say so with `columns = {{ {key} = {name:?} }}`")
        }));
        self.remarks.extend(remarks);
    }

    pub(super) fn remark_on_idle_keys(&mut self) {
        let (found, counting) = (&self.layout.found, self.clock.counting);
        let has_likelihoods = self.layout.parts.iter().any(|part| part.likelihood.is_some());
        let keys = [
            ("frame_step", matches!(counting, Counting::Steps(_)), "a `frame` column"),
            ("speed", matches!(counting, Counting::Seconds(_)), "a `time` column"),
            ("wrap", counting != Counting::Nothing, "a `frame` or `time` column"),
            ("origin", found.get("lon").is_some(), "places in `lon` and `lat`, and none in `x` and `y`"),
            ("up", found.get("lon").is_none(), "places in `x`, `y` and `z`"),
            ("angles", found.get("heading").is_some(), "a `heading` column"),
            ("mark_material", found.get("mark").is_some(), "a `mark` column"),
            ("min_likelihood", has_likelihoods, "keypoints that have likelihoods"),
        ];
        for (key, _, needed) in keys.into_iter().filter(|key| !key.1) {
            let remark = |node: &crate::input::Node| {
                node.error(format!("`{key}` does nothing here: it needs {needed}"))
            };
            self.remarks.extend(self.entry.get(key).map(|node| remark(node).to_string()));
        }
    }
}
