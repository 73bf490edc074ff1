import fs from 'node:fs';
import path from 'node:path';
import { isObject, type JsonObject, messageOf } from '../text/json.js';
import { isRegularFile, readRegularFile } from './regular-file.js';

export function isFolder(dir: string): boolean {
  return fs.existsSync(dir) && fs.statSync(dir).isDirectory();
}

/** Whether `file` is `dir` or lies below it, by their absolute paths. */
export function isWithin(dir: string, file: string): boolean {
  return file === dir || file.startsWith(path.join(dir, path.sep));
}

export function textIn(file: string): string {
  return new TextDecoder().decode(readRegularFile(file)).replaceAll('\r\n', '\n');
}

/** `undefined` where there is no such file. A broken one throws. */
export function jsonIn(file: string): JsonObject | undefined {
  if (!isRegularFile(file)) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(textIn(file));
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${messageOf(error)}`, { cause: error });
  }
  if (isObject(value)) return value;
  throw new Error(`${file} must hold a JSON object.`);
}

/** All at a path that is no folder. No link is followed, and what `passOver` names is left out at any depth. */
export function walk(start: string, passOver: string[] = []): string[] {
  if (!fs.lstatSync(start).isDirectory()) return [start];
  const names = fs.readdirSync(start).filter((name) => !passOver.includes(name));
  return names.flatMap((name) => walk(path.join(start, name), passOver));
}

/** `undefined` for a link that leads nowhere, or in a circle. */
export function realPathOf(file: string): string | undefined {
  return fs.existsSync(file) ? fs.realpathSync(file) : undefined;
}
