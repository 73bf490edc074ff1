// What providers have in common when they describe how a file goes with a prompt.
import fs from 'node:fs';
import type { Attachment } from './cli.js';

/** Matches what `mentioned` and `inlined` add to a prompt, for a provider's `notices`. */
export const ATTACHED = /<attached-files>[\s\S]*<\/attached-files>/g;

/** The tags tell this from what a person typed, and the last one closes a CLI's list of suggested paths. */
function tagged(parts: string[]): string {
  return parts.length > 0 ? ` <attached-files> ${parts.join(' ')} </attached-files>` : '';
}

/** Text for a prompt that names files, for a CLI that reads them itself. `mention` spells one. */
export function mentioned(files: Attachment[], mention: (path: string) => string): string {
  return tagged(files.map(({ path }) => mention(path)));
}

/** Text for a prompt that holds the text files, for a CLI that has no way to attach one. */
export function inlined(files: Attachment[]): string {
  const texts = files.filter(({ isImage }) => !isImage);
  return tagged(texts.map(({ path }) => `<file name="${path}">\n${fs.readFileSync(path, 'utf8')}\n</file>`));
}

/** The paths of the images. */
export function imagesIn(files: Attachment[]): string[] {
  return files.filter(({ isImage }) => isImage).map(({ path }) => path);
}

/** A mention in which a backslash keeps a space or a sign from ending the path. */
export function escapedMention(path: string): string {
  return `@${path.replace(/[ \t()[\]{};|*?$`'"#&<>!~,]/g, '\\$&')}`;
}
