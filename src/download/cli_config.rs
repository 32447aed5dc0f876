//! The CLI configuration of Terraform and OpenTofu: which files hold it, and what they say.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::error::Result;
use crate::diagnostic::Diagnostic;
use crate::environment::Environment;
use crate::syntax::{self, Body, Expr, ExprKind};

/// Terraform's folder in the working directory.
pub fn data_directory(environment: &Environment) -> &Path {
    Path::new(environment.text_variable("TF_DATA_DIR").unwrap_or(".terraform"))
}

/// The folder in which Terraform keeps the user's own files.
pub fn user_directory(environment: &Environment) -> Option<PathBuf> {
    match environment.text_variable("APPDATA").filter(|_| cfg!(windows)) {
        Some(folder) => Some(Path::new(folder).join("terraform.d")),
        None => Some(environment.home()?.join(".terraform.d")),
    }
}

/// The files that exist. Where two have the same setting, the earlier one counts.
pub fn files(environment: &Environment) -> Vec<PathBuf> {
    let variable = |name| environment.text_variable(name).map(|path| environment.path(path));
    let inside = |folder: Option<PathBuf>, names: &[&str]| {
        folder.iter().cartesian_product(names).map(|(it, name)| it.join(name)).collect_vec()
    };
    let mut files = match variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
        Some(named) => vec![named],
        None => {
            let others = user_directory(environment).and_then(|it| it.read_dir().ok());
            let others = others.into_iter().flatten().flatten().map(|entry| entry.path());
            let others = others
                .filter(|path| path.to_string_lossy().trim_end_matches(".json").ends_with(".tfrc"));
            [
                inside(environment.home(), &[".terraformrc", ".tofurc"]),
                inside(variable("APPDATA"), &["terraform.rc", "tofu.rc"]),
                inside(variable("XDG_CONFIG_HOME"), &["opentofu/tofurc"]),
                others.sorted().collect(),
            ]
            .concat()
        }
    };
    files.retain(|path| path.is_file());
    files
}

/// A file, block, label or argument of the CLI configuration.
///
/// That is HCL 1 or JSON, in which a block and a map are the same. So are a list and a repeated
/// name: `include = ["a", "b"]` is two settings.
#[derive(Debug, Default)]
pub struct Setting {
    pub name: String,
    /// The file and the line. No message may quote the line, since a token may be on it.
    pub place: String,
    pub text: Option<String>,
    pub children: Vec<Setting>,
}

impl Setting {
    pub fn read(environment: &Environment, path: &Path) -> Result<Self> {
        // A saved plan must not hold the tokens.
        let source = syntax::read_file(&environment.unrecorded(), path)?;
        let is_json = source.text.trim_start().starts_with('{');
        let parse = if is_json { syntax::parse_json_values } else { syntax::parse };
        let file = parse(&source).map_err(|errors| {
            let label = errors.iter().flat_map(|error| &error.labels).next();
            let place = label.map_or(source.name.clone(), |label| label.span.to_string());
            Diagnostic::error(format!("the CLI configuration has a syntax error at {place}"))
                .hint("mend the file, or name another in TF_CLI_CONFIG_FILE")
        })?;
        Ok(Self { children: of_body(&file.body), ..Self::default() })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.children.iter().find(|child| child.name == name)?.text.as_deref()
    }

    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` at {} {problem}", self.name, self.place))
    }
}

fn of_body(body: &Body) -> Vec<Setting> {
    let blocks = body.blocks.iter().flat_map(|block| {
        let names = [&block.kind].into_iter().chain(&block.labels);
        names.rfold(of_body(&block.body), |children, name| {
            let (name, place) = (name.text.clone(), name.span.to_string());
            vec![Setting { name, place, text: None, children }]
        })
    });
    body.attributes.iter().flat_map(|it| of_value(&it.name.text, &it.value)).chain(blocks).collect()
}

fn of_value(name: &str, value: &Expr) -> Vec<Setting> {
    let (text, children) = match &value.kind {
        ExprKind::Tuple(items) => return items.iter().flat_map(|it| of_value(name, it)).collect(),
        ExprKind::Object(pairs) => {
            (None, pairs.iter().flat_map(|(key, it)| of_value(&text_of(key), it)).collect())
        }
        _ => (Some(text_of(value)), vec![]),
    };
    vec![Setting { name: name.to_owned(), place: value.span.to_string(), text, children }]
}

/// HCL 1 has no expressions, so `"${HOME}/plugins"` is that very text.
fn text_of(value: &Expr) -> String {
    let literal = if let ExprKind::Literal(it) = &value.kind { it.as_str() } else { None };
    literal.unwrap_or_else(|| value.span.text().trim_matches('"')).to_owned()
}
