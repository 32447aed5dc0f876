//! The calls of the two protocols.

/// A major version of Terraform's plugin protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    V5 = 5,
    V6 = 6,
}

impl Protocol {
    pub fn of(number: u8) -> Option<Self> {
        [Self::V5, Self::V6].into_iter().find(|it| *it as u8 == number)
    }
}

/// A call, by its name in protocol 6.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    GetProviderSchema,
    GetResourceIdentitySchemas,
    ValidateProviderConfig,
    ValidateResourceConfig,
    ValidateDataResourceConfig,
    ValidateEphemeralResourceConfig,
    ConfigureProvider,
    UpgradeResourceState,
    MoveResourceState,
    ImportResourceState,
    ReadResource,
    PlanResourceChange,
    ApplyResourceChange,
    ReadDataSource,
    OpenEphemeralResource,
    RenewEphemeralResource,
    CloseEphemeralResource,
    CallFunction,
    StopProvider,
}

impl Method {
    pub fn path(self, protocol: Protocol) -> String {
        let name = match (protocol, self) {
            (Protocol::V5, Self::GetProviderSchema) => "GetSchema",
            (Protocol::V5, Self::ValidateProviderConfig) => "PrepareProviderConfig",
            (Protocol::V5, Self::ValidateResourceConfig) => "ValidateResourceTypeConfig",
            (Protocol::V5, Self::ValidateDataResourceConfig) => "ValidateDataSourceConfig",
            (Protocol::V5, Self::ConfigureProvider) => "Configure",
            (Protocol::V5, Self::StopProvider) => "Stop",
            _ => &format!("{self:?}"),
        };
        format!("/tfplugin{}.Provider/{name}", protocol as u8)
    }
}
