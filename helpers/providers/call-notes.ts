// What a conversation does not tell of a tool call. Code of ours in the CLI's own process notes it by the call's id.
import path from 'node:path';
import type { Folders } from '../workspace/folders.js';
import { isRegularFile, readRegularFile } from '../files/regular-file.js';

type Place = Pick<Folders, 'tempDir'>;

/** The OpenAI protocols do not mark a failed call, and the name of a plugin's tool may look like that of an MCP tool. */
export type CallNotes = (note: 'failed' | 'not-mcp', id: string) => boolean;

const fileIn = ({ tempDir }: Place): string => path.join(tempDir, '.call-notes');

/** The start of a module that defines `note(what, id)`. */
export function noterSource(place: Place): string {
  return `import { appendFileSync } from 'node:fs';

function note(what, id) {
  try {
    appendFileSync(${JSON.stringify(fileIn(place))}, what + ' ' + id + '\\n');
  } catch {
    // A command may have removed the temp folder.
  }
}
`;
}

export function callNotesIn(place: Place): CallNotes {
  const file = fileIn(place);
  const lines = new Set(isRegularFile(file) ? readRegularFile(file).toString().split('\n') : []);
  return (note, id) => lines.has(`${note} ${id}`);
}
