//! Which addresses a webhook may reach. A tenant chooses the URL, and must not reach the operator's
//! own network by it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

/// How far the operator lets webhooks go.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub allow_private: bool,
}

#[derive(Debug, PartialEq, Eq)]
enum Network {
    Public,
    Private,
    /// No receiver lives here, and clouds keep their metadata services here.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreachable {
    #[error(
        "leads to a loopback or private address, and the setting webhooks.allow_private is off"
    )]
    Private,
    #[error("leads to a link-local or reserved address, which no webhook may reach")]
    Special,
}

impl Reach {
    pub fn check(self, address: IpAddr) -> Result<(), Unreachable> {
        let network = match address {
            IpAddr::V4(address) => network_of_v4(address),
            IpAddr::V6(address) => network_of_v6(address),
        };
        match network {
            Network::Special => Err(Unreachable::Special),
            Network::Private if !self.allow_private => Err(Unreachable::Private),
            _ => Ok(()),
        }
    }

    /// An address in a URL is never resolved, so it is checked here. A name is checked as it is
    /// resolved.
    pub fn check_host(self, host: Host<&str>) -> Result<(), Unreachable> {
        match host {
            Host::Ipv4(address) => self.check(address.into()),
            Host::Ipv6(address) => self.check(address.into()),
            Host::Domain(_) => Ok(()),
        }
    }
}

fn network_of_v4(address: Ipv4Addr) -> Network {
    match address.octets() {
        // Alibaba's metadata service, and Azure's host agent
        [100, 100, 100, 200] | [168, 63, 129, 16] => Network::Special,
        [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] | [192, 88, 99, _] => Network::Special,
        _ if address.is_documentation() => Network::Special,
        [10 | 127, ..]
        | [100, 64..=127, ..]
        | [172, 16..=31, ..]
        | [192, 168, ..]
        | [198, 18 | 19, ..] => Network::Private,
        _ => Network::Public,
    }
}

fn network_of_v6(address: Ipv6Addr) -> Network {
    let inner =
        |high: u16, low: u16| network_of_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // An IPv4 address inside: mapped, NAT64 and 6to4
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => inner(high, low),
        // Amazon's and Google's metadata services
        [0xfd00, 0xec2, ..] | [0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254] => Network::Special,
        [0, 0, 0, 0, 0, 0, 0, 1] | [0xfc00..=0xfdff, ..] => Network::Private,
        // Teredo and other protocols, and documentation
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] => Network::Special,
        [0x2000..=0x3fff, ..] => Network::Public,
        _ => Network::Special,
    }
}

#[cfg(test)]
mod tests {
    use url::Url;

    use super::*;

    /// Without `allow_private`, and with it. Nothing is sent.
    fn verdicts(host: &str) -> [Result<(), Unreachable>; 2] {
        let url = Url::parse(&format!("http://{host}/")).unwrap();
        [false, true].map(|allow_private| Reach { allow_private }.check_host(url.host().unwrap()))
    }

    #[test]
    fn private_addresses_need_the_setting_in_every_spelling() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 １２７.０.０.１ 127.0.0.1. %31%32%37.0.0.1 \
                     127.255.255.255 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 100.64.0.1 198.19.0.1 \
                     [::1] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:a00:1] [64:ff9b::10.0.0.1] [2002:c0a8:101::] \
                     [fc00::1] [fdff::1]";
        for host in hosts.split(' ') {
            assert_eq!(
                verdicts(host),
                [Err(Unreachable::Private), Ok(())],
                "{host}"
            );
        }
    }

    #[test]
    fn link_local_and_reserved_addresses_are_never_reached() {
        let hosts = "169.254.169.254 0xa9fea9fe 0 0.0.0.0 0.1.2.3 224.0.0.1 240.0.0.1 255.255.255.255 192.0.0.192 \
                     192.0.2.1 100.100.100.200 168.63.129.16 [::] [::127.0.0.1] [fe80::1] [fec0::1] [ff02::1] \
                     [::ffff:169.254.169.254] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:a9fe:a9fe::] [2001::1] \
                     [2001:db8::1] [fd00:ec2::254] [::ffff:0:7f00:1]";
        for host in hosts.split(' ') {
            assert_eq!(
                verdicts(host),
                [Err(Unreachable::Special), Err(Unreachable::Special)],
                "{host}"
            );
        }
    }

    #[test]
    fn their_public_neighbours_pass() {
        let hosts = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.0.1 \
                     172.15.255.255 172.32.0.0 192.167.0.1 223.255.255.255 [2600::1] [2001:200::1] [::ffff:11.0.0.1] \
                     [64:ff9b::11.0.0.1] hooks.example";
        for host in hosts.split(' ') {
            assert_eq!(verdicts(host), [Ok(()), Ok(())], "{host}");
        }
    }
}
