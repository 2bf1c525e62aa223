//! Solon AI's `@ToolMapping` methods.

use crate::contract::reply::{self, Verdict};
use crate::contract::{Contract, Forms, Handler, Layer, Thrown, Value, Version, render};
use crate::outcome::{Content, Outcome};

pub struct Solon;

impl Contract for Solon {
    fn returned(&self, handler: &Handler, value: &Value) -> Outcome {
        match value {
            Value::Unknown => reply::unseen(&handler.annotation),
            Value::Null => reply::success(Content::Blank),
            Value::EmptyPublisher | Value::Generator { .. } => reply::unknown(),
            Value::Result { fields, .. } => super::passed(fields),
            _ => render::as_text(value),
        }
    }

    fn thrown(&self, _: &Handler, thrown: &Thrown) -> Outcome {
        reply::tool_error(&thrown.text()).thrown()
    }

    fn forms(&self, _: Version, _: Layer) -> Forms {
        let facts = [
            "A returned string or object is a success, whatever it says.",
            "`null`, and the end of a `void` method, give a blank text.",
        ];
        Forms::new(
            "throw an exception, such as `IllegalStateException(message)`",
            "return a string or an object",
            facts.map(|fact| (true, fact)),
        )
    }
}
