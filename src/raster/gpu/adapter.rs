//! Finds adapters, and picks one.

use crate::error::{Error, Result};
use serde::Serialize;
use std::sync::OnceLock;

/// What to do about a machine with no adapter.
const INSTALL: &str = "install your GPU's Vulkan driver, or a software one (Debian and Ubuntu: \
                       `apt install mesa-vulkan-drivers`), or use the CPU back end";

/// A device that can run the shaders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// Its place in the list, which tells twin cards apart.
    pub index: usize,
    /// The name that its driver gives it.
    pub name: String,
    /// The driver, its version and the graphics API.
    pub driver: String,
    /// False for a software adapter, such as lavapipe.
    pub hardware: bool,
}

/// Every adapter. There is one instance to a process, because some drivers crash if two start at once.
fn found() -> &'static [(Adapter, wgpu::Adapter)] {
    static FOUND: OnceLock<Vec<(Adapter, wgpu::Adapter)>> = OnceLock::new();
    FOUND.get_or_init(|| {
        let flags = wgpu::InstanceFlags::empty();
        let options =
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let handles =
            pollster::block_on(wgpu::Instance::new(options).enumerate_adapters(wgpu::Backends::PRIMARY));
        let describe = |(index, handle): (usize, wgpu::Adapter)| {
            let info = handle.get_info();
            let driver =
                format!("{} {} ({:?})", info.driver, info.driver_info, info.backend).trim().to_owned();
            (
                Adapter {
                    index,
                    name: info.name,
                    driver,
                    hardware: info.device_type != wgpu::DeviceType::Cpu,
                },
                handle,
            )
        };
        handles.into_iter().enumerate().map(describe).collect()
    })
}

/// Lists the adapters on this machine.
pub fn adapters() -> Vec<Adapter> {
    found().iter().map(|(adapter, _)| adapter.clone()).collect()
}

/// The adapter with this index or with this in its name. Left to choose, it takes a discrete card first and
/// a software adapter last.
pub fn choose(wanted: Option<&str>) -> Result<&'static (Adapter, wgpu::Adapter)> {
    let matches = |adapter: &Adapter| match wanted.map(|wanted| (wanted.parse::<usize>(), wanted)) {
        Some((Ok(index), _)) if index < found().len() || index < 100 => adapter.index == index,
        Some((_, name)) => adapter.name.to_lowercase().contains(&name.to_lowercase()),
        None => true,
    };
    let rank = |(adapter, handle): &&(Adapter, wgpu::Adapter)| {
        (!adapter.hardware, handle.get_info().device_type != wgpu::DeviceType::DiscreteGpu)
    };
    found().iter().filter(|(adapter, _)| matches(adapter)).min_by_key(rank).ok_or_else(|| match wanted {
        Some(wanted) if !found().is_empty() => {
            let names: Vec<_> = found().iter().map(|(a, _)| format!("{} is {}", a.index, a.name)).collect();
            Error::input(format!("no adapter matches {wanted:?}: {}", names.join(", ")))
        }
        _ => Error::device(format!("no GPU adapter was found: {INSTALL}")),
    })
}
