//! Lets tests do to a device what real ones do: get lost, drop work, and round differently.

use naga::{BinaryOperator as Operator, Expression, MathFunction, ScalarKind, TypeInner};
use std::cell::Cell;
use std::sync::atomic::AtomicBool;

/// While it is set, each new device is destroyed at once.
pub static LOSE_NEW_DEVICES: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The next dispatch of this entry point that this thread records is left out.
    pub static ABANDON: Cell<Option<&'static str>> = const { Cell::new(None) };
}

pub(super) fn abandons(entry: &str) -> bool {
    ABANDON.get() == Some(entry) && ABANDON.take().is_some()
}

/// A result is moved by a number of units in its last place that follows from its bits, unless it is plainly exact.
const JITTER: &str = "
fn jitter1(v: f32, most: u32) -> f32 {
    let bits = bitcast<u32>(v);
    let moved = bits + ((bits * 2654435761u) >> 16u) % (2u * most + 1u) - most;
    return select(bitcast<f32>(moved), v, (bits & 0xffu) == 0u);
}
fn jitter2(v: vec2f, most: u32) -> vec2f { return vec2f(jitter1(v.x, most), jitter1(v.y, most)); }
fn jitter3(v: vec3f, most: u32) -> vec3f { return vec3f(jitter2(v.xy, most), jitter1(v.z, most)); }
fn jitter4(v: vec4f, most: u32) -> vec4f { return vec4f(jitter2(v.xy, most), jitter2(v.zw, most)); }
";

/// Moves each quotient and root by up to two units, and by up to one each product that could be fused with a sum.
fn jitter(mut source: String) -> String {
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
    let mut insertions = Vec::new();
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(n, entry)| (&entry.function, info.get_entry_point(n)));
    for (function, types) in functions.chain(entries) {
        let (expressions, mut moved) = (&function.expressions, Vec::new());
        for (own, expression) in expressions.iter() {
            match *expression {
                Expression::Binary { op: Operator::Divide, .. }
                | Expression::Math { fun: MathFunction::Sqrt, .. } => moved.push((own, 2)),
                Expression::Binary { op: Operator::Add | Operator::Subtract, left, right } => {
                    let is_product = |&side: &_| {
                        matches!(expressions[side], Expression::Binary { op: Operator::Multiply, .. })
                    };
                    moved.extend([right, left].into_iter().find(is_product).map(|product| (product, 1)));
                }
                _ => {}
            }
        }
        moved.sort();
        moved.dedup();
        for (own, most) in moved {
            let width = match *types[own].ty.inner_with(&module.types) {
                TypeInner::Scalar(scalar) if scalar.kind == ScalarKind::Float => 1,
                TypeInner::Vector { size, scalar } if scalar.kind == ScalarKind::Float => size as u8,
                _ => continue,
            };
            let mut span = expressions.get_span(own).to_range().unwrap();
            // The span of a call is only its name.
            while source[span.end..].starts_with('(')
                || source[span.clone()].matches('(').count() > source[span.clone()].matches(')').count()
            {
                span.end += 1;
            }
            insertions.push((span.start, usize::MAX - span.end, format!("jitter{width}(")));
            insertions.push((span.end, span.len(), format!(", {most}u)")));
        }
    }
    insertions.sort();
    insertions.iter().rev().for_each(|(at, _, text)| source.insert_str(*at, text));
    source + JITTER
}

impl super::Gpu {
    /// A device of its own, whose shaders round as badly as a GPU may.
    pub fn jittered() -> Self {
        let mut gpu = Self::start(Self::find(None).unwrap()).unwrap();
        gpu.edit = jitter;
        gpu
    }

    pub fn destroy(&self) {
        self.device.destroy();
    }
}

/// The tests of a process share one device, so one that destroys it runs again in a process of its own.
pub fn alone(test: impl FnOnce()) {
    const MARK: &str = "DOTFORM_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let ran = again.args(["--exact", &name]).env(MARK, "1").output().unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(
        ran.status.success() && said.contains("1 passed"),
        "{said}{}",
        String::from_utf8_lossy(&ran.stderr)
    );
}

#[test]
fn jitter_reaches_quotients_roots_and_fusable_products_of_reals_only() {
    let edited = jitter(
        "fn f(a: f32, v: vec2f, n: u32) -> vec2f { return v * sqrt(a * a + 1.0) / f32(n / 2u) * a; }".into(),
    );
    assert!(
        edited.contains("jitter2(v * jitter1(sqrt(jitter1(a * a, 1u) + 1.0), 2u) / f32(n / 2u), 2u) * a;"),
        "{edited}"
    );
}
