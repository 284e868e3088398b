import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'

/** Writes `file` so that another process sees all of it or none. @param {string} file @param {Uint8Array} bytes */
export async function store(file, bytes) {
  const partial = `${file}.${randomUUID()}.tmp`
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  try {
    await writeFile(partial, bytes, { flush: true })
    await rename(partial, file).catch((error) => {
      // Windows cannot replace a binary that another dsh has just stored and loaded.
      if (!existsSync(file)) throw error
    })
  } finally {
    await rm(partial, { force: true })
  }
  return file
}
