//! Which cards a scheduler has given this process. It says so in variables meant for CUDA and ROCm, which Vulkan
//! ignores, so without this a job could take another job's card.

pub const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;

/// The variables that are set for a vendor's cards. A later one counts among the cards that an earlier one leaves.
fn stated(vendor: u32, variable: impl Fn(&str) -> Option<String>) -> Vec<(&'static str, String)> {
    let [cuda, rocr, hip] = ["CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"]
        .map(|name| Some((name, variable(name)?)));
    match vendor {
        NVIDIA => cuda.into_iter().collect(),
        AMD => {
            // HIP takes CUDA's variable in place of its own. Slurm gives that the same list as ROCm's, and means it once.
            let cuda = cuda.filter(|cuda| rocr.as_ref().is_none_or(|rocr| rocr.1 != cuda.1));
            rocr.into_iter().chain(hip.or(cuda)).collect()
        }
        _ => Vec::new(),
    }
}

/// A PCI address as Linux writes it, from its domain, bus, device and function. A driver that knows none gives zeros.
#[cfg(any(test, target_os = "linux"))]
pub fn address(parts: [u32; 4]) -> Option<String> {
    let [domain, bus, device, function] = parts;
    (parts != [0; 4]).then(|| format!("{domain:04x}:{bus:02x}:{device:02x}.{function}"))
}

/// A hardware adapter. One card can show twice, under two drivers.
pub struct Card {
    pub vendor: u32,
    pub model: u32,
    pub pci: Option<String>,
    pub uuid: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// No variable speaks of it.
    Free,
    Ours,
    /// These two hold the variable, as `NAME=value`.
    Theirs(String),
    Unknown(String),
}

/// NVIDIA's Linux driver lists each card's UUID under its PCI address.
pub fn nvidia_uuid(pci: &str) -> Option<String> {
    let facts = std::fs::read_to_string(format!("/proc/driver/nvidia/gpus/{pci}/information")).ok()?;
    let uuid = facts.lines().find_map(|line| line.strip_prefix("GPU UUID:"))?.trim();
    (!uuid.contains('?')).then(|| uuid.to_lowercase())
}

/// Those of `cards` that a list of indices and UUIDs names, or `None` if that cannot be told.
fn listed<'a>(list: &str, cards: &[&'a Card], by_bus: bool) -> Option<Vec<&'a Card>> {
    let items: Vec<String> = list.split(',').map(|item| item.trim().to_lowercase()).collect();
    let ordered = cards.len() == 1
        || cards.iter().all(|card| card.pci.is_some() && (by_bus || card.model == cards[0].model));
    let mut named = Vec::new();
    for item in &items {
        let is_uuid = item.starts_with("gpu-") || item.starts_with("mig-");
        let found = match item.parse::<usize>() {
            Ok(index) if ordered || index >= cards.len() => cards.get(index),
            Err(_) if !is_uuid => None,
            Err(_) if item.starts_with("gpu-") && cards.iter().all(|card| card.uuid.is_some()) => {
                cards.iter().find(|card| card.uuid.as_ref().is_some_and(|uuid| uuid.starts_with(item)))
            }
            // As many cards as were allotted: the others have been hidden.
            _ => return (items.len() == cards.len()).then(|| cards.to_vec()),
        };
        // As in CUDA, the list ends at the first item that is no card.
        let Some(&card) = found else { break };
        named.push(card);
    }
    Some(named)
}

