# Save this as .dsh/guard.yml in your project. It takes effect on save.
# For completion in editors, point this line at the installed package:
# yaml-language-server: $schema=../guard.schema.json

# Existing files here change only under a passing Lean spec, or a `criticalChecks` command of your profile.
criticalPaths: [src/core/**]

rules:
  - deny: write
    match: [dist/**, package-lock.json]
    reason: Generated. Change the source instead.
  - deny: read
    match: ['**/.env*']
    except: ['**/.env.example']
  - ask: run
    match: [git push]
