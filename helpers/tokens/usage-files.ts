import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../files/text.js';
import { entriesIn } from '../files/walk.js';
import { isObject, messageOf, parseJson } from '../text/json.js';
import type { Usage } from '../protocols/conversation.js';
import { shorten } from '../text/pattern.js';
import type { Folders } from '../workspace/folders.js';
import { addUsage, type Report } from './meter.js';

const SESSIONS_FOLDER = 'sessions';
const COUNTS = '{"inputTokens":n,"outputTokens":n}';

/** What a program's files say: a report, what is wrong with one of them, or nothing. */
interface Reading {
  report?: Report;
  malformed?: string;
}

/** The two kinds of file in which a program reports its own usage. Their paths and shapes are only here. */
export class UsageFiles {
  /** The text of each session file as far as it is accounted for, so that no token is counted twice. */
  #sessions = new Map<string, string>();
  readonly #unread = new Set<string>();
  #issued = 0;

  constructor(private readonly folders: Folders) {}

  /** Call it before a program starts. Returns the path of that program's result file. */
  open(): string {
    if (this.#unread.size === 0) this.#sessions = this.#readSessions();
    const resultFile = path.join(this.folders.artifactsDir, `usage-${++this.#issued}.json`);
    this.#unread.add(resultFile);
    return resultFile;
  }

  /** Call it once the program has ended. */
  read(resultFile: string): Reading {
    this.#unread.delete(resultFile);
    const before = this.#sessions;
    this.#sessions = this.#readSessions();
    return fs.existsSync(resultFile) ? readResult(resultFile) : sessionGrowth(before, this.#sessions);
  }

  #readSessions(): Map<string, string> {
    const files = entriesIn(path.join(this.folders.fleetHome, SESSIONS_FOLDER));
    return new Map(files.filter((file) => file.endsWith('.json')).map((file) => [file, textOf(file)]));
  }
}

function readResult(file: string): Reading {
  const text = textOf(file);
  const usage = toUsage(parseJson(text));
  return usage ? { report: { usage, source: 'e2e-result-file' } } : malformed(file, text, COUNTS);
}

function sessionGrowth(before: Map<string, string>, after: Map<string, string>): Reading {
  const growth: Usage[] = [];
  for (const [file, text] of after) {
    if (text === before.get(file)) continue;
    const session = parseJson(text);
    if (isObject(session) && !('usage' in session)) continue;
    const now = isObject(session) && toUsage(session['usage']);
    if (!now) return malformed(file, text, `{"usage":${COUNTS}}`);

    const earlier = parseJson(before.get(file) ?? '');
    const then = isObject(earlier) && toUsage(earlier['usage']);
    // Counts that went down belong to a session that was started afresh under the same name.
    const continued = then && then.input <= now.input && then.output <= now.output;
    growth.push(continued ? { input: now.input - then.input, output: now.output - then.output } : now);
  }
  return growth.length > 0 ? { report: { usage: addUsage(growth), source: 'session-file' } } : {};
}

function toUsage(value: unknown): Usage | undefined {
  if (!isObject(value)) return undefined;
  const { inputTokens: input, outputTokens: output } = value;
  return isCount(input) && isCount(output) ? { input, output } : undefined;
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

function malformed(file: string, text: string, shape: string): Reading {
  const found = text.trim() ? `holds ${shorten(text.trim(), 200)}` : 'is empty';
  return {
    malformed: `usage-file-malformed: ${file} ${found}. Have the program write ${shape}, with whole numbers from 0.`,
  };
}

function textOf(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    return `nothing readable (${messageOf(error)})`;
  }
}
