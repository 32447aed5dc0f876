//! Old forms inside values.

use foldhash::HashSet;

use super::Pass;
use crate::syntax::{Block, Call, Edit, Expr, ExprKind, Reference, Step, unwrap_interpolation};

/// The functions of Terraform 0.11 that return a list.
const LIST_FUNCTIONS: &[&str] = &[
    "chunklist",
    "coalescelist",
    "compact",
    "concat",
    "distinct",
    "flatten",
    "formatlist",
    "keys",
    "list",
    "matchkeys",
    "reverse",
    "slice",
    "sort",
    "split",
    "tolist",
    "values",
];

impl Pass<'_> {
    /// Upgrades an expression in a position where it needs no parentheses.
    pub fn value(&mut self, expr: &Expr) {
        match unwrap_interpolation(&expr.span) {
            Some(inner) => self.edits.push(Edit::replace(expr.span.range(), inner)),
            None => self.expression(expr),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Tuple(items) => {
                if items.iter().any(|item| item.is_wrapped() && may_be_list(item, self.lists)) {
                    self.edits.push(Edit::around(expr.span.range(), "flatten(", ")"));
                }
                items.iter().for_each(|item| self.value(item));
            }
            ExprKind::Object(pairs) => {
                for (key, value) in pairs {
                    self.expression(key);
                    self.value(value);
                }
            }
            // Its second argument is a type, in which `list(string)` is not a call.
            ExprKind::Call(call) if call.name.text == "convert" => {
                call.arguments.iter().take(1).for_each(|it| self.value(it))
            }
            ExprKind::Call(call) => {
                self.edits.extend(constructor(call, expr));
                call.arguments.iter().for_each(|argument| self.value(argument));
            }
            kind => {
                if let ExprKind::Reference(Reference { root, steps }) = kind
                    && (root.text == "data" || root.text.starts_with("kubernetes_"))
                {
                    self.load_balancer(steps);
                }
                expr.children().into_iter().for_each(|child| self.expression(child));
            }
        }
    }

    fn load_balancer(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                // With dots it also holds inside a `.*` splat.
                Step::Attribute(name) if name.text == "load_balancer_ingress" => {
                    self.edits
                        .push(Edit::replace(name.span.range(), "status.0.load_balancer.0.ingress"));
                }
                Step::Splat(_, steps) => self.load_balancer(steps),
                _ => {}
            }
        }
    }
}

/// `list(a, b)` is `tolist([a, b])`, and `map(k, v)` is `tomap({ k = v })`.
fn constructor(call: &Call, expr: &Expr) -> Option<Edit> {
    let (name, text) = (call.name.span.range(), &expr.span.source().text);
    let (open, close) = match call.name.text.as_str() {
        _ if call.expands_last => return None,
        "list" => ("tolist([", "])"),
        "map" if call.arguments.len().is_multiple_of(2) => ("tomap({", "})"),
        _ => return None,
    };
    let opener = name.end + text[name.end..].find('(')?;
    // The span may take in parentheses around the call.
    let wrappers = text.get(expr.span.range().start..name.start)?.matches('(').count();
    let (closer, _) = text[..expr.span.range().end].rmatch_indices(')').nth(wrappers)?;
    let edit =
        Edit::replace(name.start..opener + 1, open).and(Edit::replace(closer..closer + 1, close));
    let pairs = call.arguments.as_chunks().0.iter().filter(|_| call.name.text == "map");
    Some(pairs.fold(edit, |edit, [key, value]| {
        let edit = edit.and(Edit::replace(key.span.range().end..value.span.range().start, " = "));
        if matches!(key.kind, ExprKind::Literal(_)) {
            edit
        } else {
            edit.and(Edit::around(key.span.range(), "(", ")"))
        }
    }))
}

/// Whether the expression may be a list. In doubt it is, since `flatten` leaves a string unchanged.
fn may_be_list(expr: &Expr, lists: &HashSet<String>) -> bool {
    match &expr.kind {
        ExprKind::Tuple(_) => true,
        ExprKind::Call(call) => LIST_FUNCTIONS.contains(&call.name.text.as_str()),
        ExprKind::Conditional { if_true, if_false, .. } => {
            may_be_list(if_true, lists) || may_be_list(if_false, lists)
        }
        ExprKind::Reference(Reference { root, steps }) => match (root.text.as_str(), &steps[..]) {
            (_, [.., Step::Splat(..)]) | ("module", _) => true,
            ("var" | "local", [Step::Attribute(name)]) => {
                lists.contains(&format!("{}.{}", root.text, name.text))
            }
            ("var" | "local", _) => true,
            _ => false,
        },
        _ => false,
    }
}

pub fn lists_in(module: &[Block]) -> HashSet<String> {
    let of_kind = |kind: &'static str| module.iter().filter(move |block| block.kind.text == kind);
    let is_list = |variable: &&Block| {
        let start = |name| {
            variable
                .body
                .attribute(name)
                .map_or("", |it| it.value.span.text().trim_start_matches('"'))
        };
        start("type").starts_with("list") || start("default").starts_with('[')
    };
    let variables = of_kind("variable").filter(is_list).flat_map(|variable| &variable.labels);
    let mut lists: HashSet<_> = variables.map(|name| format!("var.{}", name.text)).collect();
    loop {
        let known = lists.len();
        for local in of_kind("locals").flat_map(|locals| &locals.body.attributes) {
            if may_be_list(&local.value, &lists) {
                lists.insert(format!("local.{}", local.name.text));
            }
        }
        if lists.len() == known {
            return lists;
        }
    }
}
