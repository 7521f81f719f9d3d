//! A glTF file's bytes: its buffers, and the views of them, which may be compressed.

use super::{Read, item};
use crate::mesh::load::Files;
use crate::mesh::read::beside;
use gltf::json::{Index, Root, buffer::View};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// No stream of meshopt's is more than this many times smaller than what it holds.
const MAX_RATIO: usize = 1100;
const MAX_UNPACKED: usize = 2 << 30;

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: u32,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: String,
    #[serde(default)]
    filter: String,
}

impl Compressed {
    /// In words, as the filters need them aligned. `None` if the stream is damaged, or is not as it is described.
    fn decode(&self, packed: &[u8]) -> Option<Vec<u32>> {
        use meshopt::ffi::{
            meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence, meshopt_decodeVertexBuffer,
        };
        let (count, stride) = (self.count, self.byte_stride);
        let decode = match (&*self.mode, stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => meshopt_decodeVertexBuffer,
            ("TRIANGLES", 2 | 4) if count % 3 == 0 => meshopt_decodeIndexBuffer,
            ("INDICES", 2 | 4) => meshopt_decodeIndexSequence,
            _ => return None,
        };
        let mut words = vec![0_u32; (count * stride).div_ceil(4)];
        // SAFETY: there is room for `count` items of `stride` bytes, both are as each decoder requires, and the decoders
        // check the stream against its length.
        let status =
            unsafe { decode(words.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) };
        match (&*self.filter, stride) {
            _ if status != 0 => return None,
            ("" | "NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(&mut words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(&mut words)),
            _ => return None,
        }
        Some(words)
    }
}

/// What a URI holds, or the file that it names.
pub fn resolve(model: &Path, uri: &str, files: &mut Files) -> Read<Vec<u8>> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        return data.decode_to_vec().map(|found| found.0).map_err(|_| "a data URI is damaged".into());
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    files.read(&beside(model, &name)?).map_err(|cause| cause.to_string())
}

pub struct Buffers<'a> {
    root: &'a Root,
    /// One that only stands in for compressed views is empty.
    buffers: Vec<Cow<'a, [u8]>>,
    unpacked: HashMap<usize, Vec<u32>>,
    unpacked_bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn load(root: &'a Root, path: &Path, binary: Option<&'a [u8]>, files: &mut Files) -> Read<Self> {
        let (mut buffers, mut bytes) = (Vec::new(), 0);
        for (index, buffer) in root.buffers.iter().enumerate() {
            let is_stand_in =
                buffer.extensions.iter().any(|own| MESHOPT.iter().any(|name| own.others.contains_key(*name)));
            buffers.push(match (&buffer.uri, binary) {
                (Some(uri), _) if !is_stand_in => resolve(path, uri, files)?.into(),
                (None, Some(binary)) if index == 0 => binary.into(),
                _ => Cow::default(),
            });
            bytes += buffers[index].len();
            crate::mesh::document::within(bytes, MAX_UNPACKED, "or more bytes in its buffers")?;
        }
        Ok(Self { root, buffers, unpacked: HashMap::new(), unpacked_bytes: 0 })
    }

    fn range(&self, buffer: usize, offset: u64, length: u64) -> Read<&[u8]> {
        let whole = self
            .buffers
            .get(buffer)
            .ok_or_else(|| format!("it names buffer {buffer}, and has {} of them", self.buffers.len()))?;
        let part = || whole.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?);
        part().ok_or_else(|| {
            format!(
                "buffer {buffer} is cut off: it has {} bytes, and {length} from {offset} are wanted",
                whole.len()
            )
        })
    }

    /// A view's bytes, and the step from one item to the next if it states one.
    pub fn view(&mut self, index: Index<View>) -> Read<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let Some(stated) =
            view.extensions.iter().find_map(|own| MESHOPT.iter().find_map(|name| own.others.get(*name)))
        else {
            return Ok((
                self.range(view.buffer.value(), view.byte_offset.map_or(0, |at| at.0), view.byte_length.0)?,
                stride,
            ));
        };
        if !self.unpacked.contains_key(&index.value()) {
            let damaged = || format!("the compressed buffer view {index} is damaged");
            let own: Compressed = serde_json::from_value(stated.clone()).map_err(|_| damaged())?;
            let bytes = own.count.saturating_mul(own.byte_stride);
            self.unpacked_bytes = self.unpacked_bytes.saturating_add(bytes);
            let packed = self.range(own.buffer as usize, own.byte_offset, own.byte_length)?;
            let is_likely =
                bytes <= packed.len().saturating_mul(MAX_RATIO) && self.unpacked_bytes <= MAX_UNPACKED;
            let words = is_likely.then(|| own.decode(packed)).flatten().ok_or_else(damaged)?;
            self.unpacked.insert(index.value(), words);
        }
        Ok((bytemuck::cast_slice(&self.unpacked[&index.value()]), stride))
    }
}
