import { spawnSync } from 'node:child_process';

/** The output of a git command. Throws with git's own words when it fails. */
export function git(...args: string[]): string {
  const { status, stdout, stderr } = spawnSync('git', args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim().split('\n')[0]}`);
  return stdout.trimEnd();
}

export function gitLines(...args: string[]): string[] {
  return git(...args)
    .split('\n')
    .filter(Boolean);
}
