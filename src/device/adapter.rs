//! What a user is told of a device.

use serde::Serialize;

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
    /// The card's PCI address, if its driver tells.
    pub pci: Option<String>,
    /// Whether this process may use it: false if `CUDA_VISIBLE_DEVICES`, `ROCR_VISIBLE_DEVICES` or
    /// `HIP_VISIBLE_DEVICES` leaves it out, and `None` if it cannot be told which cards they mean.
    pub allotted: Option<bool>,
}
