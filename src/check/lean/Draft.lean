import Lean.Elab.Frontend
import Lean.Util.CollectAxioms
-- Outline.lean

/-- Outlines a spec that has errors, and so cannot be built. The arguments are as for Audit.lean. -/
unsafe def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let spec := modules.head!
  let input := Parser.mkInputContext (← IO.FS.readFile s!"{spec}.lean") spec
  let (header, parsed, messages) ← Parser.parseHeader input
  let options := Options.empty.setBool `autoImplicit false
  let (env, messages) ← Elab.processHeader header options messages input (mainModule := spec.toName)
  let done ← Elab.IO.processCommands input parsed (Elab.Command.mkState env messages options)
  let env := done.commandState.env
  let own := env.constants.map₂.toArray.map fun (_, constant) => (spec.toName, constant)
  StrictGuard.outline env (own ++ StrictGuard.constantsOf env modules)
