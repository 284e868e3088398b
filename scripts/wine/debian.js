// Debian 13 in a folder, for its Wine 10. The Wine 8 of Debian 12 cannot start the Node that dsh is built on.
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { cached, outputOf, run } from '../harness/tools.js'

/** Besides Wine, these are what the commands in the Rust tests use. */
const PACKAGES = ['wine', 'wine64', 'git', 'make', 'python3-minimal']

/** The mirror from which this machine takes Debian. Elsewhere there is none, and mmdebstrap chooses one. */
const mirror = () =>
  outputOf('apt-get', ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian']).split('\n', 1).filter(Boolean)

export const debianRoot = () =>
  cached('debian-13-wine', (folder) => {
    const addSources = `sed -n 's/^deb /deb-src /p' "$1/etc/apt/sources.list" > "$1/etc/apt/sources.list.d/src.list"`
    const getGit = `chroot "$1" sh -c 'cd /usr/src && apt-get update -qq && apt-get source -qq --download-only git'`
    const hooks = [addSources, getGit].map((hook) => `--customize-hook=${hook}`)
    const archive = join(folder, 'root.tar')
    run('mmdebstrap', ['--variant=apt', `--include=${PACKAGES}`, ...hooks, 'trixie', archive, ...mirror()])
    // By way of an archive, the files belong to whoever runs this, root or not.
    run('tar', ['xf', archive, '--no-same-owner', './usr', './etc'], { cwd: folder })
    rmSync(archive)
  })

/** The archive of git's source. */
export function gitSource() {
  const folder = join(debianRoot(), 'usr/src')
  return join(folder, readdirSync(folder).find((name) => /^git_.*\.orig\.tar\.xz$/.test(name)) ?? '')
}
