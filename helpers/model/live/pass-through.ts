// Any other route of a vendor. Both bodies go on byte for byte.
import type { IncomingMessage } from 'node:http';
import { usageIn } from '../../protocols/answers/usage.js';
import { isKeyHeader, queryWithoutKeys } from '../../protocols/codecs.js';
import type { Secrets } from '../../text/secrets.js';
import { estimateRequestTokens } from '../../tokens/estimate.js';
import type { Exchange } from '../gateway/exchange.js';
import type { OtherRequest } from '../gateway/other-request.js';
import { objectsIn, readContent } from '../gateway/content.js';
import { authHeaders } from './destination.js';
import { endToEnd, type Outgoing } from './outgoing.js';
import type { Target } from './targets.js';

/** The subject's request with the real key. */
export function passedOn(
  { incoming, body, codec }: Exchange,
  { kind, method, url }: OtherRequest,
  target: Target,
): Outgoing {
  const address = ((kind === 'embeddings' && codec.embeddings) || codec).address(
    target.baseUrl,
    url.pathname,
  );
  // The body has been decompressed.
  const kept = Object.entries(endToEnd(incoming.headers)).filter(
    ([name]) => !isKeyHeader(name) && name !== 'content-encoding',
  );
  const length = body.length > 0 || method === 'POST' ? { 'content-length': String(body.length) } : undefined;
  return {
    url: new URL(address + queryWithoutKeys(url)),
    headers: {
      ...Object.fromEntries(kept),
      ...length,
      'accept-encoding': 'identity',
      ...authHeaders(target, codec),
    },
    body,
  };
}

/** Hands the answer on as it comes, and counts the tokens that it reports. */
export function relayOther(
  exchange: Exchange,
  { kind, method }: OtherRequest,
  response: IncomingMessage,
  secrets: Secrets,
): Promise<void> {
  const [status, type] = [response.statusCode ?? 200, response.headers['content-type']];
  const chunks: Buffer[] = [];
  exchange.start(status, secrets.maskAll(endToEnd(response.headers)));
  response.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    exchange.pour(chunk);
  });

  return new Promise((resolve) => {
    response.on('error', () => undefined);
    response.once('close', () => {
      const content = readContent(Buffer.concat(chunks), type);
      // What is only read again, such as a stored response, has been paid for.
      const usage = usageIn(method === 'POST' ? objectsIn(content) : []);
      if (kind === 'embeddings') usage.input ||= estimateRequestTokens(exchange.body);
      if (usage.input + usage.output > 0) exchange.charge(usage);
      // Some clients hang up as soon as they have the last event.
      const isOver = 'events' in content && content.events.at(-1)?.text === '[DONE]';
      if (response.complete || isOver) exchange.receive(content);
      if (response.complete) exchange.end();
      else exchange.hangUp();
      resolve();
    });
  });
}
