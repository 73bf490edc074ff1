import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Program } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import { readSettings } from './settings.js';

const built = new Set<string>();

/**
 * The built entry of the example subject `subjects/<name>`, which is built first, once per process. In a
 * project without `subjects/build.js` it is the project's own `dist/index.js`.
 */
export function exampleSubject(name: string, rootDir = process.cwd()): string {
  const script = path.resolve(rootDir, 'subjects', 'build.js');
  if (!fs.existsSync(script)) return path.resolve(rootDir, 'dist', 'index.js');

  const entry = path.resolve(rootDir, 'subjects', name, 'dist', 'index.js');
  if (built.has(entry)) return entry;
  const build = spawnSync(process.execPath, [script, name], { cwd: rootDir, encoding: 'utf8' });
  if (build.status !== 0) {
    throw new RunError(
      'program-not-built',
      `The example subject ${name} did not build. Run \`node subjects/build.js ${name}\` and fix what it reports.`,
      { stdout: build.stdout ?? '', stderr: build.error?.message ?? build.stderr },
    );
  }
  built.add(entry);
  return entry;
}

/** The agents-fleet under test: `AGENTS_FLEET_BIN`, else the example subject, else `dist/index.js`. */
export function agentsFleetProgram(rootDir = process.cwd()): Program {
  const command = readSettings().pathIn('AGENTS_FLEET_BIN') ?? exampleSubject('fleet', rootDir);
  return { name: 'agents-fleet', command, providerFlag: '--provider' };
}
