// A folder's variable without quotes works until a user has a space in their path.
import { ROOT } from '../../plugin/named-files.js';
import { about, type Rule } from '../finding.js';
import { isTaken, partsOf, theHook } from './evidence.js';

const FOLDER = new RegExp(String.raw`(?<!\w=)(?:${ROOT}|\$\{?\w+_PROJECT_DIR\}?)`);

export const quoting: Rule = (seen) =>
  partsOf(seen, 'hook').flatMap((part) => {
    const { command = '', args } = part.hook ?? {};
    const variable =
      !args &&
      isTaken(seen, part) &&
      FOLDER.exec(command.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, ' '))?.[0];
    if (!variable) return [];
    return about(
      part,
      'unquoted-path',
      `${theHook(part)} has ${variable} without quotes, and breaks for a user with a space in that path.`,
      {
        fix: 'Put the path in double quotes.',
      },
    );
  });
