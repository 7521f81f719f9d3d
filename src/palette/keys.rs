//! The keys of a material.

use super::Hour;
use crate::input::Form::*;
use crate::input::{ToData, number, specs, tables};

specs! {
    /// A new material, or new colours for one that exists. Colours are written as in `"#8a6f30"`.
    pub struct Material = new;
}

impl Material {
    /// Other `steps` for one hour.
    #[must_use]
    pub fn steps_at(mut self, hour: Hour, steps: &[&str]) -> Self {
        self.0.put_named("hours", Hour::NAMES[hour as usize], steps.to_data());
        self
    }
}

tables! {
    MATERIAL with [RAMP] for [Material] {
        /// The main lit step, as it looks in the morning.
        color(&str): Colour;
        /// The same as `color`.
        colour: Colour;
        /// An index into the palette file for each step.
        pin(&[u32]): List(&Whole(0, 65_535));
    }
    RAMP for [Material] {
        /// 1 to 10 colours, darkest first.
        steps(&[&str]): List(&Colour);
        /// 1 to 10 lightnesses (L*), darkest first.
        values(&[f64]): List(&number(0.0, 100.0));
        /// Other `values` for that hour.
        overcast(&[f64]): List(&number(0.0, 100.0));
        /// OKLab [a, b] for the `values`.
        chroma([f64; 2]): Tuple("[a, b]", &number(-0.5, 0.5));
        /// OKLab [a, b] for the shadow steps.
        shadow_chroma([f64; 2]): Tuple("[a, b]", &number(-0.5, 0.5));
        /// The first step in the sun, counted from 0.
        first_lit(u32): Whole(0, 9);
        /// Lets hours other than morning shift the `steps`.
        tint(bool): Flag;
        /// Other `steps` for any hour.
        hours: Named(&List(&Colour));
    }
}
