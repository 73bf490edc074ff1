import { shellWord } from '../process/command.js';

/** The POSIX shell command that runs a Node script. Every character of both paths stays text. */
export function nodeCommand(script: string): string {
  return [process.execPath, script].map(shellWord).join(' ');
}

/** The same for PowerShell, which also ends a string at a typographic quote, and has only 0 and 1 as its own codes. */
export function nodeInPowerShell(script: string): string {
  const word = (text: string): string => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;
  return `& ${word(process.execPath)} ${word(script)}; exit $LASTEXITCODE`;
}

/** For a CLI that runs hooks in PowerShell on Windows. */
export function nodeInOwnShell(script: string, platform = process.platform): string {
  return platform === 'win32' ? nodeInPowerShell(script) : nodeCommand(script);
}
