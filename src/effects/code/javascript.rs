//! Reads JavaScript and TypeScript for the machine.

use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, BindingPattern, Expression, ImportDeclarationSpecifier as Specifier};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::ScopeFlags;
use oxc_span::SourceType;

use super::calls::Arguments;
use super::machine::{Machine, Value};

pub(super) fn follow(machine: Machine, text: &str) {
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, SourceType::ts()).with_options(options).parse();
    let functions = parsed.program.body.iter().filter_map(function_in).collect();
    JavaScriptReader(machine, functions).visit_program(&parsed.program);
}

#[derive(Clone, Copy)]
enum Function<'t> {
    Plain(&'t ast::Function<'t>),
    Arrow(&'t ast::ArrowFunctionExpression<'t>),
}

fn function_in<'t>(statement: &'t ast::Statement<'t>) -> Option<(String, Function<'t>)> {
    match statement {
        ast::Statement::FunctionDeclaration(plain) => {
            Some((plain.id.as_ref()?.name.to_string(), Function::Plain(plain)))
        }
        ast::Statement::VariableDeclaration(declaration) => {
            let declarator = declaration.declarations.first()?;
            let Expression::ArrowFunctionExpression(arrow) = declarator.init.as_ref()? else {
                return None;
            };
            Some((declarator.id.get_binding_identifier()?.name.to_string(), Function::Arrow(arrow)))
        }
        _ => None,
    }
}

/// With the functions at the top of the code.
struct JavaScriptReader<'m, 'a, 't>(Machine<'m, 'a>, HashMap<String, Function<'t>>);

fn names(parameters: &ast::FormalParameters) -> Vec<String> {
    let bound = parameters.items.iter().flat_map(|one| one.pattern.get_binding_identifiers());
    bound.map(|identifier| identifier.name.to_string()).collect()
}

impl<'t> Visit<'t> for JavaScriptReader<'_, '_, 't> {
    fn visit_expression(&mut self, expression: &Expression<'t>) {
        self.value(expression);
    }

    fn visit_variable_declarator(&mut self, declarator: &ast::VariableDeclarator<'t>) {
        let value = declarator.init.as_ref().map(|init| self.value(init)).unwrap_or_default();
        self.assign(&declarator.id, value);
    }

    fn visit_for_of_statement(&mut self, each: &ast::ForOfStatement<'t>) {
        let item = self.value(&each.right).each();
        if let ast::ForStatementLeft::VariableDeclaration(declaration) = &each.left {
            for declarator in &declaration.declarations {
                self.assign(&declarator.id, item.clone());
            }
        }
        self.visit_statement(&each.body);
    }

    fn visit_import_declaration(&mut self, import: &ast::ImportDeclaration<'t>) {
        for specifier in import.specifiers.iter().flatten() {
            let module = Value::module(&import.source.value);
            let value = match specifier {
                Specifier::ImportSpecifier(one) => self.0.member(module, &one.imported.name()),
                _ => module,
            };
            self.0.bind(&specifier.local().name, value);
        }
    }

    fn visit_function(&mut self, function: &ast::Function<'t>, _: ScopeFlags) {
        self.function(function, &Arguments::default());
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ast::ArrowFunctionExpression<'t>) {
        self.arrow(arrow, &Arguments::default());
    }
}

impl<'t> JavaScriptReader<'_, '_, 't> {
    fn function(&mut self, function: &ast::Function<'t>, arguments: &Arguments) {
        let scope = self.0.scope(&names(&function.params), arguments);
        walk::walk_function(self, function, ScopeFlags::Function);
        self.0.leave(scope);
    }

    fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression<'t>, arguments: &Arguments) {
        let scope = self.0.scope(&names(&arrow.params), arguments);
        walk::walk_arrow_function_expression(self, arrow);
        self.0.leave(scope);
    }

    fn assign(&mut self, pattern: &BindingPattern<'t>, value: Value) {
        match pattern {
            BindingPattern::BindingIdentifier(identifier) => self.0.bind(&identifier.name, value),
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let key = property.key.static_name().unwrap_or_default();
                    self.assign(&property.value, self.0.member(value.clone(), &key));
                }
            }
            other => {
                for identifier in other.get_binding_identifiers() {
                    self.0.bind(&identifier.name, Value::Unknown);
                }
            }
        }
    }

    fn value(&mut self, expression: &Expression<'t>) -> Value {
        match expression.get_inner_expression() {
            Expression::StringLiteral(string) => Value::text(&string.value),
            Expression::NumericLiteral(number) => Value::Number(number.value as usize),
            Expression::TemplateLiteral(template) => {
                let mut parts = Vec::new();
                for (index, text) in template.quasis.iter().enumerate() {
                    parts.push(Value::text(text.value.cooked.as_deref().unwrap_or_default()));
                    parts.extend(template.expressions.get(index).map(|field| self.value(field)));
                }
                Value::concat(&parts)
            }
            Expression::Identifier(identifier) => self.0.name(&identifier.name),
            Expression::StaticMemberExpression(member) => {
                let object = self.value(&member.object);
                self.0.member(object, &member.property.name)
            }
            Expression::ComputedMemberExpression(member) => {
                self.value(&member.object).item(&self.value(&member.expression))
            }
            Expression::BinaryExpression(sum) if sum.operator == ast::BinaryOperator::Addition => {
                Value::concat(&[self.value(&sum.left), self.value(&sum.right)])
            }
            Expression::ArrayExpression(array) => {
                let items = array.elements.iter().filter_map(|item| item.as_expression());
                Value::list(items.map(|item| self.value(item)).collect())
            }
            Expression::AwaitExpression(awaited) => self.value(&awaited.argument),
            Expression::ImportExpression(import) => {
                let listed = vec![self.value(&import.source)];
                self.0.call(Value::module("require"), Arguments { listed, named: Vec::new() })
            }
            Expression::AssignmentExpression(assignment) => {
                let value = self.value(&assignment.right);
                if let ast::AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left {
                    let known = assignment.operator.is_assign().then(|| value.clone());
                    self.0.bind(&name.name, known.unwrap_or_default());
                }
                value
            }
            Expression::CallExpression(call) => self.call(call),
            other => {
                walk::walk_expression(self, other);
                Value::Unknown
            }
        }
    }

    fn call(&mut self, call: &ast::CallExpression<'t>) -> Value {
        let given: Vec<_> = call.arguments.iter().filter_map(|one| one.as_expression()).collect();
        if let Expression::StaticMemberExpression(method) = &call.callee
            && matches!(method.property.name.as_str(), "forEach" | "map" | "then")
            && let [Expression::ArrowFunctionExpression(arrow)] = given.as_slice()
        {
            let object = self.value(&method.object);
            let item = if method.property.name == "then" { object } else { object.each() };
            self.arrow(arrow, &Arguments { listed: vec![item], named: Vec::new() });
            return Value::Unknown;
        }
        let callee = self.value(&call.callee);
        let listed = given.into_iter().map(|argument| self.value(argument)).collect();
        let arguments = Arguments { listed, named: Vec::new() };
        // It is out of the table while it is followed, so recursion ends.
        if let Expression::Identifier(name) = &call.callee
            && self.0.may_follow_call()
            && let Some((name, function)) = self.1.remove_entry(name.name.as_str())
        {
            match function {
                Function::Plain(plain) => self.function(plain, &arguments),
                Function::Arrow(arrow) => self.arrow(arrow, &arguments),
            }
            self.1.insert(name, function);
        }
        self.0.call(callee, arguments)
    }
}
