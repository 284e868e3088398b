//! Seeded inputs: small values, literals with their neighbours, then random ones.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::Value;

use super::value::Shape;
use crate::sys::text::pattern;

/// Larger literals are masks and hashes. Sums of a few of these are still exact in JavaScript.
const MAX_NUMBER: i64 = 1 << 40;
const MAX_STRING_CHARS: usize = 40;
const MAX_LITERALS: usize = 100;
/// Of the model's literals, this many are also multiplied, as 60 × 60 × 24 is a threshold.
const MAX_FACTORS: usize = 8;
/// Random numbers reach at least this far.
const REACH: i64 = 1_000_000;
/// Letter case and white space mean the same to Lean and to the code only in ASCII.
const ALPHABET: &[u8] = b"aabbceszAABZ0019   ,.-_/:@";

/// The numbers and strings that a source spells out.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Literals {
    numbers: Vec<i64>,
    strings: Vec<String>,
}

impl Literals {
    /// The first ones of `source`, in any of the languages.
    pub(super) fn of(source: &str) -> Self {
        let token = pattern!(
            r#"(?-u:\b)(0[xX][0-9a-fA-F_]+|[0-9][0-9_]*(?:e[0-9]{1,2})?)|"([^"\\\n]*)"|'([^'\\\n]*)'"#
        );
        let mut literals = Self::default();
        for found in token.captures_iter(source) {
            let number = found.get(1).and_then(|digits| number(&digits.as_str().replace('_', "")));
            let string = found.get(2).or(found.get(3)).map(|text| text.as_str().to_owned());
            let string = string.filter(|text| text.chars().count() <= MAX_STRING_CHARS);
            add_new(&mut literals.numbers, number.filter(|number| *number <= MAX_NUMBER));
            add_new(&mut literals.strings, string);
        }
        literals
    }

    /// Those that the inputs made from `known` need not hold.
    pub(super) fn beyond(mut self, known: &Self) -> Self {
        self.numbers.retain(|number| *number > 2 && !known.numbers.contains(number));
        self.strings.retain(|text| !text.is_empty() && !known.strings.contains(text));
        self
    }

    /// Each literal, and what is next to it.
    fn neighbours(&self) -> Self {
        let around = |number: &i64| [*number, number + 1, (number - 1).max(0)];
        let near = |text: &String| {
            let shorter = text.chars().skip(1).collect();
            [
                text.clone(),
                format!("{text}a"),
                format!(" {text}"),
                shorter,
                text.to_ascii_uppercase(),
            ]
        };
        Self {
            numbers: self.numbers.iter().flat_map(around).collect(),
            strings: self.strings.iter().flat_map(near).collect(),
        }
    }

    fn with_products(&self) -> Self {
        let factors: Vec<_> = self.numbers.iter().filter(|n| **n > 2).take(MAX_FACTORS).collect();
        let mut all = self.clone();
        for _ in 0..2 {
            for number in all.numbers.clone().into_iter().filter(|number| *number > 2) {
                for factor in &factors {
                    let product = number.checked_mul(**factor).filter(|n| *n <= 100 * REACH);
                    add_new(&mut all.numbers, product);
                }
            }
        }
        all
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: Option<T>) {
    if list.len() < MAX_LITERALS {
        let new = item.filter(|item| !list.contains(item));
        list.extend(new);
    }
}

fn number(digits: &str) -> Option<i64> {
    match digits.get(..2) {
        Some("0x" | "0X") => i64::from_str_radix(digits.get(2..)?, 16).ok(),
        _ => digits.parse::<f64>().ok().map(|number| number as i64),
    }
}

struct Maker {
    random: Rng,
    /// The literals with their neighbours.
    near: Literals,
    /// Those of their products.
    far: Literals,
    seen: HashSet<String>,
    inputs: Vec<Value>,
}

impl Maker {
    fn new(literals: &Literals) -> Self {
        let (near, far) = (literals.neighbours(), literals.with_products().neighbours());
        Self { random: Rng::with_seed(1), near, far, seen: HashSet::new(), inputs: Vec::new() }
    }

