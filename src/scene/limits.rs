//! Refuses lists that would take too long to work through, before any of them is.

use super::spec::PILE;
use crate::error::Result;
use crate::input::{Node, Table};

/// Each scatter has a grid of its own to clear, and each table or capture is a file to read.
const MAX_ENTRIES: [(&str, usize); 3] = [("scatter", 10_000), ("table", 1000), ("bvh", 1000)];
/// Each object that is laid on the others looks at all that lie under it.
const MAX_PILED: usize = 10_000;

pub fn check(file: &Table) -> Result<()> {
    for (list, most) in MAX_ENTRIES {
        if let Some(extra) = file.each(list).get(most) {
            return Err(extra.error(format!("a scene may have {most} `{list}` entries at most")));
        }
    }
    let piled =
        |node: &&Node| node.unchecked_table(&PILE).and_then(|table| table.flag("pile")).unwrap_or(false);
    match file.each("stone").iter().chain(file.each("log")).filter(piled).nth(MAX_PILED) {
        Some(extra) => {
            Err(extra.error(format!("{MAX_PILED} objects at most may be piled one by one: use a scatter")))
        }
        None => Ok(()),
    }
}
