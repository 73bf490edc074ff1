// What the scripted model does with the requests that need no rule.
import { createHash } from 'node:crypto';
import type { EmbeddingInput } from '../../protocols/embeddings/embeddings.js';
import { estimateTokens } from '../../tokens/estimate.js';
import { parseBody } from '../gateway/body.js';
import type { Exchange } from '../gateway/exchange.js';
import { type OtherRequest, turnAwayUnknown } from '../gateway/other-request.js';

/**
 * A vector of length 1 that depends on the text alone. As with real models, one with fewer dimensions is the start of
 * a longer one, scaled. Its numbers fit 32 bits, so every encoding gives the same.
 */
function vectorOf({ text, dimensions }: EmbeddingInput): number[] {
  const bytes = createHash('shake256', { outputLength: dimensions * 2 })
    .update(text)
    .digest();
  const values = Array.from({ length: dimensions }, (_, index) => bytes.readInt16LE(index * 2) + 0.5);
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return values.map((value) => Math.fround(value / length));
}

export function serveScripted(exchange: Exchange, request: OtherRequest): void {
  const { kind, method, url, model, storedAnswers } = request;
  const { codec } = exchange;
  if (kind === 'model') return exchange.json(200, codec.model(model));

  if (kind === 'embeddings' && codec.embeddings) {
    const body = parseBody(exchange.body);
    const inputs = codec.embeddings.parse(body, url);
    const tokens = inputs.reduce((sum, { text }) => sum + estimateTokens(text.length), 0);
    exchange.charge({ input: tokens, output: 0 });
    return exchange.json(200, codec.embeddings.encode(inputs.map(vectorOf), tokens, body, url));
  }

  const stored = kind === 'stored' ? storedAnswers.serve(codec, method, url) : undefined;
  if (!stored) return turnAwayUnknown(exchange, request);
  if ('body' in stored) return exchange.json(200, stored.body);
  exchange.start(200, { 'content-type': 'text/event-stream' });
  exchange.pour(Buffer.from(stored.stream));
  exchange.end();
}
