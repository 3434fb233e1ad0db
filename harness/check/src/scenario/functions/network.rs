//! Address ranges in CIDR notation.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::Sort::{Num, Str, Strings};
use super::{Arguments, Fault, Function, Outcome, fault, function, string, strings};

pub(super) const FUNCTIONS: &[Function] = &[
    function("api_url", &[], Str, |_| string(crate::model::script::STAND_IN_URL)),
    function("cidrhost", &[Str, Num], Str, host),
    function("cidrnetmask", &[Str], Str, netmask),
    function("cidrsubnet", &[Str, Num, Num], Str, subnet),
    function("cidrsubnets", &[Str], Strings, subnets).variadic(Num),
];

struct Network {
    first: u128,
    /// 32 or 128.
    bits: u32,
    host_bits: u32,
}

/// The number whose lowest `bits` are set.
fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

impl Network {
    fn parse(args: &Arguments) -> Result<Self, Fault> {
        let parsed = args.text(0).split_once('/').and_then(|(address, length)| {
            let (address, bits) = match address.parse().ok()? {
                IpAddr::V4(address) => (u128::from(address.to_bits()), 32_u32),
                IpAddr::V6(address) => (address.to_bits(), 128),
            };
            let host_bits = bits.checked_sub(length.parse().ok()?)?;
            Some(Self { first: address & !ones(host_bits), bits, host_bits })
        });
        parsed.ok_or_else(|| fault(0, "expected a range such as \"10.0.0.0/16\""))
    }

    fn show(&self, address: u128) -> String {
        match self.bits {
            32 => Ipv4Addr::from_bits(address as u32).to_string(),
            _ => Ipv6Addr::from_bits(address).to_string(),
        }
    }
}

/// A negative number counts from the end.
fn host(args: &Arguments) -> Outcome {
    let (network, number) = (Network::parse(args)?, args.number(1)?);
    let last = ones(network.host_bits);
    let size = number.abs().to_string().parse::<u128>().ok();
    let offset = match number.abs() == *number {
        true => size.filter(|size| *size <= last),
        false => size.and_then(|size| last.checked_sub(size - 1)),
    };
    let offset = offset.ok_or_else(|| fault(1, "the range has no host of this number"))?;
    string(network.show(network.first | offset))
}

fn netmask(args: &Arguments) -> Outcome {
    match Network::parse(args)? {
        network if network.bits == 32 => string(network.show(!ones(network.host_bits))),
        _ => Err(fault(0, "only an IPv4 range has a netmask")),
    }
}

fn subnet(args: &Arguments) -> Outcome {
    let network = Network::parse(args)?;
    let added = u32::try_from(args.size(1)?).ok().filter(|added| *added <= network.host_bits);
    let added =
        added.ok_or_else(|| fault(1, format!("only {} bits are left", network.host_bits)))?;
    let number = args.number(2)?.to_string().parse::<u128>().ok().filter(|n| *n <= ones(added));
    let number = number.ok_or_else(|| fault(2, format!("this doesn't fit in {added} bits")))?;
    let host_bits = network.host_bits - added;
    let first = network.first | number.checked_shl(host_bits).unwrap_or(0);
    string(format!("{}/{}", network.show(first), network.bits - host_bits))
}

/// Each starts at the first address after the one before that suits its size.
fn subnets(args: &Arguments) -> Outcome {
    let network = Network::parse(args)?;
    let (mut free, mut all) = (Some(0_u128), Vec::new());
    for position in 1..args.values.len() {
        let most = network.host_bits.min(32);
        let added = u32::try_from(args.size(position)?).ok().filter(|it| (1..=most).contains(it));
        let added = added.ok_or_else(|| fault(position, format!("expected 1 to {most} bits")))?;
        let host_bits = network.host_bits - added;
        let start = free.and_then(|it| it.checked_next_multiple_of(1 << host_bits));
        let start = start.filter(|it| *it <= ones(network.host_bits));
        let start = start.ok_or_else(|| fault(position, "the range has no room left for this"))?;
        all.push(format!("{}/{}", network.show(network.first | start), network.bits - host_bits));
        free = start.checked_add(1 << host_bits);
    }
    strings(all.iter().map(String::as_str))
}
