//! What an instance is given as a secret, or generates, stays one.

use base64::prelude::*;

use super::case::Case;
use super::family::Place;
use crate::support::store::stored_text;

pub fn a_secret_is_neither_printed_nor_recorded(case: &Case) {
    let project = &case.project;
    let mut secrets = vec!["old-marker-1".to_owned(), "new-marker-2".to_owned()];
    let mut texts = vec![];
    let mut run = |secret: &str, line: &str| {
        let arguments = Vec::from_iter(line.split(' ').chain(["-v"]));
        let output = project.command(&arguments).env("TF_VAR_secret", secret).run().success();
        texts.push(format!("{line}: {output:?}"));
    };
    let variable = "variable \"secret\" { sensitive = true }";
    case.configure(&[variable, &case.family.block("this", "a0", "var.secret", "")]);
    run(&secrets[0], "apply --auto-approve");
    if let Place::State { .. } = case.family.place {
        secrets.push(case.inventory()["a0"].clone());
    }
    for line in
        ["plan --out=saved", "show --markdown saved", "show --json saved", "apply --json saved"]
    {
        run(&secrets[1], line);
    }
    let record = stored_text(&project.existing("configmap", "hullform-TEST_NAME")["binaryData"]);
    assert!(record.contains(&case.address("this")), "{record}");
    // With its block gone, only the record says what is sensitive.
    case.configure(&[variable]);
    for line in ["plan --json", "apply --auto-approve"] {
        run(&secrets[1], line);
    }

    for (text, secret) in itertools::iproduct!(texts.iter().chain([&record]), &secrets) {
        let encoded = BASE64_STANDARD.encode(secret);
        let shows = text.contains(secret) || text.contains(encoded.trim_end_matches('='));
        assert!(!shows, "{secret} is in {text}");
    }
}
