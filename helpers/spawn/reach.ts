// What a sealed program sees of the machine's files.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { selfAndAncestors } from '../files/paths.js';
import type { OwnNetwork } from './own-network.js';

/** Absolute paths. All else is there to read. */
export interface Reach {
  /** Folders and files that are hidden, beside the home and the temp folders. */
  hide: string[];
  /** Shown where they would be hidden, unless that would show all of a hidden folder. */
  need: string[];
  read: string[];
  write: string[];
}

export type Access = 'hide' | 'read' | 'write';

/** A reach, worked out on the files that are there. All paths are free of links. */
export interface View {
  /** From the top down. Each holds for all below it, up to the next. */
  layers: [string, Access][];
  /** Hidden files in folders that are shown. */
  covered: string[];
  /** The links in hidden folders that lead to what is shown, each with its text. */
  links: [string, string][];
}

/** A system's way to confine the programs of one test. */
export interface Sandbox {
  /** What to do when it does not work. */
  readonly fix: string;
  /** Where the system gives it one. */
  readonly network?: OwnNetwork;
  /** Starts a command line that runs confined. */
  enter(reach: Reach, cwd: string): string[];
  close(): void;
}

/** Programs write here whatever `TMPDIR` says. On Linux these are empty and writable, and go with the sandbox. */
export const PRIVATE = ['/tmp', '/var/tmp'];

function homes(): string[] {
  try {
    return [os.homedir(), os.userInfo().homedir];
  } catch {
    // A user of a container may have no entry.
    return [os.homedir()];
  }
}

/** Sockets in the temp folders and in /run lead to programs that are not confined, such as Docker and tmux. */
const alwaysHidden = (): string[] => [...homes(), os.tmpdir(), ...PRIVATE, '/run'];

const realOf = (files: string[]): string[] =>
  files.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync(file));

/** Each link on the way to a file that exists, with its text. */
function linksTo(file: string): [string, string][] {
  const link = selfAndAncestors(file).findLast((part) => fs.lstatSync(part).isSymbolicLink());
  if (!link) return [];
  const text = fs.readlinkSync(link);
  return [[link, text], ...linksTo(path.resolve(path.dirname(link), text, path.relative(link, file)))];
}

/** What a program in this file needs beside it: its `node_modules`, or else its package. */
export function neededBy(file: string): string[] {
  if (!fs.existsSync(file)) return [];
  const folders = selfAndAncestors(fs.realpathSync(file));
  const own = folders.find((dir) => fs.existsSync(path.join(dir, 'package.json')));
  const modules = folders.map((dir) => path.join(dir, 'node_modules'));
  return [file, ...(own ? [own, ...modules] : [])];
}

/** A folder of PATH, with what version managers and virtual environments keep beside it. */
export function neededByPath(dir: string): string[] {
  if (!path.isAbsolute(dir)) return [];
  const beside = { bin: ['../lib', '../libexec', '../pyvenv.cfg'], shims: ['..'] }[path.basename(dir)] ?? [];
  return [dir, ...beside.map((name) => path.join(dir, name))];
}

export function viewOf({ hide, need, read, write }: Reach): View {
  const mounts = new Map<string, Access>();
  const accessOf = (file: string): Access =>
    selfAndAncestors(file)
      .map((dir) => mounts.get(dir))
      .find(Boolean) ?? 'read';
  const byDepth = (a: string, b: string): number => a.length - b.length || a.localeCompare(b);

  const hidden = realOf([...alwaysHidden(), ...hide]);
  const files = hidden.filter((file) => !fs.statSync(file).isDirectory());
  for (const dir of hidden) if (dir !== '/' && !files.includes(dir)) mounts.set(dir, 'hide');
  for (const file of realOf(write)) mounts.set(file, 'write');
  for (const file of realOf(read)) if (accessOf(file) === 'hide') mounts.set(file, 'read');
  const needed = [...need, '/etc/resolv.conf'].filter((file) => fs.existsSync(file));
  for (const file of realOf(needed).sort(byDepth))
    if (accessOf(file) === 'hide' && !mounts.has(file)) mounts.set(file, 'read');

  const named = realOf([...read, ...write]);
  const covered = files.filter((file) => accessOf(file) !== 'hide' && !named.includes(file));
  const links = new Map(
    [...needed, ...read, ...write].filter((file) => fs.existsSync(file)).flatMap(linksTo),
  );
  return {
    layers: [...mounts].sort(([a], [b]) => byDepth(a, b)),
    covered,
    links: [...links].filter(([link]) => accessOf(link) === 'hide'),
  };
}
