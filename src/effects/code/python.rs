//! Reads Python for the machine.

use std::collections::HashMap;

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Operator, Stmt};

use super::calls::Arguments;
use super::machine::{Machine, Value};

pub(super) fn follow(machine: Machine, text: &str) {
    // Python runs none of a file that does not parse.
    if let Ok(parsed) = ruff_python_parser::parse_module(text) {
        PythonReader(machine, HashMap::new()).visit_body(&parsed.syntax().body);
    }
}

/// With the functions that the code has defined so far.
struct PythonReader<'m, 'a, 't>(Machine<'m, 'a>, HashMap<&'t str, &'t ast::StmtFunctionDef>);

impl<'t> Visitor<'t> for PythonReader<'_, '_, 't> {
    fn visit_stmt(&mut self, statement: &'t Stmt) {
        match statement {
            Stmt::Assign(assign) => {
                let value = self.value(&assign.value);
                for target in &assign.targets {
                    self.assign(target, value.clone());
                }
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.value(value);
                self.assign(target, value);
            }
            Stmt::AugAssign(assign) => {
                let value = self.operate(&assign.target, assign.op, &assign.value);
                self.assign(&assign.target, value);
            }
            Stmt::For(each) => {
                let item = self.value(&each.iter).each();
                self.assign(&each.target, item);
                self.visit_body(&each.body);
                self.visit_body(&each.orelse);
            }
            Stmt::FunctionDef(function) => {
                self.enter(function, &Arguments::default());
                self.1.insert(&function.name, function);
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    if let Some(short) = &alias.asname {
                        self.0.bind(short, Value::module(&alias.name));
                    }
                }
            }
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), names, .. }) => {
                for alias in names {
                    let value = self.0.member(Value::module(module), &alias.name);
                    self.0.bind(alias.asname.as_ref().unwrap_or(&alias.name), value);
                }
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'t Expr) {
        self.value(expression);
    }
}

impl<'t> PythonReader<'_, '_, 't> {
    fn enter(&mut self, function: &'t ast::StmtFunctionDef, arguments: &Arguments) {
        let names: Vec<_> = function.parameters.iter().map(|one| one.name().to_string()).collect();
        let scope = self.0.scope(&names, arguments);
        self.visit_body(&function.body);
        self.0.leave(scope);
    }

    fn call(&mut self, call: &'t ast::ExprCall) -> Value {
        let mut callee = Value::Unknown;
        let mut template = None;
        match &*call.func {
            Expr::Attribute(method) if &method.attr == "format" => {
                template = Some(self.value(&method.value));
            }
            other => callee = self.value(other),
        }
        let listed = self.values(&*call.arguments.args);
        if let Some(template) = template {
            return template.fill("{}", &listed);
        }
        let named = call.arguments.keywords.iter().filter_map(|keyword| {
            let value = self.value(&keyword.value);
            Some((keyword.arg.as_ref()?.to_string(), value))
        });
        let arguments = Arguments { listed, named: named.collect() };
        // It is out of the table while it is followed, so recursion ends.
        if let Value::Named(name) = &callee
            && self.0.may_follow_call()
            && let Some((name, function)) = self.1.remove_entry(name.as_str())
        {
            self.enter(function, &arguments);
            self.1.insert(name, function);
        }
        self.0.call(callee, arguments)
    }

    fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Name(name) => self.0.bind(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                for (index, target) in elts.iter().enumerate() {
                    self.assign(target, value.item(&Value::Number(index)));
                }
            }
            _ => {}
        }
    }

    fn values(&mut self, expressions: impl IntoIterator<Item = &'t Expr>) -> Vec<Value> {
        expressions.into_iter().map(|expression| self.value(expression)).collect()
    }

    fn value(&mut self, expression: &'t Expr) -> Value {
        match expression {
            Expr::StringLiteral(string) => Value::text(string.value.to_str()),
            Expr::NumberLiteral(ast::ExprNumberLiteral {
                value: ast::Number::Int(int), ..
            }) => int.as_usize().map_or(Value::Unknown, Value::Number),
            Expr::FString(string) => self.format(string),
            Expr::Name(name) => self.0.name(&name.id),
            Expr::Attribute(attribute) => {
                let object = self.value(&attribute.value);
                self.0.member(object, &attribute.attr)
            }
            Expr::Subscript(subscript) => {
                self.value(&subscript.value).item(&self.value(&subscript.slice))
            }
            Expr::BinOp(operation) => self.operate(&operation.left, operation.op, &operation.right),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                Value::list(self.values(elts))
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                for generator in generators {
                    let item = self.value(&generator.iter).each();
                    self.assign(&generator.target, item);
                    self.values(&generator.ifs);
                }
                Value::list(vec![self.value(elt)])
            }
            Expr::Call(call) => self.call(call),
            _ => {
                walk_expr(self, expression);
                Value::Unknown
            }
        }
    }

    fn operate(&mut self, left: &'t Expr, operator: Operator, right: &'t Expr) -> Value {
        let sides = self.values([left, right]);
        match operator {
            Operator::Add => Value::concat(&sides),
            Operator::Mod => match &sides[..] {
                [template, Value::List(values)] => template.fill("%s", values),
                [template, values @ ..] => template.fill("%s", values),
                [] => Value::Unknown,
            },
            Operator::Div => Value::Path(Value::join(&sides)),
            _ => Value::Unknown,
        }
    }

    fn format(&mut self, string: &'t ast::ExprFString) -> Value {
        let parts = string.value.elements().map(|element| match element {
            ast::InterpolatedStringElement::Literal(text) => Value::text(&text.value),
            ast::InterpolatedStringElement::Interpolation(field) => self.value(&field.expression),
        });
        Value::concat(&parts.collect::<Vec<_>>())
    }
}
