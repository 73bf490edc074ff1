// Reads the start of a program's file. Starting it would not tell: the C library hands a file that the system
// refuses to `sh`, and `env` starts well even when the interpreter that it should find is missing.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** As much as Linux reads to decide how a file is run. */
const HEAD_BYTES = 256;
/** An interpreter may be a script itself. The system refuses a longer chain, or a loop. */
const MOST_INTERPRETERS = 4;
const ELF_MAGIC = '\x7fELF';
/** The 32-bit machine that a 64-bit one runs too, by their ELF numbers: x86 on x86-64, Arm on AArch64. */
const ALSO_RUNS: Record<number, number> = { 62: 3, 183: 40 };
/** Enough to tell a format and a processor, and too little to be a program. */
const MAGIC_BYTES = 20;
// eslint-disable-next-line no-control-regex
const NOT_TEXT = /[\0-\x08\x0e-\x1a\x1c-\x1f\x7f]/;

export interface Surroundings {
  cwd: string;
  isOnPath(name: string): boolean;
}

/** Why the system cannot run an executable file, where its first bytes tell. */
export function whyNotRunnable(file: string, around: Surroundings, depth = 0): string | undefined {
  const head = process.platform === 'win32' || depth > MOST_INTERPRETERS ? undefined : headOf(file);
  if (!head) return undefined;
  const [line = ''] = head.toString().split('\n', 1);
  if (line.startsWith('#!')) return whyNoInterpreter(line, around, depth);
  if (process.platform !== 'linux' || !NOT_TEXT.test(line)) return undefined;

  const machine = elfMachine(head, fs.statSync(file).size);
  if (machine !== undefined && isNative(machine)) return undefined;
  const isBrokenElf = machine === undefined && line.startsWith(ELF_MAGIC);
  if (!isBrokenElf && mayHaveHandler(file, head)) return undefined;
  return machine === undefined
    ? 'it is damaged, or is no program for this system'
    : `it was built for another processor than ${process.arch}`;
}

function whyNoInterpreter(line: string, around: Surroundings, depth: number): string | undefined {
  const [, interpreter, argument = ''] = /^#![ \t]*([^ \t]+)[ \t]*(.*?)[ \t]*$/s.exec(line) ?? [];
  if (!interpreter) return undefined;
  const missing = (name: string, where: string): string =>
    name.endsWith('\r')
      ? 'its #! line ends in a carriage return. Save it with LF line ends, not CRLF'
      : `the interpreter in its #! line, ${name}, ${where}`;

  const file = path.resolve(around.cwd, interpreter);
  if (!fs.existsSync(file)) return missing(interpreter, 'is missing');
  if (path.basename(file) === 'env' && /^\w[\w.+-]*\r?$/.test(argument) && !around.isOnPath(argument))
    return missing(argument, 'is not on PATH');
  const reason = whyNotRunnable(file, around, depth + 1);
  return reason && `its interpreter ${interpreter} cannot be run: ${reason}`;
}

/** A file may be executable without being readable. */
function headOf(file: string): Buffer | undefined {
  try {
    const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const head = Buffer.alloc(HEAD_BYTES);
      return head.subarray(0, fs.readSync(fd, head));
    } finally {
      fs.closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

/** The processor of an ELF program, or `undefined` when the header is not that of a whole program. */
function elfMachine(head: Buffer, fileSize: number): number | undefined {
  if (head.length < 64 || head.toString('latin1', 0, 4) !== ELF_MAGIC) return undefined;
  const view = new DataView(head.buffer, head.byteOffset);
  const [is64, little] = [head[4] === 2, head[5] === 1];
  const half = (at: number): number => view.getUint16(at, little);
  const table = is64 ? Number(view.getBigUint64(32, little)) : view.getUint32(28, little);
  const [entrySize, entries] = is64 ? [half(54), half(56)] : [half(42), half(44)];
  const isProgram = [2, 3].includes(half(16)) && entrySize === (is64 ? 56 : 32) && entries > 0;
  return isProgram && table + entrySize * entries <= fileSize ? half(18) : undefined;
}

let ownMachine: number | undefined;

function isNative(machine: number): boolean {
  ownMachine ??= elfMachine(headOf(process.execPath) ?? Buffer.alloc(0), Infinity);
  return ownMachine === undefined || machine === ownMachine || machine === ALSO_RUNS[ownMachine];
}

/**
 * Linux hands other formats to registered programs, such as QEMU, Rosetta or WSL's, and a container cannot list
 * those of its host. So this starts a stub with the file's name and first bytes, and sees whether `sh` gets it.
 */
function mayHaveHandler(file: string, head: Buffer): boolean {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'fleetwright-format-'));
  try {
    const stub = path.join(dir, path.basename(file));
    fs.writeFileSync(stub, head.subarray(0, MAGIC_BYTES), { mode: 0o700 });
    const { stderr, error } = spawnSync(stub, {
      cwd: dir,
      env: { PATH: dir },
      encoding: 'utf8',
      timeout: 5000,
    });
    if (error) return (error as NodeJS.ErrnoException).code !== 'ENOEXEC';
    // A shell names the script, and then a line of it or the script again.
    return !/^(\d+|line \d+|):/.test(stderr.replace(`${stub}: `, '').replace(stub, ''));
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}
