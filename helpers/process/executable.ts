// Reads a script's #! line. Starting it would not tell: `env` starts well even when the interpreter that it should
// find is missing.
import fs from 'node:fs';
import path from 'node:path';

/** As much as Linux reads to decide how a file is run. */
const HEAD_BYTES = 256;
/** An interpreter may be a script itself. The system refuses a longer chain, or a loop. */
const MOST_INTERPRETERS = 4;

interface Surroundings {
  cwd: string;
  isOnPath(name: string): boolean;
}

/** Why the system cannot run an executable file, where its #! line tells. */
export function whyNotRunnable(file: string, around: Surroundings, depth = 0): string | undefined {
  const head = process.platform === 'win32' || depth > MOST_INTERPRETERS ? undefined : headOf(file);
  if (!head) return undefined;
  const [line = ''] = head.toString().split('\n', 1);
  return line.startsWith('#!') ? whyNoInterpreter(line, around, depth) : undefined;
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
