//! The provider registry protocol: list the versions, and ask for one's signed checksums.

use itertools::Itertools;
use serde::Deserialize;
use url::Url;

use super::folder::platform;
use super::offer::{self, Offer};
use super::openpgp;
use crate::config::ProviderAddress;
use crate::diagnostic::Diagnostic;
use crate::download::{DEFAULT_HOST, Http, LOGIN_HINT, MAX_PAGE_MEBIBYTES, Response, Result};

pub const KIND: &str = "provider registry";

/// One provider at its registry.
pub struct Registry<'a> {
    pub http: &'a Http,
    /// The URL of the host's `providers.v1`.
    pub service: Url,
    pub address: &'a ProviderAddress,
}

/// A registry's versions of a provider.
#[derive(Default, Deserialize)]
pub struct Listing {
    pub versions: Option<Vec<Release>>,
    /// Such as that the provider has moved.
    pub warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Release {
    pub version: String,
}

#[derive(Deserialize)]
struct Package {
    protocols: Option<Vec<String>>,
    filename: String,
    download_url: String,
    shasum: String,
    shasums_url: String,
    shasums_signature_url: Option<String>,
    signing_keys: Option<SigningKeys>,
}

#[derive(Deserialize)]
struct SigningKeys {
    gpg_public_keys: Option<Vec<SigningKey>>,
}

#[derive(Deserialize)]
struct SigningKey {
    ascii_armor: String,
}

impl Registry<'_> {
    /// It is empty if the registry does not have the provider.
    pub fn listing(&self) -> Result<Listing> {
        self.get(&["versions"])?.map_or(Ok(Listing::default()), |response| response.json(KIND))
    }

    pub fn offer(&self, version: &str) -> Result<Offer> {
        let [system, architecture] = platform();
        let response = self.get(&[version, "download", system, architecture])?;
        let response = response.ok_or_else(|| offer::not_for_this_platform(version))?;
        let page = response.url.clone();
        let package: Package = response.json(KIND)?;
        package.check_protocols(version)?;

        let list = self.fetch(&page, &package.shasums_url)?;
        let signed_by = self.signer(&page, &package, &list)?;
        let list = String::from_utf8_lossy(&list);
        let lines = list.lines().filter_map(|line| line.split_whitespace().collect_tuple());
        let is_sum = |sum: &str| sum.len() == 64 && sum.bytes().all(|it| it.is_ascii_hexdigit());
        let sums: Vec<(&str, &str)> = lines.filter(|(sum, _)| is_sum(sum)).collect();
        let Package { filename, shasum, .. } = &package;
        if !sums.iter().any(|(sum, name)| name == filename && sum.eq_ignore_ascii_case(shasum)) {
            return Err(Diagnostic::error(format!(
                "the registry's checksum of {filename} is not in the author's list of checksums"
            )));
        }
        let as_in_lock_file = |sum: &str| format!("zh:{}", sum.to_ascii_lowercase());
        Ok(Offer {
            url: offer::link(&page, &package.download_url)?,
            checksums: vec![as_in_lock_file(shasum)],
            of_all_platforms: sums.iter().map(|(sum, _)| as_in_lock_file(sum)).collect(),
            signed_by,
        })
    }

    /// The key that signed the list of checksums. OpenTofu's registry has no key for some providers,
    /// and only it may offer them unsigned.
    fn signer(&self, page: &Url, package: &Package, list: &[u8]) -> Result<Option<String>> {
        let keys = package.signing_keys.iter().flat_map(|it| &it.gpg_public_keys).flatten();
        let keys = keys.map(|key| key.ascii_armor.as_str()).collect_vec();
        let setting = self.http.environment.text_variable("OPENTOFU_ENFORCE_GPG_VALIDATION");
        if keys.is_empty() && self.address.registry() == DEFAULT_HOST && setting != Some("true") {
            return Ok(None);
        }
        let link = package.shasums_signature_url.as_deref().filter(|link| !link.is_empty());
        let link = link.filter(|_| !keys.is_empty());
        let link = link.ok_or_else(|| Diagnostic::error("its checksums are not signed"))?;
        let signer = openpgp::signer(list, &self.fetch(page, link)?, &keys);
        signer.map(Some).map_err(|problem| {
            Diagnostic::error(format!("the signature of its checksums {problem}"))
                .hint("tell the provider's author, or ask for another `version`")
        })
    }

    fn get(&self, path: &[&str]) -> Result<Option<Response>> {
        let Self { http, service, address } = self;
        let path = [&[&*address.namespace, &address.type_name], path].concat();
        http.look_below(address.registry(), service, &path)
    }

    fn fetch(&self, page: &Url, link: &str) -> Result<Vec<u8>> {
        let response = self.http.get(&offer::link(page, link)?, None)?;
        response.success(LOGIN_HINT)?.bytes(MAX_PAGE_MEBIBYTES)
    }
}

impl Package {
    fn check_protocols(&self, version: &str) -> Result<()> {
        let protocols = self.protocols.as_deref().unwrap_or_default();
        let is_spoken = |protocol: &String| matches!(protocol.split('.').next(), Some("5" | "6"));
        if protocols.is_empty() || protocols.iter().any(is_spoken) {
            return Ok(());
        }
        let protocols = protocols.join(", ");
        Err(Diagnostic::error(format!("version {version} speaks plugin protocol {protocols}"))
            .hint("ask for a `version` that speaks protocol 5 or 6"))
    }
}