/// One claim for each card.
pub fn claims(cards: &[Card], variable: impl Fn(&str) -> Option<String>) -> Vec<Claim> {
    let same = |a: &Card, b: &Card| std::ptr::eq(a, b) || a.pci.is_some() && a.pci == b.pci;
    // Slurm and nvidia-smi count in order of PCI address. CUDA by itself puts the fastest model first.
    let by_bus = variable("SLURM_JOB_ID").is_some()
        || variable("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID");
    let claim = |card: &Card| {
        let mut left: Vec<&Card> = cards.iter().filter(|other| other.vendor == card.vendor).collect();
        // A domain may have five digits.
        left.sort_by_key(|card| card.pci.as_ref().map(|pci| (pci.len(), pci)));
        left.dedup_by(|a, b| same(a, b));

        let mut claim = Claim::Free;
        for (name, list) in stated(card.vendor, &variable) {
            let stated = format!("{name}={list}");
            match listed(&list, &left, by_bus || card.vendor != NVIDIA) {
                Some(named) if named.iter().any(|own| same(own, card)) => {
                    (left, claim) = (named, Claim::Ours)
                }
                Some(_) => return Claim::Theirs(stated),
                None => return Claim::Unknown(stated),
            }
        }
        claim
    };
    cards.iter().map(claim).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each card's claim.
    fn letters(cards: &[Card], variables: &str) -> String {
        let variable = |name: &str| {
            variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        let letter = |claim: &Claim| match claim {
            Claim::Free => '.',
            Claim::Ours => 'O',
            Claim::Theirs(_) => 'x',
            Claim::Unknown(_) => '?',
        };
        claims(cards, variable).iter().map(letter).collect()
    }

    fn card(vendor: u32, model: u32, bus: &str) -> Card {
        Card { vendor, model, pci: Some(format!("0000:{bus}:00.0")), uuid: Some(format!("gpu-{bus}77-beef")) }
    }

    #[test]
    fn indices_count_one_vendors_cards_by_address_and_uuids_name_them() {
        let cards =
            [card(NVIDIA, 1, "c1"), card(0x8086, 2, "02"), card(NVIDIA, 1, "3b"), card(NVIDIA, 1, "5e")];
        for (list, expected) in [
            ("0", "x.Ox"),
            ("2,1", "O.xO"),
            ("0,-1,1", "x.Ox"),
            ("3", "x.xx"),
            ("", "x.xx"),
            ("NoDevFiles", "x.xx"),
            ("GPU-5E77", "x.xO"),
            ("GPU-ffff", "x.xx"),
            ("MIG-1234", "?.??"),
        ] {
            assert_eq!(letters(&cards, &format!("CUDA_VISIBLE_DEVICES={list}")), expected, "{list}");
        }
        assert_eq!(letters(&cards, "ROCR_VISIBLE_DEVICES=0"), "....");
    }

    #[test]
    fn it_does_not_guess_among_unlike_or_nameless_cards() {
        let unlike = [card(NVIDIA, 1, "3b"), card(NVIDIA, 2, "5e")];
        assert_eq!(letters(&unlike, "CUDA_VISIBLE_DEVICES=1"), "??");
        assert_eq!(letters(&unlike, "CUDA_VISIBLE_DEVICES=1 SLURM_JOB_ID=7"), "xO");
        assert_eq!(letters(&unlike, "CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID"), "xO");
        let nameless = unlike.map(|card| Card { pci: None, uuid: None, ..card });
        assert_eq!(letters(&nameless, "CUDA_VISIBLE_DEVICES=1 SLURM_JOB_ID=7"), "??");
        assert_eq!(letters(&nameless, "CUDA_VISIBLE_DEVICES=GPU-3b"), "??");
        assert_eq!(letters(&nameless[..1], "CUDA_VISIBLE_DEVICES=GPU-3b"), "O");
        assert_eq!(letters(&nameless[..1], "CUDA_VISIBLE_DEVICES=0"), "O");
    }

    #[test]
    fn a_card_under_two_drivers_counts_once_and_hip_counts_within_rocr() {
        let cards = [card(AMD, 1, "03"), card(AMD, 1, "43"), card(AMD, 1, "83"), card(AMD, 1, "03")];
        assert_eq!(letters(&cards, "ROCR_VISIBLE_DEVICES=0"), "OxxO");
        assert_eq!(letters(&cards, "ROCR_VISIBLE_DEVICES=1,2 HIP_VISIBLE_DEVICES=1"), "xxOx");
    }

    #[test]
    fn amds_cards_obey_cudas_variable_unless_hips_is_set() {
        let cards = [card(AMD, 1, "03"), card(AMD, 1, "43"), card(AMD, 1, "83")];
        for (variables, expected) in [
            ("CUDA_VISIBLE_DEVICES=1", "xOx"),
            ("CUDA_VISIBLE_DEVICES=1 HIP_VISIBLE_DEVICES=2", "xxO"),
            ("CUDA_VISIBLE_DEVICES=1 ROCR_VISIBLE_DEVICES=1,2", "xxO"),
            ("CUDA_VISIBLE_DEVICES=2 ROCR_VISIBLE_DEVICES=2", "xxO"),
        ] {
            assert_eq!(letters(&cards, variables), expected, "{variables}");
        }
    }

    #[test]
    fn cards_that_differ_only_in_their_pci_domains_are_counted_by_those() {
        let cards = [0x10000, 2, 0xb1e0, 1]
            .map(|domain| Card { pci: address([domain, 0, 0, 0]), ..card(NVIDIA, 1, "00") });
        assert_eq!((cards[1].pci.as_deref(), address([0; 4])), (Some("0002:00:00.0"), None));
        for (index, expected) in ["xxxO", "xOxx", "xxOx", "Oxxx"].into_iter().enumerate() {
            assert_eq!(letters(&cards, &format!("CUDA_VISIBLE_DEVICES={index}")), expected);
        }
    }
}
