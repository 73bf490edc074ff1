// Keeps Claude Code from what lies above the workspace. Its other searches end at the workspace's .git file.
import fs from 'node:fs';
import path from 'node:path';
import { settingsIn } from '../../files/data.js';
import { selfAndAncestors } from '../../files/paths.js';
import { asObject, type JsonObject } from '../../text/json.js';
import { ancestryOf, findIn } from '../parent-folders.js';
import type { Endpoint } from '../connection.js';

const DISABLED = 'disabledMcpjsonServers';

/** Stands beside each name that we disable, to tell it from one that the test has disabled. */
const markerOf = (name: string): string => `above-the-workspace:${name}`;

function serversIn(folders: string[]): string[] {
  return findIn(folders, '.mcp.json').flatMap((file) =>
    Object.keys(asObject(settingsIn(file)['mcpServers'])),
  );
}

function parentInstructions(root: string): string[] {
  return selfAndAncestors(path.dirname(root)).flatMap((dir) => {
    const literal = dir
      .replaceAll('\\', '/')
      .replace(/\/$/, '')
      .replace(/[()[\]{}*?!+@|]/g, '\\$&');
    return ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', '.claude/**'].map((name) => `${literal}/${name}`);
  });
}

/** Takes back what an earlier start disabled, since the test may have added a server of that name by now. */
function enableAgain(settingsFile: string, names: string[]): void {
  const settings = settingsIn(settingsFile);
  const disabled: unknown[] = Array.isArray(settings[DISABLED]) ? settings[DISABLED] : [];
  const ours: unknown[] = names
    .filter((name) => disabled.includes(markerOf(name)))
    .flatMap((name) => [name, markerOf(name)]);
  if (ours.length === 0) return;
  const rest = disabled.filter((name) => !ours.includes(name));
  fs.writeFileSync(settingsFile, JSON.stringify({ ...settings, [DISABLED]: rest }, null, 2));
}

/** The entries for `settingsFile`. A server of the test hides one of the same name above, and so stays enabled. */
export function shieldingSettings(
  endpoint: Pick<Endpoint, 'root' | 'cwd'>,
  settingsFile: string,
): JsonObject {
  const { own, parents } = ancestryOf(endpoint);
  const ownServers = serversIn(own);
  enableAgain(settingsFile, ownServers);
  const foreign = [...new Set(serversIn(parents))].filter((name) => !ownServers.includes(name));
  return {
    claudeMdExcludes: parentInstructions(endpoint.root),
    ...(foreign.length > 0 && { [DISABLED]: foreign.flatMap((name) => [name, markerOf(name)]) }),
  };
}
