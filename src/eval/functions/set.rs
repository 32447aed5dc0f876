//! Sets.

use foldhash::HashSet;
use itertools::Itertools;

use super::argument::{Rest, Set, sequence};
use super::error::{FunctionResult, bad_argument, failed};
use super::signature::{Function, function};
use crate::eval::limits::{SizeCounter, check_size};
use crate::value::{Data, Type, Value};

pub fn functions() -> Vec<Function> {
    let set = || Type::set(Type::Any);
    vec![
        function("setunion(sets...)", union).partly_known().returning(set()),
        function("setintersection(sets...)", |first, Rest(others)| filter(first, others, true))
            .returning(set()),
        function("setsubtract(set, removed)", |first, removed| filter(first, vec![removed], false))
            .returning(set()),
        function("setproduct(sets...)", product).structural(),
    ]
}

/// The element type that the sets have in common, and the elements of each as that type.
fn unified(first: Set, others: Vec<Set>) -> FunctionResult<(Type, Vec<Vec<Value>>)> {
    let sets = Value::tuple([first].into_iter().chain(others).map(|Set(set)| set))
        .convert(&Type::list(Type::set(Type::Any)))
        .map_err(|_| failed("the sets have no element type in common"))?;
    let elements = |set: &Value| set.elements().unwrap_or_default().to_vec();
    let element = sets.element_type().element().cloned().unwrap_or(Type::Any);
    Ok((element, elements(&sets).iter().map(elements).collect()))
}

fn union(first: Set, Rest(others): Rest<Set>) -> FunctionResult {
    let (element, sets) = unified(first, others)?;
    Ok(Value::set(element, sets.concat()))
}

/// The elements of `first` that are in all the others (if `shared`), or in none of them.
fn filter(first: Set, others: Vec<Set>, shared: bool) -> FunctionResult {
    let (element, sets) = unified(first, others)?;
    let kept = sets.into_iter().reduce(|mut kept, other| {
        let other: HashSet<_> = other.iter().map(Value::fingerprint).collect();
        kept.retain(|element| other.contains(&element.fingerprint()) == shared);
        kept
    });
    Ok(Value::set(element, kept.unwrap_or_default()))
}

/// A set if any factor is one, else a list.
fn product(first: Value, second: Value, Rest(others): Rest<Value>) -> FunctionResult {
    let given = [vec![first, second], others].concat();
    let mut factors = vec![];
    for (position, factor) in given.iter().enumerate() {
        sequence(factor, position)?;
        factors.push(
            factor
                .convert(&Type::list(Type::Any))
                .map_err(|error| bad_argument(position, error.to_string()))?,
        );
    }
    let Some(elements) = factors.iter().map(Value::elements).collect::<Option<Vec<_>>>() else {
        return Ok(Value::unknown().sensitive_if(given.iter().any(Value::contains_sensitive)));
    };
    check_size(
        elements
            .iter()
            .fold(Value::null().size(), |size, factor| size.saturating_mul(factor.len())),
    )?;
    let mut counter = SizeCounter::default();
    let rows = elements.into_iter().map(|factor| factor.iter().cloned()).multi_cartesian_product();
    let rows: Vec<Value> = rows.map(|row| counter.add(Value::tuple(row))).try_collect()?;
    let row = Type::Tuple(factors.iter().map(Value::element_type).collect());
    let is_set = given.iter().any(|factor| matches!(factor.data(), Data::Set(..)));
    Ok(if is_set { Value::set(row, rows) } else { Value::list(row, rows) })
}
