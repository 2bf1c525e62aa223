//! The project's classes and their instances.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ir::{Argument, Binding, CONSTRUCTOR, Class, Expr, Extent, Field, Function, Kind, Name, Step, THIS};
use super::value::{Arguments, ClassId, Closure, Record, RecordKind, ScopeId, Shape, UNKNOWN, Val};
use super::{Event, Host, Machine};

const MAX_ANCESTORS: usize = 24;

/// A class and the project's classes above it; then the paths of the library classes above those.
type Ancestry = (Rc<[ClassId]>, Rc<[Name]>);

pub struct ClassInfo {
    pub definition: Arc<Class>,
    /// Where its methods look names up.
    pub scope: ScopeId,
    /// Code that methods store in its fields.
    pub assigned: FxHashMap<Name, Val>,
    ancestry: Option<Ancestry>,
    members: FxHashMap<Name, Val>,
    /// An instance made with unknown arguments.
    any_instance: Option<Val>,
}

impl ClassInfo {
    pub fn defines(&self, method: &str) -> bool {
        self.definition.methods().any(|own| &*own.name == method)
    }
}

impl<H: Host> Machine<H> {
    pub fn define_class(&mut self, definition: Arc<Class>) -> ClassId {
        let (id, outer, unit) = (self.classes.len(), self.captured_scope(), self.frame.function.unit);
        let scope = if definition.has_own_scope { self.new_scope(Some(outer), unit, Some(id)) } else { outer };
        let (assigned, members) = Default::default();
        self.classes.push(ClassInfo {
            definition: definition.clone(),
            scope,
            assigned,
            members,
            ancestry: None,
            any_instance: None,
        });
        for statement in &definition.body {
            match &statement.step {
                Step::Define(function) => self.defined.push(self.method(id, function)),
                Step::Class(inner) => {
                    let class = self.within(scope, |machine| machine.define_class(inner.clone()));
                    self.classes[id].members.insert(inner.name.clone(), Shape::Class(class).into());
                }
                _ => {}
            }
        }
        id
    }

    pub fn method(&self, class: ClassId, function: &Arc<Function>) -> Rc<Closure> {
        let scope = self.classes[class].scope;
        Rc::new(Closure { function: function.clone(), scope, class: Some(class), receiver: None, wraps: None })
    }

    pub fn ancestry(&mut self, class: ClassId) -> Ancestry {
        if let Some(known) = &self.classes[class].ancestry {
            return known.clone();
        }
        self.classes[class].ancestry = Some(([class].into(), [].into()));
        let (definition, scope) = (self.classes[class].definition.clone(), self.classes[class].scope);
        let (mut own, mut foreign) = (vec![class], Vec::new());
        for base in &definition.bases {
            match self.within(scope, |machine| machine.evaluate(base)).only() {
                Some(Shape::Class(base)) => {
                    let (above, beyond) = self.deeper(|machine| machine.ancestry(*base)).unwrap_or_default();
                    own.extend(above.iter().take(MAX_ANCESTORS));
                    foreign.extend(beyond.iter().take(MAX_ANCESTORS).cloned());
                }
                Some(Shape::External(path)) => foreign.push(path.clone()),
                _ => foreign.extend(base.last_name().cloned()),
            }
        }
        self.classes[class].ancestry.insert((own.into(), foreign.into())).clone()
    }

    /// The simple names of the class and of all above it.
    pub fn lineage(&mut self, class: ClassId) -> Rc<[Name]> {
        self.ancestry(class);
        self.known_lineage(class).into()
    }

    pub fn known_lineage(&self, class: ClassId) -> Vec<Name> {
        let Some((own, foreign)) = &self.classes[class].ancestry else {
            return vec![self.classes[class].definition.name.clone()];
        };
        let own = own.iter().map(|class| self.classes[*class].definition.name.clone());
        own.chain(foreign.iter().flat_map(|path| H::library_lineage(path))).collect()
    }

    pub(super) fn has_own_scope(&self, class: Option<ClassId>) -> bool {
        class.is_some_and(|class| self.classes[class].definition.has_own_scope)
    }

    /// The object of the running method, inside a class that has its own scope.
    pub(super) fn this(&self) -> Option<Val> {
        self.holder(THIS).map(|scope| self.scopes[scope].variables[THIS].clone())
    }

    pub fn has_field(&self, class: ClassId, name: &Name) -> bool {
        self.classes[class].definition.fields().any(|(own, ..)| own == name)
    }

