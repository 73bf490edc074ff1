// Requests that ask for no answer to a conversation: embeddings, files, a stored response, any route of a vendor.
import { unescape } from 'node:querystring';
import type { Route } from '../../protocols/codecs.js';
import type { ModelCall, Protocol } from '../../protocols/conversation.js';
import { asObject, asString, parseJson, stringsIn } from '../../text/json.js';
import type { Exchange } from './exchange.js';
import type { StoredAnswers } from './stored-answers.js';

/** Such a request. Its body is on its exchange. */
export interface OtherRequest {
  kind: Route['kind'];
  protocol: Protocol;
  method: string;
  url: URL;
  /** The model that it names, or nothing. It is never replaced. */
  model: string;
  /** That of the gateway which it came to. */
  storedAnswers: StoredAnswers;
}

/** Kept apart from the call, so that printing or storing one cannot give a secret away. */
const sentTexts = new WeakMap<ModelCall, string[]>();

/** The real texts in the body of such a request. They are for matching, and must not be shown. */
export function textsSentIn(call: ModelCall): string[] {
  return sentTexts.get(call) ?? [];
}

export function readOther(
  { body, call }: Exchange,
  { codec, kind }: Route,
  url: URL,
  storedAnswers: StoredAnswers,
): OtherRequest {
  const text = body.toString();
  const json = parseJson(text);
  sentTexts.set(call, json === undefined ? [text] : stringsIn(json));
  const inPath = unescape(codec.modelPath.exec(url.pathname)?.[1] ?? '');
  // In a POST, what follows the colon is the action.
  const named = call.method === 'GET' ? inPath : inPath.replace(/:\w+$/, '');
  const model = named || asString(asObject(json)['model']);
  return { kind, protocol: codec.protocol, method: call.method, url, model, storedAnswers };
}

export function turnAwayUnknown(exchange: Exchange, { method, url }: OtherRequest): void {
  exchange.turnAway(404, `the gateway has no ${method} ${url.pathname}`);
}
