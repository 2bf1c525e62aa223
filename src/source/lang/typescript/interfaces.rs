//! The class behind a service that code knows only by its interface.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::machine::ir::{Class, Name};
use crate::machine::value::ClassId;
use crate::source::SourceFile;
use crate::source::flow::Machine;
use crate::source::lang::semantics::prefilter;

#[derive(Default)]
pub struct Known {
    /// The files whose text may say that a class implements something.
    implementing: Option<Vec<Arc<SourceFile>>>,
    classes: FxHashMap<Name, Option<ClassId>>,
}

/// The class, if the package declares the interface and has just one. Of several, nothing shows which one a tool gets.
pub fn only_class(machine: &mut Machine, interface: &Name) -> Option<ClassId> {
    if let Some(known) = machine.host.script.interfaces.classes.get(interface) {
        return *known;
    }
    machine.host.script.interfaces.classes.insert(interface.clone(), None);
    let class = search(machine, interface);
    machine.host.script.interfaces.classes.insert(interface.clone(), class);
    class
}

fn search(machine: &mut Machine, interface: &Name) -> Option<ClassId> {
    let all = machine.host.files;
    let may_have = |file: &SourceFile, word: &str| prefilter(|| file.text.contains(word));
    let implementing = || all.iter().filter(|file| may_have(file, "implements")).cloned().collect();
    let implementing = machine.host.script.interfaces.implementing.get_or_insert_with(implementing).clone();
    let mut files = implementing.iter().filter(|file| may_have(file, interface)).collect();
    let fits = |class: &Class| class.interfaces.contains(interface);
    machine.retain_declaring(&mut files, fits);
    let declarations = [format!("interface {interface}"), format!("type {interface} =")];
    let declares = |file: &Arc<SourceFile>| {
        may_have(file, interface) && declarations.iter().any(|code| file.semantics().has_code(code))
    };
    (files.len() == 1 && all.iter().any(declares)).then_some(())?;
    let mut classes = machine.classes_in(files.into_iter());
    classes.retain(|class| fits(&machine.classes[*class].definition));
    if let [only] = classes[..] { Some(only) } else { None }
}
