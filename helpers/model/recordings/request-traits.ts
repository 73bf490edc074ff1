// Requests with the same prompts, such as a chat and the call that names it, each keep their own answer.
import type { ModelRequest } from '../../protocols/conversation.js';
import { shortHash } from '../../text/hash.js';
import { isObject, stringsIn } from '../../text/json.js';
import type { RequestTraits } from './format.js';

const OPENING = 60;
const SETTING = /^(temperature|top_?[pk]|seed|n|max_?\w*tokens|reasoning_effort|effort|budget_tokens)$/i;
const ATTACHED = /^(data:|[\w+/=]{80})/;

/** Settings are at the top of a body, or one level down. */
function settingsOf({ body, outputFields }: ModelRequest): unknown[] {
  const fields = [body, ...Object.values(body).filter(isObject)].flatMap((holder) => Object.entries(holder));
  const attached = ['data', 'url', 'image_url', 'file_data'].flatMap((field) => stringsIn(body, field));
  return [
    fields.filter(([name]) => SETTING.test(name)),
    outputFields,
    attached.filter((text) => ATTACHED.test(text)),
  ];
}

/** `steady` takes out of a text what differs between runs. */
export function traitsOf(
  request: ModelRequest,
  by: string | undefined,
  steady: (text: string) => string,
): RequestTraits {
  const system = steady(request.system).replace(/\b(?=[a-f]*\d)[0-9a-f]{6,}\b/g, '*');
  const parts = [system, request.tools.toSorted().join(), JSON.stringify(settingsOf(request))];
  return {
    by,
    model: request.model,
    system: system.slice(0, OPENING) || undefined,
    hashes: parts.map((part) => shortHash(part, 6)).join(' '),
  };
}

/** In how many respects two requests are alike. None of them has to be: a CLI's update changes most. */
export function likeness(recorded: RequestTraits | undefined, now: RequestTraits): number {
  if (!recorded) return 0;
  const respects = ({ model, system, hashes = '' }: RequestTraits): unknown[] => [
    model,
    system,
    ...hashes.split(' '),
  ];
  const wanted = respects(now);
  return respects(recorded).filter((value, at) => value === wanted[at]).length;
}
