// What can be told of a case before it runs, once its values are known.
import { levenshtein } from '../libraries/lazy.js';
import { nearestNames } from '../text/pattern.js';
import { checkFor } from './checks.js';
import { type Condition, shown } from './expected.js';
import { Findings, type Located } from './findings.js';
import { looksChecked } from './near-miss.js';
import type { Case } from './parse.js';
import { unknownNames, type Values } from './values.js';
import { wordingOf } from './wording.js';

const FORMS =
  'Checked forms are such as: File `p` exists, File `p` does not exist, Exit code is 0, Tool `t` is called 2 times, Output contains `a` and `b`, File `p` lacks `a` or `b`.';
const REGEXP_SYNTAX = /\\[a-z.]|\.[*+]|\[.+\]|[|^$]/i;

/** Returns all doubts about a case, and throws a `FileError` for a bullet that would not check what it seems to. */
export function review(parsed: Case, values: Values, hasJudge: boolean): Located[] {
  const findings = new Findings(parsed.file);
  const known = Object.keys(values);
  const inputs = [...parsed.setup, { text: parsed.prompt, line: parsed.promptLine }, ...parsed.scripts];
  const noValue = (name: string): string =>
    `{{${name}}} is not among the values${known.length > 0 ? `; did you mean {{${nearestNames(name, known, 1).join()}}}?` : '.'}`;
  const isTypo = (name: string): boolean =>
    known.some(
      (other) =>
        levenshtein.distance(name.toLowerCase(), other.toLowerCase()) <= Math.min(2, other.length / 3),
    );

  for (const { text, line } of inputs.slice(parsed.setup.length)) {
    for (const name of unknownNames(text, values).filter(isTypo))
      findings.doubt(line, `${noValue(name)} It is left as it is.`);
  }
  // A case about templates has such text as its data.
  const literal = inputs.flatMap(({ text }) => unknownNames(text, values)).filter((name) => !isTypo(name));

  for (const condition of parsed.expected) {
    const { text, line } = condition;
    const { shape, ambiguous } = wordingOf(text);
    const check = checkFor(text);
    // Where a text must be found, a name that was not filled in cannot pass for the value.
    const mustBeFound = check && !/\b(not|lacks?|at most|0 times?)\b/.test(shape);
    for (const name of unknownNames(`${condition.context} ${text}`, values)) {
      if (literal.includes(name) || (mustBeFound && !isTypo(name))) continue;
      findings.refuse(
        line,
        `${noValue(name)} To search for the braces themselves, use "match" with \`\\{\\{${name}\\}\\}\`.`,
      );
    }
    if (check) reviewTexts(condition, findings);
    else if (looksChecked(text)) {
      const cause = ambiguous ? 'Its quotes hold Markdown: use backticks.' : FORMS;
      if (!hasJudge)
        findings.refuse(line, `${shown(text)} is close to a checked form, but is none. ${cause}`);
      findings.doubt(
        line,
        `${shown(text)} is close to a checked form, but is none, so a model judges it. ${cause}`,
      );
    }
  }
  return [...parsed.doubts, ...findings.doubts];
}

function reviewTexts({ text, line }: Condition, findings: Findings): void {
  const { shape, quoted } = wordingOf(text);
  const [name = ''] = quoted;
  if (/^file § does not exist/.test(shape) && /[*\\]/.test(name))
    findings.doubt(
      line,
      `${shown(name)} is taken as one file's name, with no wildcards and with / between folders.`,
    );

  const hasName = /^(file|tool|(tools offered|model input) for) §|^§/.test(shape);
  for (const wanted of quoted.slice(hasName ? 1 : 0)) {
    const [, body = '', flags = ''] = /^\/(.+)\/([dgimsuvxy]*)$/is.exec(wanted) ?? [];
    if (!REGEXP_SYNTAX.test(body)) continue;
    if (!/ match/.test(shape)) {
      findings.doubt(
        line,
        `${shown(wanted)} is searched for as plain text. For a regular expression, write "matches" or "does not match".`,
      );
    } else if (/[^gimsu]/.test(flags)) {
      findings.refuse(
        line,
        `${shown(wanted)} has flags that a bullet cannot use. It takes g, i, m, s and u.`,
      );
    }
  }
}
