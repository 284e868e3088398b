// Real changes to files: those between releases of a package, and those of a git history.
// Each step is `{at, changes: [{file, before, after}]}`, where a file that does not exist is `undefined`.
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

export function filesIn(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  return entries.map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1)).sort()
}

/** `releases` maps a package to its versions, and `fetch` gives the folder of each `name@version`. */
export function* betweenReleases(releases, fetch) {
  const read = (root, file) => (existsSync(join(root, file)) ? readFileSync(join(root, file)) : undefined)
  for (const [name, versions] of Object.entries(releases)) {
    const roots = fetch(versions.map((version) => `${name}@${version}`))
    for (const [n, root] of roots.slice(1).entries()) {
      const files = [...new Set([...filesIn(roots[n]), ...filesIn(root)])].sort()
      const all = files.map((file) => ({ file, before: read(roots[n], file), after: read(root, file) }))
      const changes = all.filter(({ before, after }) => !before || !after?.equals(before))
      yield { at: `${name}@${versions[n + 1]}`, root, changes }
    }
  }
}

export function* inHistory(cwd, mostCommits = 1000) {
  const git = (...args) => execFileSync('git', args, { cwd, maxBuffer: 1 << 30 })
  const blob = (id) => (/^0+$/.test(id) ? undefined : git('cat-file', 'blob', id))
  const log = git('log', '--raw', '--no-abbrev', '--no-merges', '--no-renames', '--format=%x00%h', `-${mostCommits}`)
  for (const commit of log.toString().split('\0').slice(1)) {
    const rows = [...commit.matchAll(/^:[01]00\d+ [01]00\d+ (\w+) (\w+) \w\t(.*)$/gm)]
    const changes = rows.map(([, old, now, file]) => ({ file, before: blob(old), after: blob(now) }))
    yield { at: commit.slice(0, 10), changes }
  }
}
