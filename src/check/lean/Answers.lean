import Lean.Data.Json
import Lean.Environment
open Lean

/-! Calls one definition of a built spec on the inputs in `inputs.json`, and prints a line for each:
its answer, or `-` if its precondition does not hold. `src/check/model/value.rs` has the format.

The definition's type is known only when this runs, so values are cast by their shape. -/

abbrev Value := NonScalar

def first (json : Json) : Json := (json.getArrVal? 0).toOption.get!
def second (json : Json) : Json := (json.getArrVal? 1).toOption.get!
def items (json : Json) : List Json := json.getArr?.toOption.get!.toList

/-- `A × B × C` is one tuple of three. -/
unsafe def decode (shape json : Json) : Value :=
  match shape, shape.getObjVal? "list", shape.getObjVal? "option", shape.getObjVal? "pair" with
  | .str "nat", _, _, _ => unsafeCast json.getNat?.toOption.get!
  | .str "int", _, _, _ => unsafeCast json.getInt?.toOption.get!
  | .str "string", _, _, _ => unsafeCast json.getStr?.toOption.get!
  | _, .ok item, _, _ => unsafeCast ((items json).map (decode item))
  | _, _, .ok item, _ => unsafeCast (if json.isNull then none else some (decode item json))
  | _, _, _, .ok pair =>
    let isLonger := ((second pair).getObjVal? "pair").isOk
    let rest := if isLonger then .arr (items json).tail.toArray else second json
    unsafeCast (decode (first pair) (first json), decode (second pair) rest)
  | _, _, _, _ => unsafeCast (if json == .bool true then 1 else 0 : Nat)

def number (n : Int) : Json :=
  if n.natAbs < 2 ^ 53 then toJson n else Json.mkObj [("big", toString n)]

unsafe def encode (shape : Json) (value : Value) : Json :=
  match shape, shape.getObjVal? "list", shape.getObjVal? "option", shape.getObjVal? "pair" with
  | .str "nat", _, _, _ => number (Int.ofNat (unsafeCast value))
  | .str "int", _, _, _ => number (unsafeCast value)
  | .str "string", _, _, _ => .str (unsafeCast value)
  | _, .ok item, _, _ => .arr ((unsafeCast value : List Value).map (encode item)).toArray
  | _, _, .ok item, _ => ((unsafeCast value : Option Value).map (encode item)).getD .null
  | _, _, _, .ok pair =>
    let (head, rest) := (unsafeCast value : Value × Value)
    let rest := encode (second pair) rest
    let isLonger := ((second pair).getObjVal? "pair").isOk
    .arr (encode (first pair) head :: if isLonger then items rest else [rest]).toArray
  | _, _, _, _ => .bool ((unsafeCast value : Nat) != 0)

unsafe def call (function : Value) (arguments : List Value) : Value :=
  arguments.foldl (fun function argument => (unsafeCast function : Value → Value) argument) function

/-- Inputs grow, so after one that takes this many milliseconds, the rest would take too long. -/
def slow := 250

unsafe def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let module := arguments.head!.toName
  let env ← importModules #[{ module }] {}
  let job ← IO.ofExcept (Json.parse (← IO.FS.readFile "inputs.json"))
  let find := fun (name : String) => IO.ofExcept do
    let name := name.toName
    let real := if env.contains name then name else mkPrivateNameCore module name
    env.evalConst Value {} real (checkMeta := false)
  let model ← find (← IO.ofExcept (job.getObjValAs? String "definition"))
  let pre ← (job.getObjValAs? String "pre").toOption.mapM find
  let shapes := items (job.getObjValD "signature")
  let output ← IO.getStdout
  output.putStrLn "ready"
  for input in items (job.getObjValD "inputs") do
    let started ← IO.monoMsNow
    let values := List.zipWith decode shapes (items input)
    let isAdmitted := pre.all fun pre => encode "bool" (call pre values) == .bool true
    output.putStrLn (if isAdmitted then (encode shapes.getLast! (call model values)).compress else "-")
    output.flush
    if (← IO.monoMsNow) - started > slow then return
