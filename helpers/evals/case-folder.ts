// The files that make a folder a case of `claude plugin eval`.
import path from 'node:path';
import { isFolder } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/text.js';
import { entriesIn } from '../files/walk.js';

interface CaseFolder {
  prompt: string | undefined;
  yaml: string | undefined;
  /** Second spellings of those two, such as a case.yml beside a case.yaml. */
  doubles: string[];
  /** All that is in graders/. */
  graders: string[];
}

/** The names may have capitals, as they may on the file system of a Mac. */
export function caseFolder(dir: string): CaseFolder {
  const entries = entriesIn(dir);
  const isLowerCase = (entry: string): number => Number(!/[A-Z]/.test(path.basename(entry)));
  const named = (name: RegExp): string[] =>
    entries
      .filter((entry) => name.test(path.basename(entry)))
      .sort((a, b) => isLowerCase(b) - isLowerCase(a));
  const [prompt, ...prompts] = named(/^prompt\.md$/i).filter(isRegularFile);
  const [yaml, ...yamls] = named(/^case\.ya?ml$/i).filter(isRegularFile);
  const graders = named(/^graders$/i)
    .filter(isFolder)
    .flatMap(entriesIn);
  return {
    ...{ prompt, yaml, doubles: [...prompts, ...yamls] },
    graders: graders.filter((file) => !path.basename(file).startsWith('.')),
  };
}

/** Whether it has more of a case than a file's name, which a fixture may have too. */
export function isSurelyCase({ yaml, graders }: CaseFolder): boolean {
  return graders.length > 0 || (!!yaml && /\b(graders|execution|schema_version)"?\s*:/.test(textIn(yaml)));
}
