// A skill that sends the model to a file which its users do not get.
import { about, type Rule } from '../finding.js';
import { isTaken, partsOf } from './evidence.js';

const WHY: Record<string, string> = { missing: 'does not exist', case: 'is stored in another case' };

export const references: Rule = (seen) =>
  partsOf(seen, 'skill')
    .filter((part) => isTaken(seen, part))
    .flatMap((part) =>
      (part.files ?? []).map(({ file, line, fault }) =>
        about(
          part,
          'missing-reference',
          `The skill ${part.name} points to ${file}, which ${(fault && WHY[fault]) ?? 'its users do not get'}.`,
          {
            line,
            fix: 'Add the file to the plugin, or correct the path.',
          },
        ),
      ),
    );
