//! IP address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{One, Signed, ToPrimitive};
use ipnet::IpNet;

use super::argument::{Rest, Text};
use super::error::{FunctionResult, bad_argument};
use super::signature::{Function, function};
use crate::value::Number;

pub fn functions() -> Vec<Function> {
    vec![
        function("cidrcontains(prefix, address_or_prefix)", contains),
        function("cidrhost(prefix, host_number)", host),
        function("cidrnetmask(prefix)", |prefix: Text| match Network::parse(&prefix)?.0 {
            IpNet::V4(network) => Ok(network.netmask().to_string()),
            IpNet::V6(_) => Err(bad_argument(0, "an IPv6 prefix has no netmask")),
        }),
        function("cidrsubnet(prefix, new_bits, subnet_number)", subnet),
        function("cidrsubnets(prefix, new_bits...)", subnets),
    ]
}

struct Network(IpNet);

impl Network {
    fn parse(prefix: &str) -> FunctionResult<Self> {
        // Terraform reads `010` as ten.
        let plain = |part: &str| {
            part.parse::<u8>().map_or_else(|_| part.to_owned(), |number| number.to_string())
        };
        let prefix = prefix
            .split('/')
            .map(|part| part.split('.').map(plain).collect::<Vec<_>>().join("."))
            .collect::<Vec<_>>()
            .join("/");
        prefix
            .parse()
            .map(Self)
            .map_err(|_| bad_argument(0, "a prefix such as `10.0.0.0/16` is required"))
    }

    /// How many addresses a subnet has whose prefix is `new_bits` longer.
    fn size(&self, new_bits: usize, position: usize) -> FunctionResult<BigInt> {
        let free = usize::from(self.0.max_prefix_len() - self.0.prefix_len()).checked_sub(new_bits);
        Ok(BigInt::one()
            << free.ok_or(bad_argument(position, "the prefix would be longer than an address"))?)
    }

    /// The address at `offset`. `None` if that is outside the network.
    fn address(&self, offset: &BigInt) -> Option<IpAddr> {
        let address: IpAddr = match self.0.network() {
            IpAddr::V4(first) => {
                Ipv4Addr::from(first.to_bits().checked_add(offset.to_u32()?)?).into()
            }
            IpAddr::V6(first) => {
                Ipv6Addr::from(first.to_bits().checked_add(offset.to_u128()?)?).into()
            }
        };
        self.0.contains(&address).then_some(address)
    }

    fn subnet(&self, offset: &BigInt, new_bits: usize) -> Option<String> {
        Some(format!("{}/{}", self.address(offset)?, usize::from(self.0.prefix_len()) + new_bits))
    }
}

fn whole(number: &Number, position: usize) -> FunctionResult<BigInt> {
    number.to_integer().ok_or(bad_argument(position, "a whole number is required"))
}

fn contains(prefix: Text, inner: Text) -> FunctionResult<bool> {
    let Network(outer) = Network::parse(&prefix)?;
    let inner = inner.parse::<IpAddr>().map(IpNet::from).or_else(|_| inner.parse());
    let inner = inner.map_err(|_| bad_argument(1, "an address or a prefix is required"))?;
    if outer.addr().is_ipv4() != inner.addr().is_ipv4() {
        return Err(bad_argument(1, "one is of IPv4, and the other of IPv6"));
    }
    Ok(outer.contains(&inner))
}

/// A negative number counts from the end.
fn host(prefix: Text, number: Number) -> FunctionResult<String> {
    let (network, number) = (Network::parse(&prefix)?, whole(&number, 1)?);
    let offset = if number.is_negative() { network.size(0, 0)? + number } else { number };
    Ok(network.address(&offset).ok_or(bad_argument(1, "the network has no such host"))?.to_string())
}

fn subnet(prefix: Text, new_bits: usize, number: Number) -> FunctionResult<String> {
    let network = Network::parse(&prefix)?;
    let offset = network.size(new_bits, 1)? * whole(&number, 2)?;
    network.subnet(&offset, new_bits).ok_or(bad_argument(2, "the network has no such subnet"))
}

/// One after the other, each aligned to its own size.
fn subnets(prefix: Text, Rest(extensions): Rest<usize>) -> FunctionResult<Vec<String>> {
    let network = Network::parse(&prefix)?;
    let mut used = BigInt::ZERO;
    let allocate = |(position, new_bits)| {
        if !(1..=32).contains(&new_bits) {
            return Err(bad_argument(position, "the prefix must grow by 1 to 32 bits"));
        }
        let size = network.size(new_bits, position)?;
        let offset: BigInt = (&used + &size - 1) / &size * &size;
        used = &offset + size;
        network
            .subnet(&offset, new_bits)
            .ok_or(bad_argument(position, "the network has no room left for it"))
    };
    (1..).zip(extensions).map(allocate).collect()
}
