// The findings as annotations on the lines of a pull request.
import { annotation } from '../../child-run/actions.js';
import type { Results } from '../result.js';
import { linesOf } from './console.js';
import { groupsOf } from './groups.js';

const LEVELS = [
  ['error', 'error'],
  ['warning', 'warning'],
  ['hint', 'notice'],
] as const;

export const toAnnotations = (results: Results, inRepository: (file: string) => string): string[] =>
  LEVELS.flatMap(([severity, level]) =>
    groupsOf(results, severity, true).map(({ finding, agents }) =>
      annotation({
        level,
        title: `${finding.code} on ${agents.join(', ')}`,
        message: linesOf(finding).join('\n'),
        file: finding.file && inRepository(finding.file),
        line: finding.line,
      }),
    ),
  );
