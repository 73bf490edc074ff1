// What the CLI's validator, log or events report counts, in its words.
import { about, type Code, CODES, type Finding, type Rule } from '../finding.js';
import { quote, runsOf } from './evidence.js';

/** Other rules tell of these, with the place of each hook. */
const TOLD_ELSEWHERE = ['unknown-event', 'unquoted-path'];

export const cliVerdict: Rule = (seen) =>
  seen.diagnostics.flatMap(
    ({ severity, code: given = '', message, file, line, part, parts: ids }): Finding[] => {
      const parts = seen.parts.filter(({ id }) => ids.includes(id));
      const hasHooks = seen.parts.some(({ hook }) => hook);
      if (part || (TOLD_ELSEWHERE.includes(given) && hasHooks)) return [];
      const place = { file: file ?? seen.plugin.file, line, cliSaid: quote(message) };
      if (severity === 'warning') {
        const code = CODES[given as Code] === 'warning' ? (given as Code) : 'cli-warning';
        const words = code === 'ignored-key' ? 'The CLI ignores a key.' : 'The CLI has a warning.';
        return [{ code, part: parts.length === 1 ? ids[0] : undefined, message: words, ...place }];
      }
      // One fault in a file of hooks need not keep the others from running.
      const hit = parts.filter((one) => !one.hook || runsOf(seen, one).length === 0);
      const words = 'The CLI reports an error.';
      return hit.length > 0
        ? hit.map((one) => about(one, 'cli-error', words, place))
        : [{ code: 'cli-error', message: words, ...place }];
    },
  );
