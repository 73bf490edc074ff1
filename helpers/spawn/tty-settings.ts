import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { defaultSettings } from '../settings/settings.js';

/** The bytes of one line that a pty in line mode keeps, its end not counted. It drops the rest without a sign. */
export const LINE_LIMIT = process.platform === 'linux' ? 4095 : 1023;

/**
 * A pty's flags as `stty` names them, such as `icanon` or `-echo`. It starts a program to find out, so ask only when
 * that matters.
 */
export function settingsOf(device: string): string[] {
  let fd: number;
  try {
    fd = fs.openSync(device, fs.constants.O_RDONLY | fs.constants.O_NOCTTY);
  } catch {
    return [];
  }
  try {
    const env = { PATH: `/bin:/usr/bin:${defaultSettings().inherited['PATH'] ?? ''}` };
    const { stdout } = spawnSync('stty', ['-a'], { stdio: [fd, 'pipe', 'ignore'], env, encoding: 'utf8' });
    return (stdout ?? '').split(/\s+/);
  } finally {
    fs.closeSync(fd);
  }
}

/** A new pty has each of these flags on, and a shell is of little use without them. */
const NEEDED = {
  icanon: 'raw mode is on',
  echo: 'echo is off',
  isig: 'Control+C sends no signal',
  icrnl: 'Enter ends no line',
  opost: 'a new line does not start at the left',
};

export function changedSettings(settings: string[]): string[] {
  return Object.entries(NEEDED).flatMap(([flag, effect]) =>
    settings.includes(`-${flag}`) ? `${effect} (stty -${flag})` : [],
  );
}
