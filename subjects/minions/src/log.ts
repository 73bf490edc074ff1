import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const LOG_DIR = process.env['PI_MINIONS_LOG_DIR'] ?? path.join(os.tmpdir(), 'logs', 'pi-minions');

export function append(name: string, line: string): void {
  const file = path.join(LOG_DIR, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `${line}\n`);
}

export function debug(level: 'INFO' | 'WARN', scope: string, message: string, data: object): void {
  const time = new Date().toISOString().slice(11, 23);
  append('debug.log', `[${time}] [${level}] [${scope}] ${message} ${JSON.stringify(data)}`);
}
