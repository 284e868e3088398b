// What the person has chosen for each row of a preview, and the flags of `/guard` that say so.
/** @import { PreviewRow } from './data.js' */

/** `stay` leaves the file, and `reverse` does what its row says. The other two end a conflict.
 * @typedef {'stay' | 'reverse' | 'keep-mine' | 'force'} Choice */

/** A file has two rows if it has both the agent's change and a doubtful one. @param {PreviewRow} row */
export const keyOf = ({ path, doubt }) => `${doubt ? 'doubtful' : 'agent'} ${path}`

/** What ticking a row chooses. @param {PreviewRow} row @returns {Choice} */
function whenTicked({ outcome, conflict }) {
  if (conflict) return conflict.canKeepMine ? 'keep-mine' : 'force'
  return outcome === 'stay' ? 'stay' : 'reverse'
}

/** Immutable: each change gives new choices. */
export class Choices {
  #rows
  #made

  /** @param {PreviewRow[]} rows @param {Map<string, Choice>} [made] The person's own choices, by the key of the row. */
  constructor(rows, made = new Map()) {
    this.#rows = new Map(rows.map((row) => [keyOf(row), row]))
    this.#made = made
  }

  /** The choices for a new preview. A file that was to stay still does, but a tick holds only for the row as it was
   * shown. @param {PreviewRow[]} rows */
  carriedOverTo(rows) {
    const fresh = new Map(rows.map((row) => [keyOf(row), JSON.stringify(row)]))
    const kept = [...this.#made].filter(
      ([key, choice]) => choice === 'stay' || fresh.get(key) === JSON.stringify(this.#rows.get(key)),
    )
    return new Choices(rows, new Map(kept))
  }

  /** @param {PreviewRow} row @param {Choice} choice */
  with(row, choice) {
    return new Choices([...this.#rows.values()], new Map(this.#made).set(keyOf(row), choice))
  }

  /** @param {PreviewRow[]} rows @param {boolean} isTicked */
  withTicks(rows, isTicked) {
    const made = new Map(this.#made)
    for (const row of rows) made.set(keyOf(row), isTicked ? whenTicked(row) : 'stay')
    return new Choices([...this.#rows.values()], made)
  }

  /** A doubtful row shows what happens when both changes to its file go back. So once it is ticked, it decides for the
   * row of the agent's change too. @param {PreviewRow} row */
  followsDoubtful(row) {
    const doubtful = this.#rows.get(`doubtful ${row.path}`)
    return doubtful !== undefined && !row.doubt && this.of(doubtful) !== 'stay'
  }

  /** A conflict stays until the person says how it ends. @param {PreviewRow} row @returns {Choice} */
  of(row) {
    if (this.followsDoubtful(row)) return 'reverse'
    return this.#made.get(keyOf(row)) ?? (row.isTicked && !row.conflict ? whenTicked(row) : 'stay')
  }

  /** How many files are ticked. The two ends of a move are one file. */
  get count() {
    const ticked = [...this.#rows.values()].filter((row) => this.of(row) !== 'stay')
    return new Set(ticked.map((row) => row.comesFrom ?? row.path)).size
  }

  get flags() {
    const flags = []
    for (const row of this.#rows.values()) {
      const choice = this.of(row)
      // A conflict that nobody has ended needs no flag to stay, and without one its turn counts as unfinished.
      if (choice === 'stay' && row.isTicked && !row.why) flags.push('--skip', row.argument)
      if (choice !== 'stay' && !row.isTicked) flags.push('--also', row.argument)
      if (choice === 'keep-mine' || choice === 'force') flags.push(`--${choice}`, row.argument)
    }
    return flags
  }
}
