import type { IncomingMessage } from 'node:http';
import { messageOf } from '../text/json.js';
import type { Provider } from '../providers/provider.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Account, Meter } from '../tokens/meter.js';
import { BadRequest } from '../protocols/bad-request.js';
import { parseBody, readBody } from './body.js';
import { freeReply, type ModelRequest } from '../protocols/conversation.js';
import { type Backend, Exchange } from './exchange.js';
import type { Handler } from './gateway.js';
import { toRequest } from '../protocols/request.js';
import { estimateTokens } from './script.js';
import { type Route, routeOf } from '../protocols/codecs.js';

export interface DispatchContext {
  backend: Backend;
  meter: Meter;
  provider: Provider | undefined;
  timeline: Timeline;
  agent: string | undefined;
}

/** The gateway's work for one test: read a request, meter it, and have the right party answer it. */
export function dispatcher(context: DispatchContext): Handler {
  const { meter, timeline } = context;
  return (incoming, response) => {
    const url = new URL(incoming.url?.replace(/^\/+/, '/') ?? '/', 'http://gateway');
    const route = routeOf(incoming, url);
    const key = keyOf(incoming, url);
    const account = meter.accountFor(key);
    const exchange = new Exchange(incoming, response, route.codec, timeline, (usage) =>
      meter.charge(account, usage),
    );
    exchange.call.agent = context.agent;
    exchange.call.program = account.program;
    exchange.hasIssuedKey = account.key === key;
    serve(context, exchange, route, url, account).catch((error: unknown) => {
      if (error instanceof BadRequest) return exchange.refuse(error.status, error.message);
      exchange.reject(
        'the gateway failed',
        `The gateway failed on ${exchange.call.url}: ${messageOf(error)}`,
      );
    });
  };
}

async function serve(
  context: DispatchContext,
  exchange: Exchange,
  { codec, kind }: Route,
  url: URL,
  account: Account,
): Promise<void> {
  const { backend, meter, provider, timeline } = context;
  if (kind === 'probe') return exchange.json(200, {});
  if (kind === 'models') return exchange.json(200, codec.models(provider?.model ?? 'mock-model'));
  if (kind === 'unknown')
    return exchange.refuse(404, `the gateway has no ${exchange.call.method} ${url.pathname}`);

  exchange.body = await readBody(exchange.incoming);
  const body = timeline.secrets.maskAll(parseBody(exchange.body));
  if (kind === 'count') return exchange.json(200, codec.tokenCount?.(estimateTokens(exchange.body.length)));

  const request = toRequest(codec.protocol, codec.parse(body, url), body, provider?.injected);
  const sideAnswer = provider?.sideAnswer?.(request) ?? titleAnswer(request);
  Object.assign(exchange.call, { request, side: sideAnswer !== undefined });
  timeline.changed.emit();
  if (sideAnswer !== undefined) return exchange.send(freeReply(sideAnswer), request);

  const refusal = meter.refusal(account);
  if (refusal) {
    exchange.refuse(400, refusal);
    return account.stop?.();
  }
  await backend.answer(exchange, request);
}

/** Several CLIs name a conversation by asking for JSON with a title and nothing else. */
function titleAnswer({ outputFields, tools }: ModelRequest): string | undefined {
  return tools.length === 0 && outputFields.join() === 'title' ? '{"title":"Test session"}' : undefined;
}

function keyOf({ headers }: IncomingMessage, url: URL): string {
  const key =
    headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.replace(/^Bearer /i, '');
  return String(key ?? url.searchParams.get('key') ?? '');
}
