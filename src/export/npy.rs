//! The buffers as NumPy arrays, with their legend.

use super::write_file;
use crate::error::Result;
use crate::render::Buffers;
use npyz::WriterBuilder;
use std::path::Path;

impl Buffers {
    /// Writes each array that was asked for into a folder as `NAME.npy`, and the legend as `legend.json`.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        self.array(folder, "id", &self.id)?;
        self.array(folder, "coverage", &self.coverage)?;
        self.array(folder, "depth", &self.depth)?;
        self.array(folder, "normal", self.normal.as_flattened())?;
        self.array(folder, "footprint", &self.footprint)?;
        self.array(folder, "shaded", &self.shaded)?;
        self.array(folder, "object", &self.object)?;
        self.array(folder, "material", &self.material)?;
        self.array(folder, "step", &self.step)?;
        write_file(&folder.join("legend.json"), |out| Ok(serde_json::to_writer(out, &self.legend)?))
    }

    fn array<T: npyz::AutoSerialize>(&self, folder: &Path, name: &str, values: &[T]) -> Result<()> {
        let channels = values.len() as u64 / (u64::from(self.size.0) * u64::from(self.size.1));
        if channels == 0 {
            return Ok(());
        }
        let shape = [self.size.1.into(), self.size.0.into(), channels];
        write_file(&folder.join(format!("{name}.npy")), |out| {
            let options = npyz::WriteOptions::<T>::new()
                .default_dtype()
                .shape(&shape[..if channels > 1 { 3 } else { 2 }]);
            let mut writer = options.writer(out).begin_nd()?;
            values.iter().try_for_each(|value| writer.push(value))?;
            writer.finish()
        })
    }
}
