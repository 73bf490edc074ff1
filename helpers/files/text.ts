import { isUtf8 } from 'node:buffer';
import { encoding } from '../libraries/lazy.js';
import { FileError, lineAt } from './file-error.js';
import { isRegularFile, readRegularFile } from './regular-file.js';

/** As a browser does it: UTF-8, or the UTF-16 that a byte order mark names. The mark is dropped. */
export const decode = (bytes: Uint8Array): string => encoding.legacyHookDecode(bytes);

/** A file's text, with its own line ends. */
export const readText = (file: string): string => decode(readRegularFile(file));

/** The same, and nothing where there is no regular file. */
export const textIn = (file: string): string => (isRegularFile(file) ? readText(file) : '');

/** A file whose every character counts, with `\n` for its line ends. It is refused when some cannot be read. */
export function readSource(file: string): string {
  const bytes = readRegularFile(file);
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  const lost = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (lost < 0) return text;
  throw new FileError(file, lineAt(text, lost), 'the file is not UTF-8. Save it as UTF-8.');
}
