import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const fleetHome = process.env['FLEET_HOME'] ?? path.join(os.homedir(), '.fleet');

/** A path under the project's own `.fleet` folder. */
export const inProject = (...parts: string[]): string => path.posix.join('.fleet', ...parts);

export const read = (file: string): string => fs.readFileSync(file, 'utf8');

export function list(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir).sort() : [];
}

/** Writes a file whole or not at all, and flushed, so that it survives whatever happens next. */
export function save(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.tmp`, text, { flush: true });
  fs.renameSync(`${file}.tmp`, file);
}

/** A name that is about to become part of a path. */
export function checkName(kind: string, name: string | undefined): string {
  if (name && /^\w[\w-]*$/.test(name)) return name;
  throw new Error(`A ${kind} name needs letters, digits and dashes, but it is "${name ?? ''}".`);
}

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? ['untitled'];
  return words.slice(0, 6).join('-');
}
