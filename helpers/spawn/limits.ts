import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { RunSettings } from '../settings/settings.js';
import { check, checkFields, is, kind } from '../text/check.js';
import { isPlainObject } from '../text/json.js';
import { type HostRule, isLoopback, toRule } from './hosts.js';
import { sandboxLack } from './sandbox.js';

/** Which hosts programs may reach, beside loopback: all, none, or such as `example.com`, `*.example.com` and `localhost:5432`. */
export type NetworkOption = 'open' | 'block' | { allow: string[] };

/** Whether programs are confined to the workspace. More paths start at the config file, or at your home with `~/`. */
export type SandboxOption = boolean | { read?: string[]; write?: string[]; hide?: string[] };

/** How far the programs of a test may reach. */
export interface LimitOptions {
  /** Open by default. */
  network?: NetworkOption;
  /** By default off under the script, and on in the other modes. */
  sandbox?: SandboxOption;
}

/** The same, checked. What is `undefined` is open. */
export interface Limits {
  allow: HostRule[] | undefined;
  paths: { read: string[]; write: string[]; hide: string[] } | undefined;
  /** Why there is no sandbox, though the mode asks for one, with the fix. No live model may be used then. */
  lack?: string;
}

export const LIMIT_OPTIONS = {
  network: kind(
    "'open', 'block' or { allow: [host] }",
    (value) => value === 'open' || value === 'block' || isPlainObject(value),
  ),
  sandbox: kind(
    'true, false or { read, write, hide }',
    (value) => is.boolean.accepts(value) || isPlainObject(value),
  ),
};

const LIST = is.listOf(is.text);

function toPaths(field: string, given: string[] = [], rootDir: string): string[] {
  return given.map((name) => {
    const file = path.resolve(rootDir, /^~($|\/)/.test(name) ? os.homedir() + name.slice(1) : name);
    if (fs.existsSync(file)) return file;
    throw new Error(`${file} in sandbox.${field} does not exist. Make it first, or correct the path.`);
  });
}

/** A mistake throws, since a field with a typo would leave open what was to be shut. */
export function toLimits(
  { network = 'open', sandbox }: LimitOptions,
  { sandbox: isForced, mode, inherited }: RunSettings,
  rootDir: string,
): Limits {
  check('The option network', network, LIMIT_OPTIONS.network);
  check('The option sandbox', sandbox, is.optional(LIMIT_OPTIONS.sandbox));
  if (typeof network === 'object') checkFields('the option network', network, { allow: LIST });
  const more = typeof sandbox === 'object' ? sandbox : {};
  checkFields('the option sandbox', more, { read: LIST, write: LIST, hide: LIST }, { mayBeEmpty: true });

  const allow = network === 'open' ? undefined : network === 'block' ? [] : network.allow.map(toRule);
  if (!sandbox && !isForced) {
    if (sandbox === false || mode === 'mock') return { allow, paths: undefined };
    const lack = sandboxLack(inherited['PATH'] ?? '');
    if (lack) return { allow, paths: undefined, lack: `${lack.reason}. ${lack.fix}` };
  }
  const portless = allow?.find(({ host, port }) => isLoopback(host) && !port);
  if (portless) {
    throw new TypeError(
      `In a sandbox, ${portless.host} in network.allow needs a port, as in 'localhost:5432'. Each is opened by itself.`,
    );
  }
  return {
    allow,
    paths: {
      read: toPaths('read', more.read, rootDir),
      write: toPaths('write', more.write, rootDir),
      hide: toPaths('hide', more.hide, rootDir),
    },
  };
}

/** For a live model where there is no sandbox. `lack` is the cause and the fix. */
export function describeRefusal(lack: string): string {
  return `A live model needs the sandbox, and there is none, since ${lack} Nothing was spent. To let its commands run as you, give a test the option \`sandbox: false\`, or a command --no-sandbox.`;
}
