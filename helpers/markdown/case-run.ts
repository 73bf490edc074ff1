import fs from 'node:fs';
import type { RunResult } from '../launch/result.js';
import type { Workspace } from '../launch/workspace.js';
import type { ModelRequest } from '../protocols/conversation.js';
import type { Secrets } from '../text/secrets.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import { fill, type Values } from './values.js';

/** What a case's run left behind. */
export interface CaseRun {
  result: RunResult;
  requests: ModelRequest[];
  /** The same without masks. It is for matching, and must not be shown. */
  real: { output: string; requests: ModelRequest[] };
  workspace: Workspace;
  secrets: Secrets;
  values: Values;
}

/** A run with its secrets masked, or with none. */
export interface View {
  output: string;
  requests: ModelRequest[];
  /** `undefined` for all but a regular file. */
  fileText(name: string): string | undefined;
  /** Puts the case's values into a text. Throws when one has no value. */
  fill(text: string): string;
}

/** Each tool call that got a result, once, in the order in which the model first saw them. */
export function toolExchanges(requests: ModelRequest[]): { name: string; input: string; result: string }[] {
  const messages = requests.flatMap((request) => request.messages);
  const calls = new Map(messages.flatMap((entry) => entry.toolCalls).map((call) => [call.id, call]));
  const results = new Map(
    messages.flatMap((entry) => entry.toolResults).map((result) => [result.callId, result.text]),
  );
  return [...results].map(([id, result]) => ({
    name: calls.get(id)?.name ?? '',
    input: calls.get(id)?.arguments ?? '',
    result,
  }));
}

/** The path of what has that name, in either Unicode form of its accents. */
export function findFile(workspace: Workspace, name: string): string | undefined {
  return [name, name.normalize('NFC'), name.normalize('NFD')]
    .map((form) => workspace.file(form).path)
    .find((file) => fs.existsSync(file));
}

export function viewsOf(run: CaseRun): { masked: View; real: View } {
  const { result, requests, real, workspace, secrets, values } = run;
  const view = (output: string, seen: ModelRequest[], mask: (text: string) => string): View => ({
    output,
    requests: seen,
    fileText: (name) => {
      const file = findFile(workspace, name);
      return file && isRegularFile(file) ? mask(readText(file)) : undefined;
    },
    fill: (text) =>
      fill(
        text,
        values,
        toolExchanges(seen).map((entry) => entry.result),
      ),
  });
  return {
    masked: view(result.stdout + result.stderr, requests, (text) => secrets.mask(text)),
    real: view(real.output, real.requests, (text) => text),
  };
}
