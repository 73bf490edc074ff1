import fs from 'node:fs';
import path from 'node:path';
import type { Attached, Attachment } from '../providers/cli.js';
import { isRegularFile } from '../files/regular-file.js';

/** The kinds of image that every vendor takes. */
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

/** Finds the files of the option `attach`. Most CLIs would pass over one that they cannot send. */
export function findAttachments(names: string[], projectDir: string): Attachment[] {
  return names.map((name) => {
    const file = path.resolve(projectDir, name);
    if (!fs.existsSync(file)) throw new Error(`The attachment ${file} does not exist. Write it first.`);
    if (!isRegularFile(file)) throw new Error(`The attachment ${file} is not a file.`);
    const isImage = IMAGE.test(file);
    if (!isImage && fs.readFileSync(file).includes(0)) {
      throw new Error(`The attachment ${file} is neither text nor a .png, .jpg, .gif or .webp image.`);
    }
    return { path: file, isImage };
  });
}

/** The prompt as the CLI gets it. */
export function withAttached(prompt: string, { prefix = '', suffix = '' }: Attached): string {
  return prefix + prompt + suffix;
}
