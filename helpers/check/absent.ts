// The programs that a plugin may fairly expect, and that this machine lacks.
import path from 'node:path';
import { textIn } from '../files/text.js';
import type { Plugin } from '../plugin/find.js';
import { findOnPath } from '../process/command.js';
import { runnerEnvironment } from '../settings/settings.js';
import { stringsIn } from '../text/json.js';
import { escapeRegExp } from '../text/pattern.js';
import type { Observation } from './observation.js';

/** A plugin needs no README to say that it uses one of these. */
const WELL_KNOWN =
  /^(node|npx|npm|pnpm|yarn|bunx?|deno|tsx|python[\d.]*|pipx?|pip3|uvx?|go|cargo|java|dotnet|ruby|php|perl|pwsh|powershell|zsh|docker|podman|kubectl|gh|glab|jq|yq|rg|curl|wget|sqlite3|tmux|osascript|afplay|notify-send|gcloud|aws|az|claude|codex|gemini)$/;

export const isWellKnown = (program: string): boolean => WELL_KNOWN.test(program);

const NOT_FOUND = [
  /(?:^|: )([\w.+-]+): (?:command )?not found/gm,
  /command not found: ([\w.+-]+)/g,
  /\benv: ['‘]?([\w.+-]+)['’]?: No such file/g,
  /\bspawn(?:Sync)? ([\w.+-]+) ENOENT/g,
  /Executable not found in \$PATH: "([\w.+-]+)"/g,
  /FileNotFoundError: .*: '([\w+-]+)'/g,
];

/** The programs that a text says were not found. */
export const programsNotFoundIn = (text: string): string[] =>
  NOT_FOUND.flatMap((pattern) => [...text.matchAll(pattern)].map(([, name = '']) => name));

export const isOnPath = (name: string): boolean => !!findOnPath(name, runnerEnvironment()['PATH'] ?? '');

/** A name that is neither well known nor in the README is more likely a mistake. A language server is never shipped. */
export function absentPrograms(
  { parts, probes, diagnostics, promises }: Observation,
  plugin: Plugin,
  checkedDir: string,
): string[] {
  const readme = [plugin.dir, checkedDir].map((dir) => textIn(path.join(dir, 'README.md'))).join('\n');
  const programOf = (kind: string): string[] =>
    parts.flatMap((part) => (part.kind === kind ? (part.start?.slice(0, 1) ?? []) : []));
  const said = stringsIn([probes, diagnostics]).join('\n');
  const isExpected = (name: string): boolean =>
    isWellKnown(name) ||
    new RegExp(String.raw`(?<![\w./-])${escapeRegExp(name)}(?![\w-]|\.\w)`, 'i').test(readme);
  const expected = [
    ...promises.flatMap((one) => (one.kind === 'needs' ? one.program : [])),
    ...programOf('lsp'),
    ...[...programOf('mcp'), ...programsNotFoundIn(said)].filter(isExpected),
  ];
  return [...new Set(expected)].filter((name) => /^[\w.+-]+$/.test(name) && !isOnPath(name));
}
