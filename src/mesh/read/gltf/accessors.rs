//! Reads glTF's typed arrays: strided, quantised or sparse.

use super::buffers::Buffers;
use super::{Read, item, valid};
use gltf::json::accessor::ComponentType;
use gltf::json::{Accessor, Index, Root, buffer::View};

/// Many things may use one array, and one that is sparse can be of any length. So all the numbers that are read are
/// counted, and those that no bytes stand for apart.
const MAX_NUMBERS: usize = 400_000_000;
const MAX_UNSTORED: usize = 4_000_000;

pub fn count(root: &Root, index: Index<Accessor>) -> Read<usize> {
    Ok(item(&root.accessors, index, "accessor")?.count.0.try_into().unwrap_or(usize::MAX))
}

/// A number as it is stored, or from 0 or −1 to 1 if it is `normalized`.
#[inline]
fn number(bytes: &[u8], kind: ComponentType, normalized: bool) -> f64 {
    let (value, most) = match kind {
        ComponentType::I8 => (f64::from(bytes[0] as i8), 127.0),
        ComponentType::U8 => (f64::from(bytes[0]), 255.0),
        ComponentType::I16 => (f64::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32_767.0),
        ComponentType::U16 => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65_535.0),
        ComponentType::U32 => return u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => return f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    };
    if normalized { (value / most).max(-1.0) } else { value }
}

/// Items that lie one after another in a view.
#[derive(Clone, Copy)]
struct Run {
    view: Index<View>,
    offset: u64,
    count: usize,
    width: usize,
    kind: ComponentType,
    normalized: bool,
}

pub struct Accessors<'a> {
    pub root: &'a Root,
    pub buffers: Buffers<'a>,
    numbers: usize,
}

impl<'a> Accessors<'a> {
    pub fn new(root: &'a Root, buffers: Buffers<'a>) -> Self {
        Self { root, buffers, numbers: 0 }
    }

    /// Numbers past an item's width are `filler`.
    fn run<T: Copy, const N: usize>(
        &mut self,
        run: Run,
        filler: T,
        convert: fn(f64) -> T,
    ) -> Read<Option<Vec<[T; N]>>> {
        let ((bytes, stride), size) = (self.buffers.view(run.view)?, run.kind.size());
        let stride = stride.unwrap_or(size * run.width);
        let needed = || {
            run.count
                .checked_sub(1)
                .map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size * run.width))
        };
        let Some(bytes) = (|| bytes.get(run.offset.try_into().ok()?..)?.get(..needed()?))() else {
            return Ok(None);
        };
        self.numbers += run.count * N;
        crate::mesh::document::within(self.numbers, MAX_NUMBERS, "or more numbers in its arrays")?;
        let part = |at: usize, n: usize| {
            if n < run.width {
                convert(number(&bytes[at + n * size..], run.kind, run.normalized))
            } else {
                filler
            }
        };
        Ok(Some((0..run.count).map(|item| std::array::from_fn(|n| part(item * stride, n))).collect()))
    }

    /// Each item must have `least` to `N` numbers.
    fn read<T: Copy, const N: usize>(
        &mut self,
        index: Index<Accessor>,
        least: usize,
        filler: T,
        convert: fn(f64) -> T,
    ) -> Read<Vec<[T; N]>> {
        let (own, count) = (item(&self.root.accessors, index, "accessor")?, count(self.root, index)?);
        let (kind, width) = (
            valid(&own.component_type, "a component type")?.0,
            valid(&own.type_, "an accessor's type")?.multiplicity(),
        );
        if !(least..=N).contains(&width) {
            return Err(format!("accessor {index} has {width} numbers to an item, where {N} are needed"));
        }
        let overrun =
            || format!("accessor {index} states {count} items, which is more than its buffer view holds");
        let run = |view, offset, count| Run { view, offset, count, width, kind, normalized: own.normalized };
        let mut items = match own.buffer_view {
            Some(view) => self
                .run(run(view, own.byte_offset.map_or(0, |at| at.0), count), filler, convert)?
                .ok_or_else(overrun)?,
            None if count > MAX_UNSTORED => return Err(overrun()),
            None => {
                self.numbers += count * N;
                crate::mesh::document::within(self.numbers, MAX_NUMBERS, "or more numbers in its arrays")?;
                vec![std::array::from_fn(|n| if n < width { convert(0.0) } else { filler }); count]
            }
        };
        if let Some(sparse) = &own.sparse {
            let (count, kind) = (
                sparse.count.0.try_into().unwrap_or(usize::MAX),
                valid(&sparse.indices.component_type, "a component type")?.0,
            );
            let places = Run {
                width: 1,
                kind,
                normalized: false,
                ..run(sparse.indices.buffer_view, sparse.indices.byte_offset.0, count)
            };
            let places = self.run::<usize, 1>(places, 0, |n| n as usize)?.ok_or_else(overrun)?;
            let values = self.run(
                run(sparse.values.buffer_view, sparse.values.byte_offset.0, count),
                filler,
                convert,
            )?;
            for ([place], value) in places.into_iter().zip(values.ok_or_else(overrun)?) {
                *items
                    .get_mut(place)
                    .ok_or_else(|| format!("the sparse accessor {index} has an index out of range"))? = value;
            }
        }
        Ok(items)
    }

    pub fn floats<const N: usize>(&mut self, index: Index<Accessor>) -> Read<Vec<[f32; N]>> {
        self.read(index, N, 0.0, |n| n as f32)
    }

    /// Of three numbers or four. A missing fourth is 1.
    pub fn vectors(&mut self, index: Index<Accessor>) -> Read<Vec<[f32; 4]>> {
        self.read(index, 3, 1.0, |n| n as f32)
    }

    pub fn wholes<const N: usize>(&mut self, index: Index<Accessor>) -> Read<Vec<[u32; N]>> {
        self.read(index, N, 0, |n| n as u32)
    }
}