    /// The methods of that name, bound to `receiver`.
    pub fn methods(&mut self, class: ClassId, name: &str, receiver: Option<&Val>) -> Option<Val> {
        let owner = if self.classes[class].defines(name) {
            class
        } else {
            *self.ancestry(class).0.iter().find(|one| self.classes[**one].defines(name))?
        };
        let key = Name::from(format!("{name}()"));
        if !self.classes[owner].members.contains_key(&key) {
            self.classes[owner].members.insert(key.clone(), UNKNOWN);
            let definition = self.classes[owner].definition.clone();
            let all = definition.methods().filter(|method| &*method.name == name);
            let all = all.map(|method| self.method(owner, method)).collect();
            let value = H::method_value(self, all)?;
            self.classes[owner].members.insert(key.clone(), value);
        }
        Some(self.classes[owner].members[&key].reshaped(|shape| match shape {
            Shape::Function(method) => {
                let receiver = match method.unwrapped().function.binding {
                    Binding::Nothing => None,
                    Binding::Class => Some(Shape::Class(class).into()),
                    Binding::Object | Binding::Getter => receiver.cloned(),
                };
                Shape::Function(Rc::new(Closure { receiver, ..(**method).clone() }))
            }
            other => other.clone(),
        }))
    }

    pub fn class_member(&mut self, class: ClassId, name: &Name, receiver: Option<&Val>) -> Option<Val> {
        let own = self.field(class, name);
        let overrides = !self.has_own_scope(Some(class)) && self.classes[class].defines(name);
        let inherited =
            || self.ancestry(class).0.iter().skip(1).filter(|_| !overrides).find_map(|owner| self.field(*owner, name));
        own.or_else(inherited).or_else(|| self.methods(class, name, receiver))
    }

    /// A field's first value, or a nested class.
    fn field(&mut self, class: ClassId, name: &Name) -> Option<Val> {
        let info = &self.classes[class];
        if let Some(known) = info.assigned.get(name).or(info.members.get(name)) {
            return Some(known.clone());
        }
        let (definition, scope) = (info.definition.clone(), info.scope);
        let (_, value, declared) = definition.fields().find(|(own, ..)| *own == name)?;
        self.classes[class].members.insert(name.clone(), UNKNOWN);
        let value = self.within(scope, |machine| {
            let value = value.map_or(UNKNOWN, |value| machine.evaluate(value));
            let is_plain = |shape: &Shape| matches!(shape, Shape::Number(_) | Shape::Text(_));
            let is_code = |shape: &Shape| is_plain(shape) || shape.object_class() == Some(class);
            if definition.constants.contains(name) && value.only().is_some_and(is_code) {
                return value;
            }
            let value = value.widened().counting();
            // Settings are bound to an object after it is made.
            let value = value.reshaped(|shape| match shape {
                Shape::Record(object) if shape.object_class().is_some() => {
                    let fields = object.fields.iter().map(|(name, part)| (name.clone(), part.widened())).collect();
                    Shape::Record(Rc::new(Record { fields, ..(**object).clone() }))
                }
                other => other.clone(),
            });
            match (value.only(), declared) {
                (Some(Shape::Unknown | Shape::Foreign(_)), Some(declared)) => H::declared(machine, declared),
                (Some(own), Some(declared)) if own.is_unfilled() => H::injected(machine, declared).unwrap_or(value),
                _ => value,
            }
        });
        self.classes[class].members.insert(name.clone(), value.clone());
        Some(value)
    }

    /// What a bare name means inside a class that has its own scope.
    pub fn own_member(&mut self, class: ClassId, name: &Name) -> Option<Val> {
        let this = self.this();
        let set = this.as_ref().and_then(Val::record).and_then(|this| this.get(name)).cloned();
        if let Some(set) = set.filter(|_| !self.classes[class].assigned.contains_key(name)) {
            return Some(set);
        }
        // A class's own name and its bases are looked up while its ancestry is being worked out.
        match name.starts_with(char::is_uppercase) && name.chars().any(char::is_lowercase) {
            true => self.field(class, name),
            false => self
                .field(class, name)
                .or_else(|| self.ancestry(class).0.iter().find_map(|owner| self.field(*owner, name))),
        }
    }

    pub fn object_member(&mut self, class: ClassId, object: &Rc<Record>, name: &Name) -> Val {
        let set = object.get(name).filter(|set| !set.is(&UNKNOWN));
        let assigned = self.classes[class].assigned.get(name);
        if let Some(value) = assigned.filter(|_| !object.exact || !set.is_some_and(Val::holds_code)).or(set) {
            return value.clone();
        }
        let value = self.class_member(class, name, Some(&Shape::Record(object.clone()).into())).unwrap_or(UNKNOWN);
        match value.closure() {
            Some(getter) if getter.function.binding == Binding::Getter => {
                self.call(&value, &Arguments::default(), self.frame.statement.at)
            }
            // What the object was given has replaced the default.
            _ if value.literal().is_some() && object.get(name).is_some() => UNKNOWN,
            _ => value,
        }
    }

