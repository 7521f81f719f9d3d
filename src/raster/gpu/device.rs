//! An open device and its pipelines.

use super::adapter::{Found, choose};
use crate::error::{Error, Result};
use crate::raster::Adapter;
use crate::raster::layout::{Kind, wgsl_constants};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// The shaders as one module.
pub fn source() -> String {
    wgsl_constants()
        + concat!(
            include_str!("../../../shaders/layout.wgsl"),
            include_str!("../../../shaders/ray.wgsl"),
            include_str!("../../../shaders/cone.wgsl"),
            include_str!("../../../shaders/stone.wgsl"),
            include_str!("../../../shaders/trace.wgsl"),
            include_str!("../../../shaders/footprint.wgsl"),
            include_str!("../../../shaders/shadow.wgsl"),
            include_str!("../../../shaders/resolve.wgsl"),
        )
}

pub struct Gpu {
    pub adapter: Adapter,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    module: wgpu::ShaderModule,
    pipelines: Mutex<HashMap<(&'static str, Kind), wgpu::ComputePipeline>>,
    /// The first thing that went wrong. wgpu reports it from a callback, and would otherwise panic.
    fault: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    /// The adapter that `open` would use.
    pub fn find(wanted: Option<&str>) -> Result<&'static Adapter> {
        choose(wanted).map(|found| &found.adapter)
    }

    /// Opens an adapter by index or name, or the best one. A process shares one device to an adapter for
    /// as long as that device is sound.
    pub fn open(wanted: Option<&str>) -> Result<Arc<Self>> {
        static OPEN: Mutex<Vec<Arc<Gpu>>> = Mutex::new(Vec::new());
        let Found { adapter, handle, .. } = choose(wanted)?;
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|gpu| gpu.check().is_ok());
        if let Some(gpu) = open.iter().find(|gpu| gpu.adapter == *adapter) {
            return Ok(gpu.clone());
        }
        let gpu = Arc::new(Self::start(adapter, handle)?);
        open.push(gpu.clone());
        Ok(gpu)
    }

    fn start(adapter: &Adapter, handle: &wgpu::Adapter) -> Result<Self> {
        let request = wgpu::DeviceDescriptor { required_limits: handle.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(handle.request_device(&request))
            .map_err(|cause| Error::device(format!("cannot open {}: {cause}", adapter.name)))?;
        let fault = Arc::new(Mutex::new(None));
        let note = |fault: &Mutex<Option<String>>, text: String| {
            fault.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(text);
        };
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| note(&on_error, error.to_string())));
        device
            .set_device_lost_callback(move |_, text| note(&on_loss, format!("the device was lost. {text}")));
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("rasterizer"),
            source: wgpu::ShaderSource::Wgsl(source().into()),
        });
        let gpu =
            Self { adapter: adapter.clone(), device, queue, module, pipelines: Mutex::default(), fault };
        #[cfg(test)]
        if super::fault_injection::LOSE_NEW_DEVICES.load(std::sync::atomic::Ordering::Relaxed) {
            gpu.destroy();
        }
        gpu.check().map(|()| gpu)
    }

    pub(super) fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::device(format!("{} failed: {cause}", self.adapter.name))
    }

    /// A failure of the device itself. A readback can show one before wgpu's callback has run, and a second try
    /// must not be given this device again.
    pub(super) fn mark_lost(&self, cause: impl std::fmt::Display) -> Error {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| cause.to_string());
        self.failure(cause)
    }

    pub fn check(&self) -> Result<()> {
        let fault = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        fault.as_ref().map_or(Ok(()), |cause| Err(self.failure(cause)))
    }

    /// Compiled when first needed: a scene without stones never pays for their shaders.
    pub(super) fn pipeline(&self, entry: &'static str, kind: Kind) -> wgpu::ComputePipeline {
        let compile = || {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[("KIND", f64::from(kind as u32))],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        };
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        pipelines.entry((entry, kind)).or_insert_with(compile).clone()
    }
}
