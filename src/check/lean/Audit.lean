import Lean.CoreM
import Lean.Util.CollectAxioms
open Lean

/-- Prints, for each theorem of the named module, a tab-separated line: `theorem`, its name, its axioms. -/
def main (args : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let module := args.head!.toName
  let env ← importModules #[{ module }] {}
  let some index := env.getModuleIdx? module | throw (IO.userError "the spec was not imported")
  for constant in env.header.moduleData[index.toNat]!.constants do
    if constant matches .thmInfo _ then
      let context : Core.Context := { fileName := "", fileMap := default }
      let (axioms, _) ← (collectAxioms constant.name : CoreM _).toIO context { env }
      IO.println ("\t".intercalate ("theorem" :: (constant.name :: axioms.toList).map toString))
  IO.println "audited"
