// Hands the engine the texts of a result, and puts the masked ones back in dsh's shape.
/** @import { Execution, Loose, PostDecision, ToolResult } from './dsh.js' */
/** @import { ResultTexts } from './native.js' */

/** `value` with `change` applied to each text in it. What does not change is not copied, and images are passed over.
 * @param {Loose} value @param {(text: string) => string} change @returns {Loose} */
function mapTexts(value, change) {
  if (typeof value === 'string') return change(value)
  if (typeof value !== 'object' || !value || value.type === 'image') return value
  let copy
  for (const key of Object.keys(value)) {
    const field = key === 'type' && value.type === 'text' ? value.type : mapTexts(value[key], change)
    if (Object.is(field, value[key])) continue
    copy ??= Array.isArray(value) ? [...value] : { ...value }
    copy[key] = field
  }
  return copy ?? value
}

/** @param {Loose} value */
function textsIn(value) {
  /** @type {string[]} */
  const texts = []
  mapTexts(value, (text) => {
    texts.push(text)
    return text
  })
  return texts
}

/** `decision`, with the secrets masked in all of the result that can leave dsh. `mask` asks the engine.
 * @param {Execution} exec @param {ToolResult} result @param {PostDecision} decision
 * @param {(texts: ResultTexts) => Promise<[number, string][]>} mask @returns {Promise<PostDecision>} */
export async function withoutSecrets(exec, result, decision, mask) {
  const isBlocked = decision.kind === 'block'
  const hasOwnValue = !isBlocked && decision.value !== undefined
  const value = isBlocked || result.isError ? undefined : hasOwnValue ? decision.value : result.value
  const shown = isBlocked ? decision.feedback : hasOwnValue ? value : (decision.content ?? result.content)
  const meta = isBlocked || hasOwnValue ? undefined : result.meta
  // A program in `run_code` gets the value itself.
  const givesValue = hasOwnValue || exec.parent !== undefined
  const streamed = [value?.text, value?.output].filter((text) => typeof text === 'string')
  const stored = textsIn([meta, givesValue || meta !== undefined || streamed.length > 0 ? value : undefined])
  const texts = { shown: textsIn(shown), streamed, stored }
  const all = [...texts.shown, ...streamed, ...stored]
  const masked = all.length > 0 ? await mask(texts) : []
  if (masked.length === 0) return decision

  // A streamed text is among the stored ones too, where its ends were not looked at, so the first answer counts.
  const byText = new Map(masked.toReversed().map(([place, text]) => [all[place], text]))
  /** @param {Loose} part */
  const masking = (part) => mapTexts(part, (text) => byText.get(text) ?? text)
  if (isBlocked) return { ...decision, feedback: masking(shown) }
  // dsh uploads `meta` with the session's log. Only a new value replaces it, since dsh then derives it anew.
  const hasSecretMeta = masking(meta) !== meta
  const needsValue = givesValue || hasSecretMeta || streamed.some((text) => byText.has(text))
  const { content: _, ...rest } = decision
  if (needsValue && masking(value) !== value) return { ...rest, value: masking(value) }
  if (hasSecretMeta) return { ...rest, kind: 'block', feedback: masking(shown) }
  // A new value would undo dsh's shortening of a long result, so where it will do, only the content is replaced.
  return { ...decision, content: masking(shown) }
}
