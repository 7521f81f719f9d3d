//! Which cards a scheduler has given this process. It says so in variables meant for CUDA and ROCm, which Vulkan
//! ignores, so without this a job could take another job's card.

pub const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
/// Each vendor's variables. A later one counts among the cards that an earlier one leaves.
const VARIABLES: [(u32, &[&str]); 2] =
    [(NVIDIA, &["CUDA_VISIBLE_DEVICES"]), (AMD, &["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"])];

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
        left.sort_by_key(|card| &card.pci);
        left.dedup_by(|a, b| same(a, b));
        let names = VARIABLES.iter().filter(|own| own.0 == card.vendor).flat_map(|own| own.1);
        let mut claim = Claim::Free;
        for (name, list) in names.filter_map(|name| Some((name, variable(name)?))) {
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
}
