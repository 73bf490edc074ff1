import { spawnSync } from 'node:child_process';
import path from 'node:path';

const SUBJECTS = path.join(import.meta.dirname, '../subjects');
const built = new Set<string>();

/** The path in a variable, made absolute. An empty one is not set. */
export function pathIn(variable: string): string | undefined {
  const given = process.env[variable]?.trim();
  return given ? path.resolve(given) : undefined;
}

/** The built entry of `subjects/<name>`, which is built first, once in each process. */
export function exampleSubject(name: string): string {
  if (!built.has(name)) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(SUBJECTS, 'build.js'), name], {
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`\`node subjects/build.js ${name}\` has failed:\n${stdout}${stderr}`);
  }
  built.add(name);
  return path.join(SUBJECTS, name, 'dist', 'index.js');
}
