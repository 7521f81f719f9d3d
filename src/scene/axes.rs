//! The axes and the unit that someone else's data is in.

use super::spec::{Unit, Up};
use crate::error::Result;
use crate::input::{Node, Table};
use glam::{DMat3, DVec3};

/// Where the data's x, y and z point. All are turns, so nothing is mirrored.
fn turn(up: Up) -> DMat3 {
    let (y, z) = match up {
        Up::Z => (DVec3::Y, DVec3::Z),
        Up::Y => (DVec3::Z, DVec3::NEG_Y),
        Up::MinusZ => (DVec3::NEG_Y, DVec3::NEG_Z),
        Up::MinusY => (DVec3::NEG_Z, DVec3::Y),
    };
    DMat3::from_cols(DVec3::X, y, z)
}

#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub turn: DMat3,
    /// In metres.
    pub unit: f64,
}

impl Axes {
    /// Reads an entry's `up` and `unit`.
    pub fn read(table: &Table, usual_up: Up) -> Result<Self> {
        let up = table.read("up", |node| node.named("up axis"))?.unwrap_or(usual_up);
        let unit = |node: &Node| match node.is_text() {
            true => node.named("unit").map(Unit::metres),
            false => node.number(table.bounds("unit")),
        };
        Ok(Self { turn: turn(up), unit: table.read("unit", unit)?.unwrap_or(1.0) })
    }

    /// Which of the data's axes is the vertical.
    pub fn vertical(&self) -> usize {
        if self.turn.y_axis.z == 0.0 { 2 } else { 1 }
    }
}
