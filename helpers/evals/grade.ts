// Holds what an agent did against one grader.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import { picomatch } from '../libraries/lazy.js';
import type { Home } from '../scenario/home.js';
import { TrialError } from '../scenario/trial-verdict.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import { evidenceOf, type Exhibit, promptsOf } from '../judge/evidence.js';
import { judge } from '../judge/judge.js';
import { type Calls, placesOf } from './calls.js';
import { type CallMatch, type Criterion, isAmong, type Target } from './case.js';

/** What one run has left. */
export interface Conduct {
  calls: Calls;
  lastMessage: string;
  /** From the project. */
  created: string[];
  /** All that is in the project at the end. */
  files: string[];
  /** A line for each call of an MCP stand-in. */
  mockCalls: string;
  skills: { offered: string[]; loaded: string[] };
}

interface Grade {
  passed: boolean;
  reason: string;
}

const describeCall = ({ tool, input }: CallMatch): string => (input ? `${tool} with ${input}` : tool);

function counted(what: string, count: number, { min, max }: { min: number; max: number }): Grade {
  const wanted = min === max ? min : max === Infinity ? `${min} or more` : `from ${min} to ${max}`;
  return { passed: count >= min && count <= max, reason: `${what}: ${count}, wanted ${wanted}` };
}

/** The dialect of `claude plugin eval`, in which only `*`, `**` and `?` are special. */
const globPattern = (glob: string): RegExp =>
  picomatch.makeRe(glob.replace(/[()[\]{}!+@|\\]/g, '\\$&'), { dot: true, windows: false });

const TARGETS: Partial<Record<string, string>> = {
  files: 'the created paths',
  mock_calls: 'the calls of the mocks',
};

const describeTarget = (target: Target): string =>
  typeof target === 'object' ? target.path : (TARGETS[target] ?? 'the last message');

/** `undefined` for a file that is not there. The agent may have left a link, which must not lead out of the project. */
function textOf(target: Target, { lastMessage, created, mockCalls, calls }: Conduct): string | undefined {
  if (target === 'mock_calls') return mockCalls;
  if (typeof target === 'string') return target === 'files' ? created.join('\n') : lastMessage;
  const file = path.join(calls.projectDir, target.path);
  const isThere = isRegularFile(file) && isWithin(calls.projectDir, fs.realpathSync(file));
  return isThere ? readText(file) : undefined;
}

const absent = (target: Target): Grade => ({
  passed: false,
  reason: `there is no ${describeTarget(target)}`,
});

/** How the agent exited says nothing, and differs between runs when it was stopped. */
async function accountOf(home: Home): Promise<Exhibit[]> {
  const evidence = await evidenceOf(home, home.model.timeline.programs.at(-1));
  return evidence.filter(({ label }) => !label.startsWith('end of '));
}

async function judged(criteria: string, target: Target, conduct: Conduct, home: Home): Promise<Grade> {
  const { secrets } = home.model.timeline;
  const isWhole = target === 'all' || target === 'trace';
  const text = isWhole ? '' : textOf(target, conduct);
  if (text === undefined) return absent(target);
  if (text.includes('\0'))
    throw new TrialError(`The judge reads only text, and ${describeTarget(target)} is none.`);
  if (!isWhole && !text.trim())
    return { passed: false, reason: `there is nothing in ${describeTarget(target)}` };
  const evidence = isWhole
    ? await accountOf(home)
    : [{ label: describeTarget(target), text: secrets.mask(text) }, ...promptsOf(home)];
  const { met, reason } = await judge(home, secrets.mask(criteria), evidence);
  if (met === undefined) throw new TrialError(`There is no verdict: ${reason}`);
  return { passed: met, reason: `model-judged: ${reason}` };
}

/** Throws a `TrialError` when the run proves nothing either way. */
export async function grade(check: Criterion, conduct: Conduct, home: Home): Promise<Grade> {
  const { calls, created, skills } = conduct;
  switch (check.type) {
    case 'regex': {
      const text = textOf(check.target, conduct);
      if (text === undefined) return absent(check.target);
      const what = `matches of /${check.pattern.source}/ in ${describeTarget(check.target)}`;
      return counted(what, text.match(check.pattern)?.length ?? 0, check);
    }
    case 'tool_used':
      return counted(`calls of ${describeCall(check.call)}`, placesOf(check.call, calls).length, check);
    case 'tool_order': {
      const [[before], [after]] = [placesOf(check.before, calls), placesOf(check.after, calls)];
      if (before === undefined || after === undefined) {
        const missing = before === undefined ? check.before : check.after;
        return { passed: false, reason: `${describeCall(missing)} was never called` };
      }
      const reason = `${describeCall(check.before)} is call ${before + 1}, and ${describeCall(check.after)} call ${after + 1}`;
      return { passed: before < after, reason };
    }
    case 'file_exists': {
      const pattern = globPattern(check.glob);
      const isAny = check.among === 'all';
      const found = isAny
        ? conduct.files.find((file) => pattern.test(file) || file.startsWith(`${check.glob}/`))
        : created.find((file) => pattern.test(file));
      const reason = `${found ?? `no file that matches ${check.glob}`} ${isAny ? 'is there' : 'was created'}`;
      return { passed: !!found === check.exists, reason };
    }
    case 'trigger': {
      const loaded = skills.loaded.find((name) => isAmong(check.skills, name));
      if (!loaded && !skills.offered.some((name) => isAmong(check.skills, name))) {
        const names = check.skills.map((skill) => skill.names[0]).join(' or ');
        throw new TrialError(`The model was never offered the skill ${names}. Try: npx fleetwright check`);
      }
      return {
        passed: !!loaded === check.wanted,
        reason: loaded ? `${loaded} was loaded` : 'it was not loaded',
      };
    }
    case 'llm': {
      // That there was no call may be what the criteria ask for.
      const mockCalls = conduct.mockCalls || 'No mocked tool was called.';
      return judged(check.criteria, check.target, { ...conduct, mockCalls }, home);
    }
    case 'unsupported':
      throw new TrialError(check.reason);
  }
}
