open Lean
namespace StrictGuard

/-- Whether Lean made the name up. One that stands in the source has a range, even if it starts with
an underscore. -/
def isMadeUp (env : Environment) (name : Name) : Bool :=
  (privateToUserName name).isInternalDetail && (declRangeExt.find? env name (level := .server)).isNone

/-- An expression as text, without what does not change its meaning: the names of binders and of
universes, and those that Lean makes up for matches and proofs. If `deep`, a local definition stands
for its value and not for its name. -/
partial def form (env : Environment) (isLocal : Name → Bool) (deep : Bool) (levels : List Name)
    (seen : List Name) (e : Expr) : String :=
  let go := form env isLocal deep levels seen
  match e with
  | .bvar index => s!"#{index}"
  | .sort level =>
    s!"(Sort {level.instantiateParams levels (levels.mapIdx fun n _ => .param (.num `u n))})"
  | .app function argument => s!"({go function} {go argument})"
  | .lam _ type body _ => s!"(fun {go type} {go body})"
  | .forallE _ type body _ => s!"(all {go type} {go body})"
  | .letE _ type value body _ => s!"(let {go type} {go value} {go body})"
  | .lit (.natVal n) => toString n
  | .lit (.strVal text) => text.quote
  | .mdata _ inner => go inner
  | .proj type index inner => s!"({type}.{index} {go inner})"
  | .const name _ =>
    let shown := privateToUserName name
    if !isLocal name || seen.contains name then toString shown else
    match env.find? name with
    | some (.thmInfo _) => "proof"
    | some (.defnInfo info) =>
      if deep || isMadeUp env name
      then toString (form env isLocal deep info.levelParams (name :: seen) info.value).hash
      else toString shown
    | _ => toString shown
  | _ => "?"

/-- A type that inputs and results can have, or `null`. -/
partial def shape (env : Environment) (isLocal : Name → Bool) (e : Expr) : Json :=
  let go := shape env isLocal
  match e.cleanupAnnotations with
  | .const ``Nat _ => "nat"
  | .const ``Int _ => "int"
  | .const ``Bool _ => "bool"
  | .const ``String _ => "string"
  | .app (.const ``List _) item => Json.mkObj [("list", go item)]
  | .app (.const ``Option _) item => Json.mkObj [("option", go item)]
  | .app (.app (.const ``Prod _) first) rest => Json.mkObj [("pair", .arr #[go first, go rest])]
  | .const name _ =>
    match env.find? name with
    | some (.defnInfo info) => if isLocal name then go info.value else .null
    | _ => .null
  | _ => .null

/-- The shapes of a function's parameters, then that of its result. -/
def signature (env : Environment) (isLocal : Name → Bool) : Expr → List Json
  | .forallE _ type body _ => shape env isLocal type :: signature env isLocal body
  | result => [shape env isLocal result]

/-- Prints a JSON line for each theorem and definition among `constants`, each with its module. -/
def outline (env : Environment) (constants : Array (Name × ConstantInfo)) : IO Unit := do
  let names := constants.foldl (fun all (_, constant) => all.insert constant.name) NameSet.empty
  let isLocal := names.contains
  let isDefinedHere := fun name =>
    isLocal name && !isMadeUp env name && !(env.find? name matches some (.thmInfo _))
  let context : Core.Context := { fileName := "", fileMap := default }
  for (module, constant) in constants do
    let name := constant.name
    let (axioms, _) ← (collectAxioms name : CoreM _).toIO context { env }
    let range := (declRangeExt.find? env name (level := .server)).map (·.range)
    let formOf := fun deep => form env isLocal deep constant.levelParams [name]
    let kind := match constant with
      | .thmInfo _ => [
        ("kind", Json.str "theorem"),
        ("form", formOf false constant.type),
        ("isAboutLocal", constant.type.getUsedConstants.any isDefinedHere)]
      | .defnInfo _ | .opaqueInfo _ => [
        ("kind", Json.str "definition"),
        ("form", formOf true constant.type),
        ("signature", .arr (signature env isLocal constant.type).toArray),
        ("body", if name matches .str _ "pre" then formOf true (constant.value?.getD default) else "")]
      | _ => [("kind", Json.str "other")]
    IO.println <| Json.compress <| Json.mkObj <| kind ++ [
      ("name", Json.str (toString (privateToUserName name))),
      ("module", Json.str (toString module)),
      ("isSound", !constant.type.hasSorry),
      ("lines", toJson (range.map fun range => (range.pos.line, range.endPos.line))),
      ("axioms", toJson (axioms.map toString))]
  IO.println "audited"

/-- The constants of those of the imported modules that are named. -/
def constantsOf (env : Environment) (modules : List String) : Array (Name × ConstantInfo) :=
  modules.toArray.flatMap fun module =>
    match env.getModuleIdx? module.toName with
    | some index => env.header.moduleData[index.toNat]!.constants.map (module.toName, ·)
    | none => #[]

end StrictGuard
