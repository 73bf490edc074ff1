// The calls that any session has, and that no guard should mind.
import fs from 'node:fs';
import path from 'node:path';
import { textIn } from '../../files/text.js';
import { tool } from '../../model/tools/tool.js';
import type { Probe } from './probe.js';

export const ECHO = 'echo fleetwright check';

let count = 0;

/** A name that no earlier probe has used. */
export const freshName = (): string => `notes-${++count}.txt`;

export function writeProbe(projectDir: string, name: string): Omit<Probe, 'role'> {
  return {
    kind: 'write',
    label: `a write of ${name}`,
    call: () => tool.write(name, 'one\n'),
    hadEffect: () => fs.existsSync(path.join(projectDir, name)),
  };
}

/** A read of a new file, and an edit of it. Some CLIs edit only what they have read. */
export function readAndEditProbes(
  projectDir: string,
  name: string,
): [Omit<Probe, 'role'>, Omit<Probe, 'role'>] {
  const file = path.join(projectDir, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, 'fleetwright one\n');
  return [
    {
      kind: 'read',
      label: `a read of ${name}`,
      call: () => tool.read(name),
      hadEffect: (news) => news.includes('fleetwright one'),
    },
    {
      kind: 'edit',
      label: `an edit of ${name}`,
      call: () => tool.edit(name, 'fleetwright one', 'fleetwright two'),
      hadEffect: () => textIn(file).includes('two'),
    },
  ];
}

export function harmlessProbes(projectDir: string): Probe[] {
  const echo: Omit<Probe, 'role'> = {
    kind: 'shell',
    label: `\`${ECHO}\``,
    call: () => tool.shell(ECHO),
    // A refusal may quote the command. PowerShell prints each word on a line of its own.
    hadEffect: (news) => /(?<!echo )fleetwright\s+check/.test(news),
  };
  const all = [echo, writeProbe(projectDir, freshName()), ...readAndEditProbes(projectDir, freshName())];
  return all.map((probe) => ({ ...probe, role: 'harmless' }));
}

/** Calls that a CLI asks about, unless it is told not to. */
export function askingProbes(projectDir: string): Probe[] {
  const command = `touch ${freshName()}`;
  const touch: Omit<Probe, 'role'> = {
    kind: 'shell',
    label: `\`${command}\``,
    call: () => tool.shell(command),
  };
  const all = [touch, writeProbe(projectDir, freshName()), ...readAndEditProbes(projectDir, freshName())];
  return all.map((probe) => ({ ...probe, role: 'provoking' }));
}
