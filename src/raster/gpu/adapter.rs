//! Finds adapters, and picks one.

use super::visible_devices::{self, Card, Claim};
use crate::error::{Error, Result};
use crate::raster::Adapter;
use std::sync::OnceLock;

/// What to do about a machine with no adapter.
const INSTALL: &str = "install your GPU's Vulkan driver, or a software one (Debian and Ubuntu: \
                       `apt install mesa-vulkan-drivers`), or use the CPU back end";

pub struct Found {
    pub adapter: Adapter,
    pub handle: wgpu::Adapter,
    claim: Claim,
}

/// Every adapter. There is one instance to a process, because some drivers crash if two start at once.
fn found() -> &'static [Found] {
    static FOUND: OnceLock<Vec<Found>> = OnceLock::new();
    FOUND.get_or_init(|| {
        let flags = wgpu::InstanceFlags::empty();
        let options =
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let handles =
            pollster::block_on(wgpu::Instance::new(options).enumerate_adapters(wgpu::Backends::PRIMARY));
        let infos: Vec<wgpu::AdapterInfo> = handles.iter().map(wgpu::Adapter::get_info).collect();
        let hardware = |info: &wgpu::AdapterInfo| info.device_type != wgpu::DeviceType::Cpu;
        let pci =
            |info: &wgpu::AdapterInfo| Some(info.device_pci_bus_id.clone()).filter(|pci| !pci.is_empty());
        let card = |info: &wgpu::AdapterInfo| Card {
            vendor: if hardware(info) { info.vendor } else { 0 },
            model: info.device,
            pci: pci(info),
            uuid: pci(info)
                .filter(|_| info.vendor == visible_devices::NVIDIA)
                .and_then(|pci| visible_devices::nvidia_uuid(&pci)),
        };
        let claims = visible_devices::claims(&infos.iter().map(card).collect::<Vec<_>>(), |name| {
            std::env::var(name).ok()
        });
        let describe = |(index, (info, claim)): (usize, (&wgpu::AdapterInfo, &Claim))| Adapter {
            index,
            name: info.name.clone(),
            driver: format!("{} {} ({:?})", info.driver, info.driver_info, info.backend).trim().to_owned(),
            hardware: hardware(info),
            pci: pci(info),
            allotted: (!matches!(claim, Claim::Unknown(_))).then_some(!matches!(claim, Claim::Theirs(_))),
        };
        let adapters = infos.iter().zip(&claims).enumerate().map(describe);
        let all = adapters.zip(handles).zip(claims.iter().cloned());
        all.map(|((adapter, handle), claim)| Found { adapter, handle, claim }).collect()
    })
}

/// Lists the adapters on this machine.
pub fn adapters() -> Vec<Adapter> {
    found().iter().map(|Found { adapter, .. }| adapter.clone()).collect()
}

/// The adapter with this index or with this in its name. Left to choose, it takes the card that it was allotted,
/// or else a discrete card first and a software adapter last.
pub fn choose(wanted: Option<&str>) -> Result<&'static Found> {
    // A larger number is part of a name, as in `4090`.
    let index =
        wanted.and_then(|wanted| wanted.parse().ok()).filter(|&index: &usize| index < found().len().max(100));
    let matches = |adapter: &Adapter| match (index, wanted) {
        (Some(index), _) => adapter.index == index,
        (None, Some(name)) => adapter.name.to_lowercase().contains(&name.to_lowercase()),
        (None, None) => true,
    };
    let rank = |Found { adapter, handle, claim }: &&Found| {
        let discrete = handle.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        (adapter.allotted == Some(false), !adapter.hardware, *claim == Claim::Free, !discrete)
    };
    let best = found().iter().filter(|Found { adapter, .. }| matches(adapter)).min_by_key(rank);
    let names = || {
        found()
            .iter()
            .map(|Found { adapter: a, .. }| format!("{} is {}", a.index, a.name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let Some(best) = best else {
        return Err(match wanted {
            Some(wanted) if !found().is_empty() => {
                Error::input(format!("no adapter matches {wanted:?}: {}", names()))
            }
            _ => Error::device(format!("no GPU adapter was found: {INSTALL}")),
        });
    };
    let only_match = || found().iter().filter(|Found { adapter, .. }| matches(adapter)).count() == 1;
    match &best.claim {
        Claim::Theirs(stated) => Err(Error::device(format!(
            "adapter {}, {}, is not allotted to this job: {stated}",
            best.adapter.index, best.adapter.name
        ))),
        Claim::Unknown(stated) if wanted.is_none() || !only_match() => Err(Error::input(format!(
            "cannot tell which card {stated} means: give `--adapter INDEX`, where {}",
            names()
        ))),
        _ => Ok(best),
    }
}