    pub fn any_instance(&mut self, class: ClassId) -> Val {
        if let Some(known) = &self.classes[class].any_instance {
            return known.clone();
        }
        let blank = Val::from(Record { exact: false, ..Record::new(RecordKind::Object(class), Vec::new()) });
        self.classes[class].any_instance = Some(blank.clone());
        let scope = self.classes[class].scope;
        let instance =
            self.within(scope, |machine| machine.constructed(class, &blank, &Arguments::unknown())).unwrap_or(blank);
        self.classes[class].any_instance.insert(instance).clone()
    }

    /// The instance that a declared type stands for.
    pub fn instance_of(&mut self, shape: &Shape) -> Val {
        let Shape::Declared(scope, declared) = shape else { return shape.clone().into() };
        let unseen = match self.within(*scope, |machine| machine.evaluate(declared)).only() {
            Some(Shape::Class(class)) => return self.any_instance(*class),
            Some(Shape::External(path)) => Shape::Foreign(path.clone()).into(),
            _ => UNKNOWN,
        };
        // An object may also fit the type without saying so.
        H::implementation(self, declared).map_or(unseen.clone(), |class| self.any_instance(class).or(&unseen))
    }

    /// A new object. Without a constructor, its arguments go to the fields that `parameters` picks, in order.
    pub fn construct(
        &mut self,
        class: ClassId,
        kind: RecordKind,
        arguments: &Arguments,
        parameters: impl FnOnce(&mut Vec<Field>),
    ) -> Val {
        let mut object = Record::new(kind, Vec::new());
        if let Some(constructed) = self.constructed(class, &object.clone().into(), arguments) {
            constructed.record().into_iter().for_each(|object| H::notice(self, Event::Filled(object)));
            return constructed;
        }
        let owners: Vec<_> =
            self.ancestry(class).0.iter().rev().map(|owner| self.classes[*owner].definition.clone()).collect();
        let fields = || owners.iter().flat_map(|owner| owner.fields());
        let mut own = fields().collect();
        parameters(&mut own);
        let positional = own.into_iter().map(|(name, ..)| name.clone());
        object.fields =
            positional.zip(arguments.positional.iter().cloned()).chain(arguments.named.iter().cloned()).collect();
        object.exact = !arguments.open;
        for (name, default, _) in fields().filter(|_| !arguments.open) {
            if let (None, Some(default @ Expr { kind: Kind::Bool(_) | Kind::Null | Kind::Text(_), .. })) =
                (object.get(name), default)
            {
                // A text knows where it stands, which may be in another file.
                let text =
                    default.text().filter(|text| !text.is_empty()).and_then(|_| self.class_member(class, name, None));
                object.set(name, text.unwrap_or_else(|| self.evaluate(default)));
            }
        }
        H::notice(self, Event::Filled(&object));
        object.into()
    }

    /// The object as the class's constructor leaves it.
    fn constructed(&mut self, class: ClassId, blank: &Val, arguments: &Arguments) -> Option<Val> {
        let constructors = self.methods(class, CONSTRUCTOR, Some(blank))?;
        let constructor =
            self.overloads(&constructors, arguments).into_iter().max_by_key(|one| one.function.parameters.len())?;
        let object = self.summarise(&constructor, arguments).receiver.clone()?;
        Some(Val::from(object.only()?.clone()))
    }

    pub fn evaluate_new(&mut self, class: &Expr, arguments: &[Argument], body: Option<&Arc<Class>>, at: Extent) -> Val {
        let (class, arguments) = (self.evaluate(class), self.arguments(arguments));
        let Some(body) = body else { return self.call(&class, &arguments, at) };
        self.lend_variables(&body.body);
        let anonymous = self.define_class(body.clone());
        match body.methods().collect::<Vec<_>>()[..] {
            [only] => Shape::Function(self.method(anonymous, only)).into(),
            _ => self.any_instance(anonymous),
        }
    }

    pub fn is_instance(&mut self, value: &Val, classes: &Val) -> Option<bool> {
        let classes = if let Some(Shape::Tuple(_)) = classes.only() { self.item_of(classes) } else { classes.clone() };
        let names = classes.shapes().map(|shape| match shape {
            Shape::Class(class) => Some(self.classes[*class].definition.name.clone()),
            Shape::External(path) => path.rsplit('.').next().map(Name::from),
            _ => None,
        });
        let names: Vec<Name> = names.collect::<Option<_>>()?;
        let answers = value.derived(|alt| {
            let own: Vec<Name> = match &alt.shape {
                Shape::Record(record) if let RecordKind::Object(class) = record.kind => self.lineage(class).to_vec(),
                Shape::Record(record) if let RecordKind::Exception(lineage) = &record.kind => lineage.to_vec(),
                Shape::Null => Vec::new(),
                other if let Some(own) = H::library_classes(other) => own,
                _ => return Shape::Bool(None).into(),
            };
            Shape::Bool(Some(own.iter().any(|name| names.contains(name)))).into()
        });
        answers.truth()
    }
}
