//! The messages that describe a provider.
//!
//! The largest providers have megabytes of these, so each type stays encoded until it is used.

use bytes::Bytes;
use prost::Message;

use super::messages::Problem;

#[derive(Clone, Message)]
pub struct ProviderSchema {
    #[prost(bytes = "bytes", tag = "1")]
    pub provider: Bytes,
    #[prost(message, repeated, tag = "2")]
    pub resources: Vec<Named>,
    #[prost(message, repeated, tag = "3")]
    pub data_sources: Vec<Named>,
    #[prost(message, repeated, tag = "4")]
    pub problems: Vec<Problem>,
    #[prost(message, required, tag = "6")]
    pub capabilities: ServerCapabilities,
    #[prost(message, repeated, tag = "7")]
    pub functions: Vec<Named>,
    #[prost(message, repeated, tag = "8")]
    pub ephemeral_resources: Vec<Named>,
}

/// One entry of a map, with its value still encoded.
#[derive(Clone, Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub encoded: Bytes,
}

#[derive(Clone, Message)]
pub struct ServerCapabilities {
    #[prost(bool, tag = "1")]
    pub plans_destroy: bool,
    #[prost(bool, tag = "2")]
    pub is_schema_call_optional: bool,
    #[prost(bool, tag = "3")]
    pub moves_state: bool,
}

#[derive(Clone, Message)]
pub struct Schema {
    #[prost(int64, tag = "1")]
    pub version: i64,
    #[prost(message, required, tag = "2")]
    pub block: Block,
}

/// Its attributes are encoded, since their fields depend on the protocol.
#[derive(Clone, Message)]
pub struct Block {
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
}

#[derive(Clone, Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
    #[prost(int64, tag = "5")]
    pub max_items: i64,
}

/// The fields of an attribute that both protocols share.
#[derive(Clone, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub ty: Bytes,
    #[prost(bool, tag = "4")]
    pub is_required: bool,
    #[prost(bool, tag = "5")]
    pub is_optional: bool,
    #[prost(bool, tag = "6")]
    pub is_computed: bool,
    #[prost(bool, tag = "7")]
    pub is_sensitive: bool,
}

/// Its other fields in protocol 5.
#[derive(Clone, Message)]
pub struct AttributeV5 {
    #[prost(bool, tag = "10")]
    pub is_write_only: bool,
}

/// Its other fields in protocol 6.
#[derive(Clone, Message)]
pub struct AttributeV6 {
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedType>,
    #[prost(bool, tag = "11")]
    pub is_write_only: bool,
}

#[derive(Clone, Message)]
pub struct NestedType {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Clone, Message)]
pub struct Function {
    #[prost(message, repeated, tag = "1")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "2")]
    pub variadic: Option<Parameter>,
    #[prost(message, required, tag = "3")]
    pub returns: Return,
}

#[derive(Clone, Message)]
pub struct Parameter {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub ty: Bytes,
    #[prost(bool, tag = "3")]
    pub allows_null: bool,
}

#[derive(Clone, Message)]
pub struct Return {
    #[prost(bytes = "bytes", tag = "1")]
    pub ty: Bytes,
}

#[derive(Clone, Message)]
pub struct IdentitySchemas {
    #[prost(message, repeated, tag = "1")]
    pub schemas: Vec<Named>,
    #[prost(message, repeated, tag = "2")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct IdentitySchema {
    #[prost(message, repeated, tag = "2")]
    pub attributes: Vec<IdentityAttribute>,
}

#[derive(Clone, Message)]
pub struct IdentityAttribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub ty: Bytes,
    #[prost(bool, tag = "3")]
    pub is_required: bool,
}
