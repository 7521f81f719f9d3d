//! Times, lengths and amounts as a reader expects them.

use crate::scene::Reading;

const LENGTHS: [(&str, f64); 6] =
    [("km", 1e3), ("m", 1.0), ("cm", 1e-2), ("mm", 1e-3), ("µm", 1e-6), ("nm", 1e-9)];
const MOMENTS: [(&str, f64); 4] = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)];
const DAY: f64 = 86_400.0;

/// To six figures, with no zeros at the end.
pub fn amount(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if is_plain { (rounded + 0.0).to_string() } else { format!("{rounded:e}") }
}

pub fn length(metres: f64) -> String {
    let (unit, size) = LENGTHS.into_iter().find(|unit| metres >= unit.1 * 0.999_999).unwrap_or(LENGTHS[5]);
    format!("{} {unit}", amount(metres / size))
}

/// The greatest of 1, 2, 5, 10 and so on that is no more than this.
pub fn round_length(most: f64) -> f64 {
    let power = 10_f64.powf(most.log10().floor());
    [5.0, 2.0].into_iter().find(|times| times * power <= most).unwrap_or(1.0) * power
}

/// The decimals that a clock needs to change in nearly every frame.
fn decimals(step: f64) -> usize {
    (-(step * 2.1).log10()).ceil().clamp(0.0, 9.0) as usize
}

pub fn clock(reading: Reading) -> String {
    match reading {
        Reading::Step(number) => format!("step {}", (number * 1e6).round() / 1e6 + 0.0),
        Reading::Date { now, step } => {
            let pattern = match step {
                DAY.. => "%Y-%m-%d".into(),
                60.0.. => "%Y-%m-%d %H:%M".into(),
                _ if decimals(step) == 0 => "%Y-%m-%d %H:%M:%S".into(),
                _ => format!("%Y-%m-%d %H:%M:%S%.{}f", decimals(step).min(6)),
            };
            let time = jiff::Timestamp::from_microsecond((now * 1e6).round() as i64);
            time.map(|time| time.strftime(&pattern).to_string()).unwrap_or_default()
        }
        Reading::Seconds { now, step } if step >= 10.0 && now >= 0.0 => {
            let whole = now.round() as u64;
            let days = if whole >= DAY as u64 { format!("{} d ", whole / DAY as u64) } else { String::new() };
            format!("{days}{}:{:02}:{:02}", whole / 3600 % 24, whole / 60 % 60, whole % 60)
        }
        Reading::Seconds { now, step } => {
            let (unit, size) = MOMENTS.into_iter().find(|unit| step >= unit.1 / 1000.0).unwrap_or(MOMENTS[3]);
            format!("{:.*} {unit}", decimals(step / size), now / size + 0.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_has_the_digits_that_change_and_a_length_its_usual_unit() {
        let seconds = |now, step| clock(Reading::Seconds { now, step });
        assert_eq!(
            [seconds(1.26, 1.0 / 12.0), seconds(1.24, 0.04), seconds(7.0, 1.0)],
            ["1.3 s", "1.24 s", "7 s"]
        );
        assert_eq!([seconds(0.0125, 1e-4), seconds(90_061.0, 60.0)], ["12.5 ms", "1 d 1:01:01"]);
        let date = |step| clock(Reading::Date { now: 1_590_969_599.5, step });
        assert_eq!(
            [date(0.1), date(600.0), date(DAY)],
            ["2020-05-31 23:59:59.5", "2020-05-31 23:59", "2020-05-31"]
        );
        assert_eq!(
            [7.3, 0.29, 1999.0, 6e-5].map(|most| length(round_length(most))),
            ["5 m", "20 cm", "1 km", "50 µm"]
        );
        assert_eq!([0.1 + 0.2, -0.0, 2.5e9].map(amount), ["0.3", "0", "2.5e9"]);
    }
}
