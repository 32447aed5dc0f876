//! Real provider plugins, and servers for them to work on.

use std::sync::LazyLock;

use xtask::sandbox::{Postgres, RestApi};

use super::Project;

/// The server of this test process. Each project has the objects under its own name.
pub fn rest_api() -> &'static RestApi {
    static API: LazyLock<RestApi> = LazyLock::new(|| RestApi::start().unwrap());
    &API
}

pub fn postgres() -> &'static Postgres {
    static SERVER: LazyLock<Postgres> = LazyLock::new(|| Postgres::start().unwrap());
    &SERVER
}

pub fn postgres_provider() -> String {
    let settings = "host = \"127.0.0.1\"\nusername = \"postgres\"\nsslmode = \"disable\"";
    format!("provider \"postgresql\" {{\n{settings}\nport = {}\n}}\n", postgres().port)
}

/// A `restapi_object`, whose `data` has `id` and these other `fields`. A new id replaces it.
pub fn thing(label: &str, id: &str, fields: &str, more: &str) -> String {
    let data = format!("data = jsonencode({{ id = \"{id}\", {fields} }})");
    let arguments = format!("path = \"/things\"\nforce_new = [\"id\"]\n{data}\n{more}");
    format!("resource \"restapi_object\" \"{label}\" {{\n{arguments}\n}}\n")
}

impl Project {
    /// Lets hullform and Terraform find the plugins that come with these tools.
    pub fn use_mirrors(&self, programs: &[&str]) {
        let settings = xtask::tools::mirrors_beside(programs).unwrap();
        std::fs::write(self.home().join(".terraformrc"), settings).unwrap();
    }

    /// Writes `providers.tf`, with a provider block for `rest_api()`.
    pub fn use_rest_api(&self) {
        self.use_mirrors(&["postgres"]);
        let uri = format!("uri = \"{}/TEST_NAME\"", rest_api().url);
        let block = format!("provider \"restapi\" {{\n{uri}\nwrite_returns_object = true\n}}\n");
        self.write("providers.tf", &block);
    }
}
