//! Whether a program of `run_code` only computes and calls `tools`. What is safe is listed.
//!
//! A program reaches the machine through a global, through `import()`, or by climbing from any
//! value to the `Function` constructor. The lists of globals and of syntax close the first two
//! ways. The rules on property names close the third.

use std::collections::HashSet;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Expression, Statement, UnaryOperator};
use oxc_ast::{AstKind, AstType};
use oxc_ast_visit::Visit;
use oxc_parser::Parser;
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{GetSpan, SourceType, Span};

/// Nodes that are safe wherever they stand. [`PurityChecker::is_safe`] has those that need a look.
#[rustfmt::skip]
const SYNTAX: &[AstType] = {
    use AstType::*;
    &[
        IdentifierName, BindingIdentifier, LabelIdentifier, Directive,
        BooleanLiteral, NullLiteral, NumericLiteral, StringLiteral, BigIntLiteral, RegExpLiteral,
        TemplateLiteral, TemplateElement, ArrayExpression, Elision, ObjectExpression,
        ObjectProperty, SpreadElement, UpdateExpression, BinaryExpression, LogicalExpression,
        ConditionalExpression, SequenceExpression, AwaitExpression, ChainExpression,
        ParenthesizedExpression, NewExpression, AssignmentExpression, ArrayAssignmentTarget,
        BlockStatement, EmptyStatement, ExpressionStatement, IfStatement, SwitchStatement,
        SwitchCase, ForStatement, ForInStatement, ForOfStatement, WhileStatement, DoWhileStatement,
        BreakStatement, ContinueStatement, LabeledStatement, ReturnStatement, ThrowStatement,
        TryStatement, CatchClause, CatchParameter, VariableDeclarator, ObjectPattern, ArrayPattern,
        AssignmentPattern, BindingRestElement, ArrowFunctionExpression, FormalParameters,
        FormalParameter, FormalParameterRest, FunctionBody, TSTypeAnnotation, TSAsExpression,
        TSSatisfiesExpression, TSNonNullExpression, TSTypeAliasDeclaration, TSTypeParameter,
        TSTypeParameterDeclaration, TSTypeParameterInstantiation,
    ]
};

/// Globals that hold nothing but pure functions and values.
#[rustfmt::skip]
const GLOBALS: &[&str] = &[
    "undefined", "NaN", "Infinity", "JSON", "Math", "Array", "String", "Number", "Boolean",
    "BigInt", "Map", "Set", "RegExp", "Date", "Promise", "parseInt", "parseFloat", "isNaN",
    "isFinite", "encodeURIComponent", "decodeURIComponent", "encodeURI", "decodeURI",
    "structuredClone", "inspect",
];
/// Globals that may only be called or tested against, since their properties lead to the stack.
const ERRORS: &[&str] = &["Error", "TypeError", "RangeError", "ToolCallError"];
/// Globals of which only these members are safe.
const MEMBERS: &[(&str, &[&str])] = &[
    ("Object", &["keys", "values", "entries", "fromEntries", "groupBy", "hasOwn", "assign"]),
    ("console", &["log", "info", "warn", "error", "debug", "table"]),
];
/// The names that lead from a value to its class or its callers. So do those that start with `__`.
const REFLECTION: &[&str] = &["constructor", "prototype", "caller", "callee", "arguments"];
/// What may be asked of a value whose key the text does not tell. No class has one that reflects.
const PLAIN_MEMBERS: &[&str] =
    &["length", "size", "push", "add", "has", "join", "includes", "trim", "split", "slice"];

#[derive(PartialEq)]
pub(super) enum Purity {
    Pure,
    Impure,
    /// It is not TypeScript.
    Unparsed,
}

pub(super) fn of(program: &str) -> Purity {
    let (allocator, text) = (Allocator::default(), format!("async function _() {{\n{program}\n}}"));
    let parsed = Parser::new(&allocator, &text, SourceType::ts().with_module(true)).parse();
    // A second statement means that the program has closed the function itself.
    let ([Statement::FunctionDeclaration(function)], true) =
        (parsed.program.body.as_slice(), parsed.diagnostics.is_empty())
    else {
        return Purity::Unparsed;
    };
    let semantic = SemanticBuilder::new().build(&parsed.program).semantic;
    let mut checker = PurityChecker {
        scoping: semantic.scoping(),
        ancestors: Vec::new(),
        counters: HashSet::new(),
        used_as_keys: HashSet::new(),
        reassigned: HashSet::new(),
        is_pure: true,
    };
    if let Some(body) = &function.body {
        checker.visit_function_body(body);
    }
    let keys_are_numbers = checker.used_as_keys.is_disjoint(&checker.reassigned);
    if checker.is_pure && keys_are_numbers { Purity::Pure } else { Purity::Impure }
}

struct PurityChecker<'a, 's> {
    scoping: &'s Scoping,
    /// Outermost first.
    ancestors: Vec<AstKind<'a>>,
    /// The variables that start as a number.
    counters: HashSet<SymbolId>,
    /// Those of them that a key relies on, and those that may be given something else.
    used_as_keys: HashSet<SymbolId>,
    reassigned: HashSet<SymbolId>,
    is_pure: bool,
}

impl<'a> Visit<'a> for PurityChecker<'a, '_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.is_pure &= self.is_safe(node);
        self.ancestors.push(node);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.ancestors.pop();
    }

    // Types are erased before the program runs.
    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}
    fn visit_ts_interface_declaration(&mut self, _: &ast::TSInterfaceDeclaration<'a>) {}
}

fn is_plain_name(name: &str) -> bool {
    !name.starts_with("__") && !REFLECTION.contains(&name)
}