    fn add(&mut self, arguments: Vec<Value>) {
        let input = Value::Array(arguments);
        if self.seen.insert(input.to_string()) {
            self.inputs.push(input);
        }
    }

    /// With `small`, no number or length is above it.
    fn value(&mut self, shape: &Shape, small: Option<i64>) -> Value {
        match shape {
            Shape::Nat => self.number(small).into(),
            Shape::Int if self.random.u8(..3) == 0 => (-self.number(small)).into(),
            Shape::Int => self.number(small).into(),
            Shape::Bool => self.random.bool().into(),
            Shape::String => self.string(small).into(),
            Shape::Option(_) if self.random.u8(..4) == 0 => Value::Null,
            Shape::Option(inner) => self.value(inner, small),
            Shape::List(item) => {
                // Small items repeat, which is what sorting and counting must get right.
                let of_items = small.or_else(|| (self.random.u8(..3) == 0).then_some(4));
                let is_nested = matches!(**item, Shape::List(_));
                let length = if is_nested { self.random.i64(0..=3) } else { self.length(small) };
                (0..length).map(|_| self.value(item, of_items)).collect()
            }
            Shape::Pair(_) => shape.parts().iter().map(|part| self.value(part, small)).collect(),
        }
    }

    fn length(&mut self, small: Option<i64>) -> i64 {
        let literal = self.random.choice(&self.near.numbers).copied().filter(|n| *n <= 64);
        match (small, literal) {
            (Some(small), _) => self.random.i64(0..=small.min(3)),
            (None, Some(literal)) if self.random.u8(..6) == 0 => literal,
            (None, _) => self.random.i64(0..=7),
        }
    }

    fn number(&mut self, small: Option<i64>) -> i64 {
        if let Some(small) = small {
            return self.random.i64(0..=small);
        }
        let largest = self.near.numbers.iter().max().map_or(0, |number| 4 * number).max(REACH);
        let chosen = match self.random.u8(..10) {
            0 | 1 => Some(self.random.i64(0..=12)),
            2 => Some(self.random.i64(0..=130)),
            3..=5 => self.random.choice(&self.near.numbers).copied(),
            6 => self.random.choice(&self.far.numbers).copied(),
            _ => None,
        };
        chosen.unwrap_or_else(|| {
            let bits = self.random.u32(4..=largest.ilog2() + 1);
            self.random.i64(0..1 << bits)
        })
    }

    fn string(&mut self, small: Option<i64>) -> String {
        let literal = self.random.choice(&self.near.strings).cloned();
        if let Some(literal) = literal.filter(|_| self.random.u8(..3) == 0) {
            return literal;
        }
        let mut text = String::new();
        for _ in 0..self.length(small) {
            match self.random.choice(&self.near.strings).filter(|_| self.random.u8(..5) == 0) {
                Some(literal) => text.push_str(literal),
                None => text.extend(self.random.choice(ALPHABET).map(|byte| char::from(*byte))),
            }
        }
        text
    }

    /// A value of `shape` that holds `literal`, if it can.
    fn holding(&mut self, shape: &Shape, literal: &Value) -> Option<Value> {
        match shape {
            Shape::Nat => literal.is_u64().then(|| literal.clone()),
            Shape::Int => literal.is_i64().then(|| literal.clone()),
            Shape::String => literal.is_string().then(|| literal.clone()),
            Shape::Bool => None,
            Shape::Option(inner) => self.holding(inner, literal),
            Shape::List(item) => Some(vec![self.holding(item, literal)?].into()),
            Shape::Pair(_) => {
                let parts = shape.parts();
                let place = self.random.usize(..parts.len());
                self.one_holding(&parts, place, literal).map(Value::Array)
            }
        }
    }

