//! Reading and writing fields, entries and items.

use std::rc::Rc;

use super::expressions::extended;
use super::ir::{CONSTRUCTOR, Expr, Kind, Name, THIS};
use super::text::Text;
use super::value::{Length, Record, RecordKind, Shape, UNKNOWN, Val};
use super::{Event, Host, Machine};

/// A value that lies deeper in itself is forgotten, since values are walked by recursion.
const MAX_VALUE_DEPTH: usize = 48;

impl<H: Host> Machine<H> {
    pub fn member(&mut self, object: &Val, name: &Name) -> Val {
        H::notice(self, Event::Read { object, name });
        let value = object.derived(|alt| self.member_of(&alt.shape, name));
        Some(value.keeping(|alt| !matches!(alt.shape, Shape::Absent)))
            .filter(|set| !set.alts().is_empty())
            .unwrap_or(UNKNOWN)
    }

    fn member_of(&mut self, shape: &Shape, name: &Name) -> Val {
        if let Some(value) = H::member(self, shape, name) {
            return value;
        }
        match shape {
            Shape::External(path) => Shape::External(format!("{path}.{name}").into()).into(),
            Shape::Foreign(_) | Shape::Cause => shape.clone().into(),
            Shape::Class(class) => self.class_member(*class, name, None).unwrap_or(UNKNOWN),
            Shape::Declared(..) => {
                let instance = self.instance_of(shape);
                self.member(&instance, name)
            }
            Shape::Record(record) => match record.kind {
                RecordKind::Object(class) => self.object_member(class, record, name),
                _ => record.get(name).cloned().unwrap_or(UNKNOWN),
            },
            Shape::Null | Shape::Absent => Val::never(),
            _ => UNKNOWN,
        }
    }

    /// `Absent` stands for a key that is surely missing.
    pub fn index(&mut self, object: &Val, key: &Val, position: Option<usize>) -> Val {
        let keeps_start = !matches!(key.only(), Some(Shape::Tuple(_)));
        let value = object.derived(|alt| match &alt.shape {
            Shape::List(list) if list.length == Length::Exact && position.is_some_and(|at| at < list.items.len()) => {
                list.items[position.unwrap_or(0)].clone()
            }
            Shape::Tuple(items) => position.and_then(|at| items.get(at)).cloned().unwrap_or(UNKNOWN),
            Shape::List(_) if position.is_some() => self.item_of(&alt.shape.clone().into()),
            // A loop with a counter may call each of a list of functions.
            Shape::List(list)
                if matches!(key.only(), Some(Shape::Number(_))) && list.items.iter().any(Val::holds_code) =>
            {
                self.item_of(&alt.shape.clone().into())
            }
            Shape::Record(map) if map.kind == RecordKind::Map => self.entry(map, key),
            Shape::External(_) | Shape::Class(_) | Shape::Cause => alt.shape.clone().into(),
            Shape::Opaque(_) if let Some(key) = key.literal() => self.member_of(&alt.shape, &key.into()),
            Shape::Text(text) if position.is_none() && keeps_start && text.is_empty() == Some(false) => {
                Text::joined([&alt.shape.clone().into(), &UNKNOWN]).into()
            }
            Shape::Null => Val::never(),
            other => H::keyed(self, other, key).unwrap_or(UNKNOWN),
        });
        if value.shapes().all(|shape| matches!(shape, Shape::Absent)) && position.is_some() { UNKNOWN } else { value }
    }

    fn entry(&mut self, map: &Record, key: &Val) -> Val {
        if let Some(value) = key.literal().and_then(|key| map.get(key)) {
            return value.clone();
        }
        if key.literal().is_some() && map.exact {
            return Val::any_of([Shape::Absent.into()]);
        }
        // A table of handlers: the request picks its own, and may pick any that has no known name.
        let (mut handlers, mut picked) = (Vec::new(), false);
        for (name, value) in map.fields.iter().filter(|(_, value)| value.holds_code()) {
            match self.requested(name) {
                Some(true) => (handlers, picked) = (vec![value.clone()], true),
                None if !picked && (key.literal().is_none() || name.is_empty()) => handlers.push(value.clone()),
                _ => {}
            }
        }
        Val::any_of(handlers.into_iter().chain((!picked).then_some(UNKNOWN)))
    }

