//! Numbers for the names that a table gives its individuals, joints and classes.

use std::collections::HashMap;

#[derive(Default)]
pub struct Labels {
    /// In order of first appearance, as they are matched.
    pub list: Vec<String>,
    /// The same, as they were first spelt.
    pub spelt: Vec<String>,
    /// By every spelling seen, so that most rows cost one look-up.
    numbers: HashMap<String, u32>,
}

/// Names match in any letter case, and `3.0` is `3`: a data frame writes whole numbers so in a column with gaps.
pub fn matched(text: &str) -> String {
    let whole = text.split_once(['.', ',']).filter(|(_, part)| part.bytes().all(|digit| digit == b'0'));
    let whole = whole.map(|(whole, _)| whole).filter(|whole| whole.parse::<i64>().is_ok());
    crate::input::folded(whole.unwrap_or(text)).replace('−', "-")
}

impl Labels {
    pub fn number(&mut self, text: &str) -> u32 {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        let number = *self.numbers.entry(matched(text)).or_insert_with_key(|name| {
            self.spelt.push(if crate::input::folded(text) == *name { text.into() } else { name.clone() });
            self.list.push(name.clone());
            self.list.len() as u32 - 1
        });
        self.numbers.insert(text.to_owned(), number);
        number
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        self.numbers.get(&matched(text)).copied()
    }

    /// Each one's place in an order that the order of the rows cannot change, and in which 9 comes before 10.
    pub fn ranks(&self) -> Vec<u32> {
        let mut order: Vec<usize> = (0..self.list.len()).collect();
        order.sort_by_cached_key(|&n| (self.list[n].parse::<i64>().unwrap_or(i64::MAX), &self.list[n]));
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, n)| ranks[n] = rank);
        ranks
    }
}
