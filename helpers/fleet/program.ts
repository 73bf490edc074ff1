import path from 'node:path';
import type { Program } from '../process/program.js';
import { readRunSettings } from '../settings/settings.js';

/** The agents-fleet under test: `AGENTS_FLEET_BIN`, else `dist/index.js`. */
export function agentsFleetProgram(rootDir = process.cwd()): Program {
  const command = readRunSettings().pathIn('AGENTS_FLEET_BIN') ?? path.resolve(rootDir, 'dist', 'index.js');
  return { name: 'agents-fleet', command, providerFlag: '--provider' };
}
