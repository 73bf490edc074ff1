// The findings about a file that a part names, which several rules give.
import type { NamedFile } from '../../plugin/named-files.js';
import { commandLine } from '../../process/command.js';
import { about, type Finding } from '../finding.js';
import type { SeenPart } from '../observation.js';
import { quote } from './evidence.js';

/** `who` starts the sentence. */
export function fileFault(
  part: SeenPart,
  who: string,
  { file, fault }: NamedFile,
  more: Partial<Finding> = {},
): Finding | undefined {
  const missing = (message: string, fix: string): Finding =>
    about(part, 'missing-file', `${who} names ${file}, ${message}.`, { fix, ...more });
  if (fault === 'missing')
    return missing('which does not exist', 'Correct the path, or build and commit the file.');
  if (fault === 'case')
    return missing('which is stored in another case, and so is not found on Linux', 'Spell the two alike.');
  if (fault === 'ignored')
    return missing(
      'which git ignores, so its users do not get it',
      `Commit it: ${commandLine('git', ['add', '--force', file])}`,
    );
  if (fault === 'unpacked') return missing('which npm would not pack', 'Add it to `files` in package.json.');
  if (fault === 'outside')
    return missing(
      'which is outside the plugin, so its users do not get it',
      "Move it into the plugin's folder.",
    );
  if (fault === 'crlf')
    return about(part, 'windows-line-ends', `${who} starts ${file}, which has CRLF line ends.`, {
      fix: 'Save it with LF, and keep it so with `*.sh text eol=lf` in .gitattributes.',
      ...more,
    });
  return (
    fault &&
    about(part, 'not-executable', `${who} starts ${file}, which is not executable.`, {
      fix: `Make it executable: chmod +x ${commandLine(file, [])} && git update-index --chmod=+x ${commandLine(file, [])}`,
      ...more,
    })
  );
}

/** The first fault among the files that a part has failed with, or would be started from. */
export function faultyFile(part: SeenPart, who: string, said?: string): Finding | undefined {
  const isCause = ({ file, isStarted, fault }: NamedFile): boolean =>
    !!fault && (!!isStarted || !!said?.includes(file));
  const named = part.files?.find(isCause);
  return named && fileFault(part, who, named, { cliSaid: quote(said ?? '') });
}
