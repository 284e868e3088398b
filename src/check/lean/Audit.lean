import Lean.CoreM
import Lean.Data.Json
import Lean.DeclarationRange
import Lean.Util.CollectAxioms
import Lean.Util.Sorry
-- Outline.lean

/-- Outlines a spec that has been built. The arguments are its module, then its local imports. -/
def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let env ← importModules #[{ module := modules.head!.toName }] {}
  StrictGuard.outline env (StrictGuard.constantsOf env modules)