    fn one_holding(&mut self, shapes: &[&Shape], at: usize, literal: &Value) -> Option<Vec<Value>> {
        let mut values: Vec<_> = shapes.iter().map(|shape| self.value(shape, None)).collect();
        *values.get_mut(at)? = self.holding(shapes.get(at)?, literal)?;
        Some(values)
    }

    /// Puts each of `literals` in each parameter that can take it, until there are `most` inputs.
    fn add_each(&mut self, shapes: &[&Shape], literals: &Literals, most: usize) {
        let numbers =
            literals.numbers.iter().flat_map(|number| [*number, -number]).map(Value::from);
        for literal in numbers.chain(literals.strings.iter().map(|text| text.as_str().into())) {
            for place in 0..shapes.len() {
                let arguments = self.one_holding(shapes, place, &literal);
                if let Some(arguments) = arguments.filter(|_| self.inputs.len() < most) {
                    self.add(arguments);
                }
            }
        }
    }

    /// A type with few values runs out, so the tries are counted.
    fn add_random(&mut self, shapes: &[&Shape], small: Option<i64>, tries: usize, most: usize) {
        for _ in 0..tries {
            if self.inputs.len() >= most {
                return;
            }
            let arguments = shapes.iter().map(|shape| self.value(shape, small)).collect();
            self.add(arguments);
        }
    }
}

/// Up to `count` different lists of arguments, which depend on the model alone.
pub(super) fn for_model(parameters: &[Shape], literals: &Literals, count: usize) -> Vec<Value> {
    let (mut maker, shapes) = (Maker::new(literals), parameters.iter().collect::<Vec<_>>());
    for small in 0..=12 {
        maker.add_random(&shapes, Some(small), 40, 10 * (small as usize + 2));
    }
    maker.add_each(&shapes, &maker.near.clone(), count / 2);
    maker.add_each(&shapes, &maker.far.clone(), count / 2);
    maker.add_random(&shapes, None, 8 * count, count);
    maker.inputs
}

/// Up to `count` more, for the literals that only the code has.
pub(super) fn for_code(parameters: &[Shape], literals: &Literals, count: usize) -> Vec<Value> {
    let (mut maker, shapes) = (Maker::new(literals), parameters.iter().collect::<Vec<_>>());
    let near = maker.near.clone();
    maker.add_each(&shapes, &near, count);
    if !maker.inputs.is_empty() {
        maker.add_random(&shapes, None, count / 4, count);
    }
    maker.inputs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn inputs_are_seeded_and_hold_small_values_literals_and_thresholds() {
        let literals = Literals::of("t / 60 / 60 / 24 + 1_500 + 0x100");
        let inputs = for_model(&[Shape::Nat], &literals, 1000);
        assert_eq!((inputs.len(), &inputs), (1000, &for_model(&[Shape::Nat], &literals, 1000)));
        for number in [0, 1, 2, 3, 23, 24, 25, 257, 1499, 86_399, 86_400] {
            assert!(inputs.contains(&json!([number])), "{number}");
        }
    }

    #[test]
    fn a_literal_of_the_code_reaches_each_parameter_that_can_hold_it() {
        let parameters = [Shape::Int, Shape::List(Shape::String.into())];
        let own = Literals::of("if n == -777 or 'vip' in tags: 60").beyond(&Literals::of("60"));
        let inputs = for_code(&parameters, &own, 300);
        assert!(inputs.iter().any(|input| input[0] == -777));
        assert!(inputs.iter().any(|input| input[1] == json!(["vip"])));
        assert_eq!(for_code(&[Shape::Nat], &Literals::of("'text'"), 300), [0; 0]);
    }

    #[test]
    fn a_small_type_gives_each_of_its_values_once() {
        assert_eq!(for_model(&[Shape::Bool, Shape::Bool], &Literals::default(), 1000).len(), 4);
    }
}
