import fs from 'node:fs';
import path from 'node:path';
import type { Permissions } from '../providers/cli.js';
import { applyConnection } from '../providers/connection.js';
import type { Runner } from '../providers/plugins.js';
import type { Agent } from './agent.js';

/** An agent, as its provider's `plugins` start it. `permissions` are those of its `ask`. */
export function runnerOf(agent: Agent, permissions?: Permissions): Runner {
  const { homeDir, projectDir, tempDir } = agent.folders;
  return {
    homeDir,
    projectDir,
    logDir: fs.mkdtempSync(path.join(tempDir, 'log-')),
    write: (files) => void applyConnection({ files }, homeDir),
    run: (args, options) => agent.run(args, options),
    spawn: (args, options) => agent.spawn(args, options),
    ask: (prompt, options) => agent.ask(prompt, { ...options, permissions }),
  };
}
