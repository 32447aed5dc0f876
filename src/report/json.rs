//! Diagnostics for programs, in shapes that follow Terraform's.

use serde_json::json;

use super::words::masked;
use crate::diagnostic::{Diagnostic, Severity};
use crate::environment::KnownSecrets;
use crate::object::Json;

pub fn diagnostic(secrets: &KnownSecrets, diagnostic: &Diagnostic) -> Json {
    let labels = diagnostic.labels.iter().map(|label| &label.text).filter(|text| !text.is_empty());
    let detail: Vec<_> = labels
        .chain(&diagnostic.notes)
        .chain(&diagnostic.hints)
        .flat_map(|text| text.lines())
        .map(|line| masked(secrets, line))
        .collect();
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let mut all = json!({
        "severity": severity,
        "summary": masked(secrets, &diagnostic.message),
        "detail": detail.join("\n"),
    });
    if let Some(label) = diagnostic.labels.first() {
        let source = label.span.source();
        let place = |byte: usize| {
            let lines: Vec<_> = source.text[..byte].split('\n').collect();
            json!({
                "line": lines.len(),
                "column": lines.last().map_or(0, |line| line.chars().count()) + 1,
                "byte": byte,
            })
        };
        all["range"] = json!({
            "filename": source.name,
            "start": place(label.span.range().start),
            "end": place(label.span.range().end),
        });
    }
    all
}

pub fn validation(secrets: &KnownSecrets, diagnostics: &[Diagnostic]) -> Json {
    let errors = diagnostics.iter().filter(|it| it.is_error()).count();
    json!({
        "format_version": "1.0",
        "valid": errors == 0,
        "error_count": errors,
        "warning_count": diagnostics.len() - errors,
        "diagnostics": diagnostics.iter().map(|it| diagnostic(secrets, it)).collect::<Json>(),
    })
}
