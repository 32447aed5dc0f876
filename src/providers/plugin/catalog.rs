//! All that a plugin says of itself, and the cache of that on disk.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::Bytes;
use prost::Message;
use sha2::Sha256;

use super::rpc::Protocol;
use super::rpc::schema_messages::{Function, Named, ProviderSchema, Schema};
use super::values::schema::Object;
use crate::config::Mode;
use crate::environment::Environment;
use crate::object::hexadecimal;

/// A provider with more than this takes seconds to validate its own block.
const LARGE: usize = 4 << 20;

/// The schemas of one plugin.
pub struct Catalog {
    pub schema: ProviderSchema,
    protocol: Protocol,
}

/// A type of resource, data source or ephemeral resource.
pub struct BlockType {
    pub name: String,
    pub version: i64,
    pub object: Object,
}

impl Catalog {
    pub fn new(schema: ProviderSchema, protocol: Protocol) -> Self {
        Self { schema, protocol }
    }

    /// Where the catalog of the plugin with this checksum is cached.
    pub fn place(environment: &Environment, checksum: &str) -> Option<PathBuf> {
        let named = environment.text_variable("XDG_CACHE_HOME").map(PathBuf::from);
        let cache =
            named.filter(|it| it.is_absolute()).or(Some(environment.home()?.join(".cache")));
        Some(cache?.join("hullform/schemas").join(hexadecimal::<Sha256>(checksum.as_bytes())))
    }

    /// The file holds the schema, and then the protocol's number. `None` if it is missing or damaged.
    pub fn read(place: &Path) -> Option<Self> {
        let mut bytes = std::fs::read(place).ok()?;
        let protocol = Protocol::of(bytes.pop()?)?;
        Some(Self::new(ProviderSchema::decode(Bytes::from(bytes)).ok()?, protocol))
    }

    pub fn write(&self, place: &Path) -> Result<()> {
        let folder = place.parent().unwrap_or(place);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&self.schema.encode_to_vec())?;
        file.write_all(&[self.protocol as u8])?;
        file.persist(place)?;
        Ok(())
    }

    pub fn is_large(&self) -> bool {
        self.schema.encoded_len() > LARGE
    }

    pub fn types(&self, mode: Mode) -> &[Named] {
        match mode {
            Mode::Managed => &self.schema.resources,
            Mode::Data => &self.schema.data_sources,
            Mode::Ephemeral => &self.schema.ephemeral_resources,
        }
    }

    pub fn provider(&self) -> Result<Object> {
        Object::decode(&Schema::decode(self.schema.provider.clone())?.block, self.protocol)
    }

    pub fn block_type(&self, mode: Mode, name: &str) -> Result<Option<BlockType>> {
        let Some(Schema { version, block }) = find(self.types(mode), name)? else {
            return Ok(None);
        };
        let object = Object::decode(&block, self.protocol)?;
        Ok(Some(BlockType { name: name.to_owned(), version, object }))
    }

    pub fn function(&self, name: &str) -> Result<Option<Function>> {
        find(&self.schema.functions, name)
    }
}

pub fn find<M: Message + Default>(all: &[Named], name: &str) -> Result<Option<M>> {
    let found = all.iter().find(|it| it.name == name);
    Ok(found.map(|it| M::decode(it.encoded.clone())).transpose()?)
}
