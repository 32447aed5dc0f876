//! Just enough of an evaluator to compare our trees with the values that Terraform found.

use serde_json::{Map, Value as Json, json};

use crate::syntax::*;

#[derive(Clone, Default)]
pub struct Scope(Map<String, Json>);

impl Scope {
    pub fn value(&self, expr: &Expr) -> Json {
        match &expr.kind {
            ExprKind::Literal(value) => value.to_json(),
            ExprKind::Template(parts) => {
                json!(crate::value::Value::from(self.render(parts)).as_str())
            }
            ExprKind::Tuple(elements) => elements.iter().map(|each| self.value(each)).collect(),
            ExprKind::Object(entries) => {
                entries.iter().map(|(key, value)| (self.text(key), self.value(value))).collect()
            }
            ExprKind::Reference(name) => self.walk(self.0[&name.root.text].clone(), &name.steps),
            ExprKind::Traversal(base, steps) => self.walk(self.value(base), steps),
            ExprKind::Unary(UnaryOperator::Not, operand) => json!(!self.holds(operand)),
            ExprKind::Unary(UnaryOperator::Negate, operand) => json!(-self.number(operand)),
            ExprKind::Binary(left, operator, right) => self.operate(left, *operator, right),
            ExprKind::Conditional { condition, if_true, if_false } => {
                self.value(if self.holds(condition) { if_true } else { if_false })
            }
            ExprKind::For(each) => self.comprehend(each),
            ExprKind::Call(call) => panic!("the recorded values call no function: {call:?}"),
        }
    }

    fn holds(&self, expr: &Expr) -> bool {
        self.value(expr).as_bool().unwrap()
    }

    fn number(&self, expr: &Expr) -> i64 {
        self.value(expr).as_i64().unwrap()
    }

    fn text(&self, expr: &Expr) -> String {
        if let ExprKind::Literal(literal) = &expr.kind
            && let Some(exact) = literal.as_number()
        {
            return exact.to_string();
        }
        let value = self.value(expr);
        value.as_str().map_or_else(|| value.to_string(), String::from)
    }

    fn operate(&self, left: &Expr, operator: BinaryOperator, right: &Expr) -> Json {
        let (a, b) = (|| self.number(left), || self.number(right));
        match operator {
            BinaryOperator::Add => json!(a() + b()),
            BinaryOperator::Subtract => json!(a() - b()),
            BinaryOperator::Multiply => json!(a() * b()),
            BinaryOperator::Divide => json!(a() / b()),
            BinaryOperator::Remainder => json!(a() % b()),
            BinaryOperator::Less => json!(a() < b()),
            BinaryOperator::LessOrEqual => json!(a() <= b()),
            BinaryOperator::Greater => json!(a() > b()),
            BinaryOperator::GreaterOrEqual => json!(a() >= b()),
            BinaryOperator::Equal => json!(self.value(left) == self.value(right)),
            BinaryOperator::NotEqual => json!(self.value(left) != self.value(right)),
            BinaryOperator::And => json!(self.holds(left) && self.holds(right)),
            BinaryOperator::Or => json!(self.holds(left) || self.holds(right)),
        }
    }

    fn walk(&self, start: Json, steps: &[Step]) -> Json {
        steps.iter().fold(start, |value, step| match step {
            Step::Attribute(name) => value[&name.text].clone(),
            Step::Index(key) if value.is_array() => value[self.number(key) as usize].clone(),
            Step::Index(key) => value[self.text(key)].clone(),
            Step::Splat(_, each) => {
                value.as_array().unwrap().iter().map(|one| self.walk(one.clone(), each)).collect()
            }
        })
    }

    fn iterate(&self, iteration: &Iteration) -> Vec<Scope> {
        let pairs: Vec<(Json, Json)> = match self.value(&iteration.collection) {
            Json::Object(map) => map.into_iter().map(|(key, value)| (json!(key), value)).collect(),
            list => (0..).map(Json::from).zip(list.as_array().unwrap().clone()).collect(),
        };
        let bind = |(key, value)| {
            let mut inner = self.clone();
            inner.0.extend(iteration.key.as_ref().map(|name| (name.text.clone(), key)));
            inner.0.insert(iteration.value.text.clone(), value);
            inner
        };
        pairs.into_iter().map(bind).collect()
    }

    fn comprehend(&self, each: &For) -> Json {
        let mut scopes = self.iterate(&each.iteration);
        scopes.retain(|scope| each.filter.as_ref().is_none_or(|filter| scope.holds(filter)));
        let Some(key) = &each.key else {
            return scopes.iter().map(|scope| scope.value(&each.value)).collect();
        };
        let entry = |scope: &Scope| {
            let group = scopes.iter().filter(|other| other.text(key) == scope.text(key));
            let group: Json = group.map(|member| member.value(&each.value)).collect();
            (scope.text(key), if each.groups { group } else { group[0].clone() })
        };
        scopes.iter().map(entry).collect()
    }

    fn render(&self, parts: &[TemplatePart]) -> String {
        let render = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => text.clone(),
            TemplatePart::Interpolation(expr) => self.text(expr),
            TemplatePart::If { condition, if_true, if_false } => {
                self.render(if self.holds(condition) { if_true } else { if_false })
            }
            TemplatePart::For(iteration, body) => {
                self.iterate(iteration).iter().map(|scope| scope.render(body)).collect()
            }
        };
        parts.iter().map(render).collect()
    }
}
