/** A seeded source of choices: `pick(list)` gives one of its items. */
export function chooser(seed) {
  let state = seed
  return (list) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return list[Math.floor((state / 2 ** 32) * list.length)]
  }
}
