// The findings as annotations on the lines of a pull request.
import { annotation } from '../../child-run/actions.js';
import type { Results } from '../result.js';
import { linesOf } from './console.js';
import { remarksIn } from './groups.js';

export const toAnnotations = (results: Results, inRepository: (file: string) => string): string[] =>
  remarksIn(results).map(({ finding, agents, severity }) =>
    annotation({
      level: severity === 'hint' ? 'notice' : severity,
      title: `${finding.code} on ${agents.join(', ')}`,
      message: linesOf(finding).join('\n'),
      file: finding.file && inRepository(finding.file),
      line: finding.line,
    }),
  );
