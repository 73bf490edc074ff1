import fs from 'node:fs';
import path from 'node:path';
import { RunError } from './run-error.js';

/**
 * The file that one of npm's or pnpm's `.cmd` shims starts. Windows runs a `.cmd` only through a shell, which
 * would read the arguments as commands, so the shim is stepped over.
 */
export function shimTarget(shim: string): { file: string; isNodeScript: boolean } {
  const text = fs.readFileSync(shim, 'utf8');
  const target = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(text)?.[1];
  if (!target) {
    throw new RunError(
      'start-failed',
      `Cannot start ${shim}: only a shell runs a batch file. Give the program that it starts.`,
    );
  }
  const file = path.resolve(path.dirname(shim), ...target.split('\\'));
  return { file, isNodeScript: /\bnode(\.exe)?"/.test(text) };
}
