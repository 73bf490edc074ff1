// Finds the first release of a CLI on which a trial fails.
import path from 'node:path';
import { fs } from '../libraries/lazy.js';
import { variableOf } from '../providers/locate.js';
import type { CliProvider } from '../providers/provider.js';
import type { RunSettings } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import { plain } from '../text/printable.js';
import { releaseIn } from './install.js';
import type { Range } from './range.js';
import { narrow, type Standing } from './search.js';
import type { Judged, Trial } from './trials.js';

interface Bisection {
  provider: CliProvider;
  range: Range;
  trial: Trial;
  settings: RunSettings;
  /** Holds one release at a time. In E2E_AGENTS_DIR, it would be taken for the user's choice afterwards. */
  folder: string;
  stop: AbortSignal;
  say: (line: string) => void;
}

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

async function judgeRelease(
  version: string,
  { provider, trial, settings, folder, stop }: Bisection,
): Promise<Judged> {
  const own = path.join(folder, version);
  try {
    const file = await releaseIn(own, provider, version, settings, stop).catch((error: unknown) => ({
      error,
    }));
    stop.throwIfAborted();
    if (typeof file !== 'string')
      return {
        standing: 'unjudged',
        said: plain(`It cannot be installed or started: ${messageOf(file.error)}`),
      };
    const env = {
      ...settings.runnerEnv,
      PATH: path.dirname(file) + path.delimiter + settings.inherited['PATH'],
      [variableOf(provider)]: file,
    };
    const judged = await trial(env, stop);
    stop.throwIfAborted();
    return judged;
  } finally {
    await fs.remove(own);
  }
}

/** Gives the last words, and whether they name where it broke. */
export async function bisect(bisection: Bisection): Promise<{ isFound: boolean; words: string }> {
  const {
    provider: { name },
    range,
    say,
  } = bisection;
  const { length } = range.between;
  const runs = 2 + Math.ceil(Math.log2(length + 1));
  say(
    `Releases of ${name} between ${range.good} and ${range.bad}: ${length}. With both ends, that takes about ${runs} runs.`,
  );
  const said = new Map<string, string>();
  const judge = async (version: string, isEnd = false): Promise<Standing> => {
    const { standing, said: words } = await judgeRelease(version, bisection);
    said.set(version, words);
    if (standing !== 'unjudged') say(`${name} ${version} is ${standing}`);
    else if (!isEnd) say(`${name} ${version} is stepped over.\n${indented(words.split('\n', 6).join('\n'))}`);
    return standing;
  };

  for (const end of ['good', 'bad'] as const) {
    const version = range[end];
    const standing = await judge(version, true);
    if (standing === end) continue;
    const cause = { good: 'passes', bad: 'fails', unjudged: 'cannot be judged' }[standing];
    const details = standing === 'good' ? '' : `\n\n${indented(said.get(version) ?? '')}`;
    return {
      isFound: false,
      words: `${name} ${version} ${cause}, so there is nothing to search. Give another --${end}.${details}`,
    };
  }

  const { good, bad, unjudged } = await narrow(range, range.between, judge);
  const verdict =
    unjudged.length === 0
      ? `${name} ${bad} is the first bad release. The last good one is ${good}.`
      : `The first bad release of ${name} is ${bad}, or one that was stepped over: ${unjudged.join(', ')}. The last good one is ${good}.`;
  return {
    isFound: true,
    words: [
      `On ${bad}:`,
      indented(said.get(bad) ?? ''),
      `${verdict}\nTo try it: npx fleetwright install ${name}@${bad}`,
    ].join('\n\n'),
  };
}
