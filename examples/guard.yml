# Save this as .dsh/guard.yml in your project. It takes effect on save.
# For completion in editors, point this line at the installed package:
# yaml-language-server: $schema=../guard.schema.json

# Existing files here change only under a passing Lean spec, or a `criticalChecks` command.
criticalPaths: [src/core/**]

rules:
  - deny: write
    match: [dist/**]
    by: [npm run build]
    reason: Generated. Change the source instead.
  - deny: write
    match: [package-lock.json]
    by: [npm]
  - deny: read
    match: ['**/.env*']
    except: ['**/.env.example']
  - ask: run
    match: [git push]

# A command here runs only once you have trusted it, with `dsh-strict-guard trust`.
# finishChecks:
#   src/**: [npm, test]
