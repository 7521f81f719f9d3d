//! What other tools call our columns, and the units that they write beside the names.

/// Each list is in order of trust. Names are compared with no unit and no punctuation.
const NAME: &str = "individuallocalidentifier trackid track agentid agent pedestrianid persid pedid personid animalid \
                    individualid individual animal particle who uniqueid vehicleid objectid trajectoryid trajid \
                    taglocalidentifier tagid id";
const FRAME: &str =
    "frameid frameidx frameindex framenumber frameno fr fnum step timestep tick ticks iteration";
const TIME: &str = "time timestamp t simtime datetime positiont seconds timesteptime date";
const LON: &str = "lon long lng longitude locationlong";
const LAT: &str = "lat latitude locationlat";
const AT: &str = "pos position location coordinates";
/// `*` stands for the axis.
const AXIS: &str = "* *cor position* pos* *pos *position *coord *coordinate location* centroid* *centroid center* \
                    *center vehicle* start*";
const MAP_AXES: [&str; 3] = ["easting utmeasting", "northing utmnorthing", ""];

const LENGTHS: [(&str, f64); 8] = [
    ("m meter meters metre metres", 1.0),
    ("cm", 0.01),
    ("mm", 0.001),
    ("um µm μm micron microns micrometer micrometre", 1e-6),
    ("nm", 1e-9),
    ("km", 1000.0),
    ("in inch inches", 0.0254),
    ("ft feet", 0.3048),
];
const TIMES: [(&str, f64); 6] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec millis milliseconds", 0.001),
    ("us µs μs", 1e-6),
    ("ns", 1e-9),
    ("min minutes", 60.0),
    ("h hr hour hours", 3600.0),
];
const OTHER_UNITS: &str = "px pixel pixels deg degrees degrees_east degrees_north rad radians";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own == word)
}

pub fn metres(unit: &str) -> Option<f64> {
    LENGTHS.iter().find(|known| lists(known.0, unit)).map(|known| known.1)
}

pub fn seconds(unit: &str) -> Option<f64> {
    TIMES.iter().find(|known| lists(known.0, unit)).map(|known| known.1)
}

pub fn is_unit(word: &str) -> bool {
    metres(word).or(seconds(word)).is_some() || lists(OTHER_UNITS, word)
}

/// A column's name in letters and digits alone, and the unit that follows it as in `x/cm`, `x (m)` or `time_ms`.
pub fn stem_and_unit(name: &str) -> (String, Option<&str>) {
    let bracketed = name.strip_suffix([')', ']']).and_then(|name| name.rsplit_once(['(', '[']));
    // `x_min` and `x_in` are seldom in minutes or inches.
    let suffixed =
        || name.rsplit_once(['/', '_']).filter(|(_, unit)| is_unit(unit) && !["min", "in"].contains(unit));
    let (stem, unit) = bracketed.or_else(suffixed).map_or((name, None), |(stem, unit)| (stem, Some(unit)));
    // Vadere adds the number of the processor that wrote each column.
    let stem =
        stem.split_once("_pid").filter(|(_, n)| n.parse::<u32>().is_ok()).map_or(stem, |(stem, _)| stem);
    (stem.chars().filter(|c| c.is_alphanumeric()).collect(), unit)
}

/// The stems that may stand for one of our columns.
pub fn of(ours: &str) -> Vec<String> {
    let list = match ours {
        "name" => NAME.into(),
        "frame" => format!("frame {FRAME}"),
        "time" => TIME.into(),
        "lon" => LON.into(),
        "lat" => LAT.into(),
        "at" => AT.into(),
        "x" | "y" | "z" => {
            format!("{} {}", AXIS.replace('*', ours), MAP_AXES[usize::from(ours.as_bytes()[0] - b'x')])
        }
        _ => ours.replace('_', ""),
    };
    list.split_whitespace().map(Into::into).collect()
}
