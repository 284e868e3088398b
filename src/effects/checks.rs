//! The commands that run tests, and those that run other checks.

use super::Run;
use crate::sys::text::pattern;

impl Run {
    pub(crate) fn runs_tests(&self) -> bool {
        let command = pattern!(
            r"(?x)^(?:
              (?:py\.?test|jest|vitest|mocha|ava|tape?|uvu|jasmine|karma|rspec|phpunit|pest|ctest|tox|nox|bats|(?i-u:invoke-pester))(?:\ |$)
            | (?:npm|pnpm|yarn|bun)\ (?:run(?:-script)?\ )?(?:t|tests?(?:[:_-]\S*)?|coverage|e2e)(?:\ |$)
            | (?:g?make|just|task|rake)\ (?:\S+\ )*(?:tests?(?:[:_-]\S*)?|check|coverage)(?:\ |$)
            | (?:cargo(?:\ \+\S+)?|go|dotnet|deno|mix|swift|flutter|dart|playwright|zig\ build|bazel|hatch|rails)\ (?:test|nextest\ run)(?:\ |$)
            | (?:mvnw?|gradlew?)\ (?:\S+\ )*(?:test|verify|check)(?:\ |$)
            | (?:python[\d.]*|py|coverage)\ (?:\S+\ )*(?:-m\ (?:pytest|unittest|tox)|manage\.py\ test)(?:\ |$)
            | (?:node|tsx)\ (?:-\S+\ )*--test(?:\ |$)
            | (?:(?:(?:ba)?sh|node|tsx|python[\d.]*|ruby|pwsh)\ (?:\S*/)?)?(?:(?:run[_-]?)?tests?|test_\w+|[\w-]+[._](?:test|spec))\.\w+(?:\ |$)
            )"
        );
        let only_looks = [
            "--version",
            "--help",
            "--collect-only",
            "--co",
            "--list",
            "--listTests",
            "--no-run",
            "--dry-run",
        ];
        command.is_match(&self.show()) && !self.has_flag(&only_looks)
    }

    /// Linters and type checkers.
    pub(crate) fn runs_check(&self) -> bool {
        let command = pattern!(
            r"(?x)^(?:
              (?:\w*lint|golangci-lint|tsc|mypy|pyright|flake8|ruff|biome|ty|rubocop|shellcheck|coverage|c8|nyc)(?:\ |$)
            | (?:cargo\ (?:clippy|check)|go\ vet)(?:\ |$)
            | (?:npm|pnpm|yarn|bun|g?make|just)\ (?:\S+\ )*(?:lint|check|type-?check|types|verify|ci)(?:[:_-]\S*)?(?:\ |$)
            | (?:(?:ba)?sh\ (?:\S*/)?)?(?:lint|check|verify)\.sh(?:\ |$)
            )"
        );
        let shown = self.show();
        command.is_match(&shown) && shown != "npm ci"
    }
}