    /// What a loop over the value gets.
    pub fn item_of(&mut self, items: &Val) -> Val {
        let item = Val::any_of(items.shapes().map(|shape| match shape {
            Shape::List(list) if list.length == Length::Exact => Val::any_of(list.items.iter().cloned()),
            Shape::List(list) => Val::any_of(list.items.iter().cloned().chain([UNKNOWN])),
            Shape::Tuple(items) => Val::any_of(items.iter().cloned()),
            Shape::Generator { item, .. } => (**item).clone(),
            _ => UNKNOWN,
        }));
        if item.alts().is_empty() { UNKNOWN } else { item }
    }

    /// Writes to a variable, or to a place inside one. `rebinds`: this is an assignment, not a change in place.
    pub fn store(&mut self, target: &Expr, value: Val, rebinds: bool) {
        match &target.kind {
            Kind::Name(name) => self.store_variable(name, value, rebinds),
            Kind::Member(object, name) => {
                let before = self.evaluate(object);
                self.store_field(object, &before, name, value);
            }
            Kind::Index(object, key) => {
                let (before, key) = (self.evaluate(object), self.evaluate(key));
                H::notice(self, Event::EntrySet { object, key: &key, value: &value });
                let after = before.reshaped(|shape| self.with_entry(shape, &key, &value));
                self.store_changed(object, &before, after);
            }
            _ => {}
        }
    }

    pub fn with_entry(&mut self, shape: &Shape, key: &Val, value: &Val) -> Shape {
        match shape {
            Shape::Record(map) if map.kind == RecordKind::Map => {
                let mut map = (**map).clone();
                map.put(key, value.clone());
                H::notice(self, Event::Filled(&map));
                Shape::Record(Rc::new(map))
            }
            Shape::List(_) => extended(shape, &UNKNOWN),
            other => other.clone(),
        }
    }

    fn store_changed(&mut self, target: &Expr, before: &Val, after: Val) {
        if before.shapes().any(|shape| matches!(shape, Shape::Record(_) | Shape::List(_) | Shape::Text(_))) {
            self.store(target, after, false);
        }
    }

    fn store_field(&mut self, object: &Expr, before: &Val, name: &Name, value: Val) {
        let in_constructor = self.frame.definition.as_ref().is_some_and(|function| &*function.name == CONSTRUCTOR);
        for shape in before.shapes().filter(|_| value.holds_code()) {
            // Other methods see what this one stores, although they get their own copy of the object.
            match shape {
                Shape::Record(record) if !in_constructor && let RecordKind::Object(class) = record.kind => {
                    self.classes[class].assigned.insert(name.clone(), value.clone());
                }
                Shape::Class(class) => drop(self.classes[*class].assigned.insert(name.clone(), value.clone())),
                Shape::Module(_) if let Some(scope) = self.scope_of(shape) => {
                    drop(self.variables_of(scope).insert(name.clone(), value.clone()))
                }
                object => H::notice(self, Event::CodeSet { object, name, value: &value }),
            }
        }
        let after = before.reshaped(|shape| match shape {
            Shape::Record(record) => Shape::Record(Rc::new(record.with(name, value.clone()))),
            other => other.clone(),
        });
        after.record().into_iter().for_each(|object| H::notice(self, Event::Filled(object)));
        self.store_changed(object, before, after);
    }

    fn store_variable(&mut self, name: &Name, value: Val, rebinds: bool) {
        let value = if value.is_deeper_than(MAX_VALUE_DEPTH) { UNKNOWN } else { value };
        // A table that other modules fill belongs to the module that makes it.
        if let Some(importer) = self.holder(name).filter(|_| !rebinds && value.holds_code())
            && let Some((exporter, name)) = self.exporter(importer, name)
        {
            return drop(self.variables_of(exporter).insert(name, value));
        }
        match self.holder(name) {
            Some(scope) if scope == self.frame.scope => {}
            None if self.has_own_scope(self.frame.class)
                && self.frame.class.is_some_and(|class| self.has_field(class, name)) =>
            {
                let this = Expr { kind: Kind::Name(THIS.into()), at: self.frame.statement.at };
                let before = Some(self.evaluate(&this)).filter(|this| this.record().is_some());
                let before = before.or(self.frame.class.map(|class| Shape::Class(class).into())).unwrap_or(UNKNOWN);
                return self.store_field(&this, &before, name, value);
            }
            // A change to an outer variable may or may not have happened, wherever that is read.
            Some(scope) if !rebinds => {
                let is_module = self.scopes[scope].parent.is_none();
                if let Some(outer) = self.variables_of(scope).get_mut(name).filter(|_| !is_module || value.holds_code())
                {
                    *outer = if is_module { value } else { outer.or(&value) };
                }
                return;
            }
            _ => {}
        }
        self.variables().insert(name.clone(), value);
    }
}
