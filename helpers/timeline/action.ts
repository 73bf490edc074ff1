import type { Match } from '../screen/search.js';
import { isPlainObject } from '../text/json.js';
import type { Secrets } from '../text/secrets.js';
import type { CallSite } from './call-site.js';
import type { ProgramRecord } from './program-record.js';

/** A call that a test made, as data. */
export interface Call {
  /** Such as `terminal.press`, `agent.ask` or `expect.not.toShow`. */
  method: string;
  args: unknown[];
}

/** Something that the test did to a program, or waited for. */
export interface Action extends Call {
  title: string;
  /** The program it concerns; a start fills this in once there is one. */
  program?: ProgramRecord;
  /** It starts its program, so there is nothing to show before it. */
  starts?: boolean;
  /** It lasts as long as its program, so the test need not wait for it. */
  staysOpen?: boolean;
  /** The test's line, for an action that starts a program. */
  site?: CallSite;
  /** It is the work of a matcher, which the runner shows as a step by itself. */
  isAssertion?: boolean;
  /** The text on the screen that it is about. */
  find?: () => Match[];
}

/** Lets a test runner show actions as its own steps. */
export type ActionRunner = <T>(action: Action, body: () => Promise<T>) => Promise<T>;

/** An action as the timeline keeps it. Its arguments are masked, and a locator among them is its description. */
export interface ActionRecord extends Call {
  title: string;
  /** The name of the program that it concerns. */
  program?: string;
  startedAt: number;
  /** Missing while it is under way. */
  endedAt?: number;
  /** Why it failed. */
  error?: string;
}

/** Arguments that are fit to show and to store. Those that were left out at the end are dropped. */
export function shownArguments(args: unknown[], secrets: Secrets): unknown[] {
  const show = (value: unknown): unknown => {
    if (typeof value === 'string') return secrets.mask(value);
    if (Array.isArray(value)) return value.map(show);
    if (isPlainObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, show(item)]));
    if (value === null || (typeof value !== 'object' && typeof value !== 'function')) return value;
    const text = (value as { toString(): string }).toString();
    const masked = secrets.mask(text);
    return value instanceof RegExp && masked === text ? value : masked;
  };
  const isLeftOut = (value: unknown): boolean =>
    value === undefined || (isPlainObject(value) && Object.keys(value).length === 0);
  return args.slice(0, args.findLastIndex((value) => !isLeftOut(value)) + 1).map(show);
}