impl<'a> PurityChecker<'a, '_> {
    fn is_safe(&mut self, node: AstKind<'a>) -> bool {
        match node {
            AstKind::IdentifierReference(name) => self.is_safe_name(name),
            AstKind::StaticMemberExpression(member) => is_plain_name(&member.property.name),
            AstKind::ComputedMemberExpression(member) => {
                self.is_known_key(&member.expression) || self.is_used_up(member.span)
            }
            AstKind::BindingProperty(property) => {
                !property.computed
                    && property.key.static_name().is_some_and(|key| is_plain_name(&key))
            }
            AstKind::CallExpression(call) => {
                let callee = call.callee.get_inner_expression();
                !matches!(callee, Expression::ComputedMemberExpression(_))
            }
            // Where variables outlast a call, a `var` starts as an earlier program left it.
            AstKind::VariableDeclaration(declaration) => {
                if declaration.kind.is_var() || declaration.declare {
                    return false;
                }
                for declarator in &declaration.declarations {
                    let is_counter = matches!(declarator.init, Some(Expression::NumericLiteral(_)));
                    let name = declarator.id.get_binding_identifier().filter(|_| is_counter);
                    self.counters.extend(name.map(ast::BindingIdentifier::symbol_id));
                }
                true
            }
            // One with no body is erased, and its name then means the global.
            AstKind::Function(function) => function.body.is_some() && !function.generator,
            // A script reads `<!--` as a comment, and so would run other code than is seen here.
            AstKind::UnaryExpression(unary) => {
                unary.operator != UnaryOperator::LogicalNot
                    || !matches!(unary.argument, Expression::UpdateExpression(_))
            }
            other => SYNTAX.contains(&other.ty()),
        }
    }

    fn symbol_of(&self, name: &ast::IdentifierReference) -> Option<SymbolId> {
        let symbol = self.scoping.get_reference(name.reference_id()).symbol_id()?;
        self.scoping.symbol_flags(symbol).is_value().then_some(symbol)
    }

    fn is_safe_name(&mut self, name: &ast::IdentifierReference) -> bool {
        let parent = self.ancestors.last().copied();
        let is_written = self.scoping.get_reference(name.reference_id()).is_write();
        if let Some(symbol) = self.symbol_of(name) {
            let stays_number = match parent {
                Some(AstKind::UpdateExpression(_)) => true,
                Some(AstKind::AssignmentExpression(sum)) => sum.right.is_number_literal(),
                _ => false,
            };
            self.reassigned.extend((is_written && !stays_number).then_some(symbol));
            // A parameter's default cannot see the body's variables, so there it means the global.
            let is_default =
                self.ancestors.iter().any(|node| node.ty() == AstType::FormalParameters);
            return !is_default || self.scoping.symbol_span(symbol).start < name.span.start;
        }
        let member = match parent {
            Some(AstKind::StaticMemberExpression(member)) => Some(member.property.name.as_str()),
            _ => None,
        };
        let name = name.name.as_str();
        let is_listed = |(global, members): &(&str, &[&str])| {
            *global == name && member.is_some_and(|member| members.contains(&member))
        };
        let is_only_used = match parent {
            Some(AstKind::NewExpression(new)) => new.callee.is_specific_id(name),
            parent => matches!(parent, Some(AstKind::BinaryExpression(_))),
        };
        !is_written
            && (GLOBALS.contains(&name)
                || (name == "tools" && member.is_some())
                || MEMBERS.iter().any(is_listed)
                || (ERRORS.contains(&name) && is_only_used))
    }

    /// Whether a key is a number, or a name that the text tells and that reflects nothing.
    fn is_known_key(&mut self, key: &Expression) -> bool {
        match key.get_inner_expression() {
            Expression::StringLiteral(name) => is_plain_name(&name.value),
            other => self.is_number(other),
        }
    }

    fn is_number(&mut self, expression: &Expression) -> bool {
        match expression.get_inner_expression() {
            Expression::NumericLiteral(_) | Expression::UpdateExpression(_) => true,
            Expression::BinaryExpression(sum) if sum.operator == ast::BinaryOperator::Addition => {
                self.is_number(&sum.left) && self.is_number(&sum.right)
            }
            Expression::BinaryExpression(other) => other.operator.is_arithmetic(),
            Expression::Identifier(name) => {
                let counter = self.symbol_of(name).filter(|symbol| self.counters.contains(symbol));
                self.used_as_keys.extend(counter);
                counter.is_some()
            }
            _ => false,
        }
    }

    /// Whether the value at `span`, which may be anything, is only tested, made text, counted with
    /// or overwritten, as in `counts[word] = (counts[word] ?? 0) + 1`.
    fn is_used_up(&self, mut span: Span) -> bool {
        for ancestor in self.ancestors.iter().rev() {
            match ancestor {
                AstKind::ParenthesizedExpression(_)
                | AstKind::LogicalExpression(_)
                | AstKind::ChainExpression(_)
                | AstKind::TSAsExpression(_)
                | AstKind::TSNonNullExpression(_) => {}
                // `??=` and its kin give the old value on.
                AstKind::AssignmentExpression(assignment) if assignment.left.span() == span => {
                    if !assignment.operator.is_logical() {
                        return true;
                    }
                }
                AstKind::StaticMemberExpression(member) => {
                    return PLAIN_MEMBERS.contains(&member.property.name.as_str());
                }
                AstKind::ConditionalExpression(choice) => return choice.test.span() == span,
                other => {
                    return matches!(
                        other,
                        AstKind::BinaryExpression(_)
                            | AstKind::UnaryExpression(_)
                            | AstKind::UpdateExpression(_)
                            | AstKind::TemplateLiteral(_)
                            | AstKind::IfStatement(_)
                            | AstKind::ExpressionStatement(_)
                    );
                }
            }
            span = ancestor.span();
        }
        false
    }
}
