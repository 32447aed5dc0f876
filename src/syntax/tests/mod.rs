//! Tests of the whole module, through its interface.

use super::*;
use crate::diagnostic::Source;

#[test]
fn a_file_is_parsed() {
    let text = "a \"b\" {\n c = [for x in var.y : \"${x.0.z[*].q}-\\n\" if f(x, -1.5) > 2]\n d = { e = <<-E\n  x\n  E\n }\n}\n";
    let file = parse(&Source::new("main.tf", text)).unwrap();
    assert_eq!(file.body.blocks[0].body.attributes.len(), 2);
    assert_eq!(file.old_syntax, None);
}
