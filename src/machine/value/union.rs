//! Joins the possibilities of different paths.

use std::rc::Rc;

use super::{Alt, Guard, Length, List, Record, Shape, Val};

/// More possibilities than this are taken as unknown.
const MAX_POSSIBILITIES: usize = 512;
const MAX_SAMPLES: usize = 256;

impl Val {
    pub fn is(&self, other: &Val) -> bool {
        match (self, other) {
            (Self::One(a), Self::One(b)) => same_origin(a, b) && same_shape(&a.shape, &b.shape),
            (Self::Many(a), Self::Many(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Whether possibilities may have been dropped.
    pub fn is_full(&self) -> bool {
        self.alts().len() >= MAX_POSSIBILITIES
    }

    pub fn or(&self, other: &Val) -> Val {
        if self.is(other) { self.clone() } else { Self::any_of([self.clone(), other.clone()]) }
    }

    pub fn any_of(values: impl IntoIterator<Item = Val>) -> Val {
        let mut values = values.into_iter().peekable();
        let first = match values.next() {
            Some(only @ Val::One(_)) if values.peek().is_none() => return only,
            first => first,
        };
        let (mut alts, mut all_single) = (Vec::<Alt>::new(), true);
        for value in first.into_iter().chain(values) {
            all_single &= matches!(value, Val::One(_)) || value.alts().is_empty();
            value.alts().iter().for_each(|alt| add(&mut alts, alt));
        }
        match alts.pop() {
            Some(alt) if alts.is_empty() && all_single => Val::One(alt),
            last => Val::Many(alts.into_iter().chain(last).collect()),
        }
    }

    /// Joins what `derive` makes of each possibility. What comes of just one of them keeps that one's origin.
    pub fn derived(&self, mut derive: impl FnMut(&Alt) -> Val) -> Val {
        let alts = match self {
            Self::One(alt) => return derive(alt),
            Self::Many(alts) => alts,
        };
        Self::any_of(alts.iter().map(|alt| match derive(alt) {
            Self::One(part) if alt.origin.is_some() => Self::Many([Alt { origin: alt.origin.clone(), ..part }].into()),
            other => other,
        }))
    }
}

fn same_origin(a: &Alt, b: &Alt) -> bool {
    a.origin.as_ref().map(Rc::as_ptr) == b.origin.as_ref().map(Rc::as_ptr)
}

fn same_shape(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Unknown, Shape::Unknown) | (Shape::Cause, Shape::Cause) | (Shape::Absent, Shape::Absent) => true,
        (Shape::Null, Shape::Null) | (Shape::NoItem, Shape::NoItem) => true,
        (Shape::Number(a), Shape::Number(b)) => a == b,
        (Shape::Bool(a), Shape::Bool(b)) => a == b,
        (Shape::Bytes { is_utf8: a }, Shape::Bytes { is_utf8: b }) => a == b,
        (Shape::Text(a), Shape::Text(b)) => Rc::ptr_eq(a, b),
        (Shape::List(a), Shape::List(b)) => Rc::ptr_eq(a, b),
        (Shape::Tuple(a), Shape::Tuple(b)) => Rc::ptr_eq(a, b),
        (Shape::Record(a), Shape::Record(b)) => Rc::ptr_eq(a, b),
        (Shape::Function(a), Shape::Function(b)) => Rc::ptr_eq(a, b),
        (Shape::Pending(a), Shape::Pending(b)) => Rc::ptr_eq(a, b),
        (Shape::Failed(a), Shape::Failed(b)) => Rc::ptr_eq(a, b),
        (Shape::Declared(_, a), Shape::Declared(_, b)) => Rc::ptr_eq(a, b),
        (Shape::Coroutine { result: a, .. }, Shape::Coroutine { result: b, .. }) => Rc::ptr_eq(a, b),
        (Shape::Generator { item: a, .. }, Shape::Generator { item: b, .. }) => Rc::ptr_eq(a, b),
        (Shape::Class(a), Shape::Class(b)) | (Shape::Server(a), Shape::Server(b)) => a == b,
        (Shape::Module(a), Shape::Module(b)) => a == b,
        (Shape::Import(a), Shape::Import(b)) | (Shape::External(a), Shape::External(b)) => a == b,
        (Shape::Foreign(a), Shape::Foreign(b)) => a == b,
        (Shape::Opaque(a), Shape::Opaque(b)) => a == b,
        _ => false,
    }
}

fn add(alts: &mut Vec<Alt>, new: &Alt) {
    for old in alts.iter_mut() {
        let guard =
            |alt: &Alt| alt.origin.as_ref().map(|origin| origin.context.guard == Guard::Failed).unwrap_or_default();
        if matches!((&old.shape, &new.shape), (Shape::Unknown, Shape::Unknown)) && guard(old) == guard(new) {
            return;
        }
        if !same_origin(old, new) {
            continue;
        }
        if same_shape(&old.shape, &new.shape) {
            return;
        }
        // The same variable, changed on one path only.
        if let Some(shape) = old.origin.as_ref().and_then(|_| merged(&old.shape, &new.shape)) {
            return old.shape = shape;
        }
    }
    match alts.len().cmp(&MAX_POSSIBILITIES) {
        std::cmp::Ordering::Less => alts.push(new.clone()),
        std::cmp::Ordering::Equal => alts.push(Alt { shape: Shape::Unknown, origin: None }),
        std::cmp::Ordering::Greater => {}
    }
}

fn merged(a: &Shape, b: &Shape) -> Option<Shape> {
    Some(match (a, b) {
        (Shape::Text(a), Shape::Text(b)) => Shape::Text(a.merged(b).into()),
        (Shape::List(a), Shape::List(b))
            if a.length.max(b.length) == Length::Exact && a.items.len() == b.items.len() =>
        {
            let items = a.items.iter().zip(&b.items).map(|(a, b)| a.or(b)).collect();
            Shape::List(List { items, length: Length::Exact }.into())
        }
        (Shape::List(a), Shape::List(b)) => {
            let shared = a.items.iter().zip(&b.items).take_while(|(a, b)| a.is(b)).count();
            let items = a.items.iter().chain(&b.items[shared..]).take(MAX_SAMPLES).cloned().collect();
            let least = |list: &List| match list.length {
                Length::Exact if list.items.is_empty() => Length::Unsure,
                length => length.max(Length::NonEmpty),
            };
            Shape::List(List { items, length: least(a).max(least(b)) }.into())
        }
        (Shape::Record(a), Shape::Record(b)) if a.kind == b.kind => {
            let absent = Val::from(Shape::Absent);
            let only_in_b = b.fields.iter().filter(|(name, _)| a.get(name).is_none());
            let fields = a.fields.iter().map(|(name, value)| (name.clone(), value.or(b.get(name).unwrap_or(&absent))));
            let fields = fields.chain(only_in_b.map(|(name, value)| (name.clone(), value.or(&absent)))).collect();
            Shape::Record(Record { kind: a.kind.clone(), fields, exact: a.exact && b.exact }.into())
        }
        _ => return None,
    })
}
