//! The axes and the unit that someone else's data is in.

use crate::error::Result;
use crate::input::{Bounds, Node, Table};
use glam::{DMat3, DVec3};

const UNITS: [(&str, f64); 7] =
    [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("um", 1e-6), ("km", 1000.0), ("in", 0.0254), ("ft", 0.3048)];
/// For each way up, where the data's x, y and z point. All are turns, so nothing is mirrored.
const UPS: [(&str, [DVec3; 3]); 4] = [
    ("z", [DVec3::X, DVec3::Y, DVec3::Z]),
    ("y", [DVec3::X, DVec3::Z, DVec3::NEG_Y]),
    ("-z", [DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z]),
    ("-y", [DVec3::X, DVec3::NEG_Z, DVec3::Y]),
];

#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub turn: DMat3,
    /// In metres.
    pub unit: f64,
}

impl Axes {
    /// Reads an entry's `up` and `unit`.
    pub fn read(table: &Table, usual_up: &str) -> Result<Self> {
        let usual = UPS.iter().find(|up| up.0 == usual_up).unwrap_or(&UPS[0]).1;
        let [x, y, z] = table.read("up", |node| node.choice("up axis", &UPS))?.unwrap_or(usual);
        let unit = |node: &Node| match node.text() {
            Ok(_) => node.choice("unit", &UNITS),
            Err(_) => node.number(Bounds(1e-9, 1e6)),
        };
        Ok(Self { turn: DMat3::from_cols(x, y, z), unit: table.read("unit", unit)?.unwrap_or(1.0) })
    }

    /// Which of the data's axes is the vertical.
    pub fn vertical(&self) -> usize {
        if self.turn.y_axis.z == 0.0 { 2 } else { 1 }
    }
}
