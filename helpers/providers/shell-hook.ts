import { shellWord } from '../process/command.js';

/** The POSIX shell command that runs a Node script. Every character of both paths stays text. */
export function nodeCommand(script: string): string {
  return [process.execPath, script].map(shellWord).join(' ');
}

/**
 * The start of a generated module, for a CLI whose own hooks work in another way. It defines `refusal(call)`,
 * which runs the test's hook and returns its reason if it blocks the call.
 */
export function refusalSource(shellHook: string): string {
  return `import { spawnSync } from 'node:child_process';

function refusal(call) {
  const options = { input: JSON.stringify(call), encoding: 'utf8' };
  const { status, stderr } = spawnSync(${JSON.stringify(process.execPath)}, [${JSON.stringify(shellHook)}], options);
  return status === 2 ? stderr.trim() || 'A hook blocked the command.' : undefined;
}
`;
}
