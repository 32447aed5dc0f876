//! The requests and replies, with the fields that are used. Their numbers are the same in both
//! protocols.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

/// A value in one of two encodings.
#[derive(Clone, Message)]
pub struct Dynamic {
    #[prost(bytes = "bytes", tag = "1")]
    pub msgpack: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub json: Bytes,
}

/// An error or, with the severity 2, a warning.
#[derive(Clone, Message)]
pub struct Problem {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(string, tag = "3")]
    pub detail: String,
    #[prost(message, required, tag = "4")]
    pub attribute: AttributePath,
}

#[derive(Clone, Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

/// Exactly one of its fields is set.
#[derive(Clone, Message)]
pub struct Step {
    #[prost(string, optional, tag = "1")]
    pub attribute: Option<String>,
    #[prost(string, optional, tag = "2")]
    pub key: Option<String>,
    #[prost(int64, optional, tag = "3")]
    pub index: Option<i64>,
}

/// A stored state: JSON, or the flat form of Terraform 0.11.
#[derive(Clone, Message)]
pub struct RawState {
    #[prost(bytes = "bytes", tag = "1")]
    pub json: Bytes,
    #[prost(btree_map = "string, string", tag = "2")]
    pub flat: BTreeMap<String, String>,
}

#[derive(Clone, Message)]
pub struct Identity {
    #[prost(message, required, tag = "1")]
    pub data: Dynamic,
}

#[derive(Clone, Message)]
pub struct ClientCapabilities {
    #[prost(bool, tag = "2")]
    pub allows_write_only: bool,
}

/// The reply to a call that only succeeds or fails.
#[derive(Clone, Message)]
pub struct Problems {
    #[prost(message, repeated, tag = "1")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct ValidateProvider {
    #[prost(message, required, tag = "1")]
    pub config: Dynamic,
}

#[derive(Clone, Message)]
pub struct ValidatedProvider {
    #[prost(message, repeated, tag = "2")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct Configure {
    #[prost(string, tag = "1")]
    pub terraform_version: String,
    #[prost(message, required, tag = "2")]
    pub config: Dynamic,
    #[prost(message, required, tag = "3")]
    pub capabilities: ClientCapabilities,
}

/// Validates a block of any mode, or opens an ephemeral resource.
#[derive(Clone, Message)]
pub struct BlockRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub config: Dynamic,
    #[prost(message, required, tag = "3")]
    pub capabilities: ClientCapabilities,
}

#[derive(Clone, Message)]
pub struct Upgrade {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
    #[prost(message, required, tag = "3")]
    pub state: RawState,
}

#[derive(Clone, Message)]
pub struct Move {
    #[prost(string, tag = "1")]
    pub source_provider: String,
    #[prost(string, tag = "2")]
    pub source_type: String,
    #[prost(int64, tag = "3")]
    pub source_version: i64,
    #[prost(message, required, tag = "4")]
    pub source_state: RawState,
    #[prost(string, tag = "5")]
    pub target_type: String,
    #[prost(bytes = "bytes", tag = "6")]
    pub source_private: Bytes,
}

/// The reply to an upgrade, a move or a read. An upgrade has only the first two fields.
#[derive(Clone, Message)]
pub struct StateReply {
    #[prost(message, required, tag = "1")]
    pub state: Dynamic,
    #[prost(message, repeated, tag = "2")]
    pub problems: Vec<Problem>,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    #[prost(message, optional, tag = "5")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Read {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub state: Dynamic,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    #[prost(message, required, tag = "5")]
    pub capabilities: ClientCapabilities,
    #[prost(message, optional, tag = "6")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Plan {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub prior: Dynamic,
    #[prost(message, required, tag = "3")]
    pub proposed: Dynamic,
    #[prost(message, required, tag = "4")]
    pub config: Dynamic,
    #[prost(bytes = "bytes", tag = "5")]
    pub private: Bytes,
    #[prost(message, required, tag = "7")]
    pub capabilities: ClientCapabilities,
    #[prost(message, optional, tag = "8")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Planned {
    #[prost(message, required, tag = "1")]
    pub state: Dynamic,
    #[prost(message, repeated, tag = "2")]
    pub requires_replace: Vec<AttributePath>,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    #[prost(message, repeated, tag = "4")]
    pub problems: Vec<Problem>,
    #[prost(bool, tag = "5")]
    pub has_legacy_types: bool,
    #[prost(message, optional, tag = "7")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Apply {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub prior: Dynamic,
    #[prost(message, required, tag = "3")]
    pub planned: Dynamic,
    #[prost(message, required, tag = "4")]
    pub config: Dynamic,
    #[prost(bytes = "bytes", tag = "5")]
    pub private: Bytes,
    #[prost(message, optional, tag = "7")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Applied {
    #[prost(message, required, tag = "1")]
    pub state: Dynamic,
    #[prost(bytes = "bytes", tag = "2")]
    pub private: Bytes,
    #[prost(message, repeated, tag = "3")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct Import {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(string, tag = "2")]
    pub id: String,
    #[prost(message, required, tag = "3")]
    pub capabilities: ClientCapabilities,
    #[prost(message, optional, tag = "4")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct Imported {
    #[prost(message, repeated, tag = "1")]
    pub resources: Vec<ImportedResource>,
    #[prost(message, repeated, tag = "2")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct ImportedResource {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub state: Dynamic,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    #[prost(message, optional, tag = "4")]
    pub identity: Option<Identity>,
}

#[derive(Clone, Message)]
pub struct ReadData {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub config: Dynamic,
    #[prost(message, required, tag = "4")]
    pub capabilities: ClientCapabilities,
}

#[derive(Clone, Message)]
pub struct DataReply {
    #[prost(message, required, tag = "1")]
    pub state: Dynamic,
    #[prost(message, repeated, tag = "2")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Message)]
pub struct Opened {
    #[prost(message, repeated, tag = "1")]
    pub problems: Vec<Problem>,
    #[prost(message, optional, tag = "2")]
    pub renew_at: Option<Timestamp>,
    #[prost(message, required, tag = "3")]
    pub result: Dynamic,
    #[prost(bytes = "bytes", tag = "4")]
    pub private: Bytes,
}

/// Renews or closes an ephemeral resource.
#[derive(Clone, Message)]
pub struct Lease {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub private: Bytes,
}

#[derive(Clone, Message)]
pub struct Renewed {
    #[prost(message, repeated, tag = "1")]
    pub problems: Vec<Problem>,
    #[prost(message, optional, tag = "2")]
    pub renew_at: Option<Timestamp>,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
}

#[derive(Clone, Message)]
pub struct Timestamp {
    #[prost(int64, tag = "1")]
    pub seconds: i64,
}

#[derive(Clone, Message)]
pub struct Call {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, repeated, tag = "2")]
    pub arguments: Vec<Dynamic>,
}

#[derive(Clone, Message)]
pub struct Called {
    #[prost(message, required, tag = "1")]
    pub result: Dynamic,
    #[prost(message, optional, tag = "2")]
    pub error: Option<CallError>,
}

#[derive(Clone, Message)]
pub struct CallError {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(int64, optional, tag = "2")]
    pub argument: Option<i64>,
}
