// A skill that sends the model to a file which its users do not get.
import { about, type Rule } from '../finding.js';
import { isTaken, partsOf } from './evidence.js';

export const references: Rule = (seen) =>
  partsOf(seen, 'skill')
    .filter((part) => isTaken(seen, part))
    .flatMap((part) =>
      (part.files ?? []).map(({ file, line, fault }) =>
        about(
          part,
          'missing-reference',
          `The skill ${part.name} points to ${file}, which ${fault === 'missing' ? 'does not exist' : 'its users do not get'}.`,
          {
            line,
            fix: 'Add the file to the plugin, or correct the path.',
          },
        ),
      ),
    );
