// What a tool prints in another way for another user, on another system or disk, or just another time.
import { stringifyExact } from '../../text/exact-json.js';
import type { Answer } from './format.js';

type Call = NonNullable<Answer['calls']>[number];

/** One of these programs at the start of a command, in the JSON of a call. */
const command = (names: string): RegExp =>
  new RegExp(String.raw`(?:[:,[]"|[;|&(\x60]|\\n|\b(?:xargs|do|then)\s)\s*(?:${names})(?=[\s";|&)\x60\\])`);

const SEARCH_TOOL = /grep|glob|find|search|^(ls|list|list_directory)$/i;
const SEARCH = command(String.raw`find|[eu]?grep|rg|fd|du|ls -\w*[Uf]\w*`);
const SORTS = command('sort');
const COUNTS = command(String.raw`wc|uniq -\w*c\w*`);
const WHO = command('whoami|hostname|id|logname|groups');

/** Of `ls -l`: the rights of others, which the umask sets, the links, the owner, the group and a folder's size. */
const LONG_ENTRY =
  /(?<![\w-])([-dlpsbc][-r][-w][-xsS])[-rwxsStT]{6}[.+@]? +\d+ +\S+ +\S+ +(\d[\d.,]*[BKMG]?) +/g;
const BLOCKS = /(?<=^|\s)total \d[\d.,]*[KMG]?$/gm;

const withoutOwners = (text: string): string =>
  text.search(LONG_ENTRY) < 0
    ? text
    : text
        .replace(
          LONG_ENTRY,
          (_, rights: string, size: string) => `${rights} ${rights.startsWith('d') ? '*' : size} `,
        )
        .replace(BLOCKS, 'total *');

/** Some CLIs put a label before the first line. */
const linesOf = (text: string): string[] => text.replace(/^(Output|Stdout): /gm, '$&\n').split('\n');

/** Gives the result of a call in a form that does not tell who ran it, or in which order a disk lists its files. */
export function levelled(text: string, call: Call): string {
  const input = stringifyExact(call.input ?? call.arguments);
  let lines = linesOf(withoutOwners(text));
  if (WHO.test(input)) lines = lines.map((line) => line.replace(/^[\w.-]+$|^uid=\d+.*/, '*'));
  // The tools of macOS pad their numbers in another way.
  if (COUNTS.test(input))
    lines = lines.map((line) => line.replace(/^[ \d]*\d\b/, (numbers) => numbers.trim().replace(/ +/g, ' ')));
  const isSearch = SEARCH_TOOL.test(call.name) || (SEARCH.test(input) && !SORTS.test(input));
  return (isSearch ? lines.sort() : lines).join('\n');
}
