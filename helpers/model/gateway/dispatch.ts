import { BadRequest } from '../../protocols/bad-request.js';
import { keysIn, type Route, routeOf } from '../../protocols/codecs.js';
import { freeReply, type ModelRequest } from '../../protocols/conversation.js';
import { toRequest } from '../../protocols/request.js';
import { messageOf } from '../../text/json.js';
import type { Timeline } from '../../timeline/timeline.js';
import { parseBody, readBody } from './body.js';
import { Exchange } from './exchange.js';
import type { Handler } from './server.js';
import type { StoredAnswers } from './stored-answers.js';
import { type OtherRequest, readOther } from './other-request.js';
import { Prompts, setSender } from '../requests/prompts.js';
import { readingsOf, realRequest } from '../requests/real-request.js';
import { estimateRequestTokens } from '../../tokens/estimate.js';
import { RequestReader } from '../requests/reader.js';
import { machineFault } from '../tools/faults.js';
import type { Caller, Callers } from './callers.js';

interface DispatchParts {
  reader: RequestReader;
  prompts: Prompts;
  timeline: Timeline;
  callers: Callers;
}

/** The gateway's work: read a request, meter it, and have the right party answer. `agent` is a team's member. */
export function dispatcher(callers: Callers, timeline: Timeline, agent?: string): Handler {
  const reader = new RequestReader(timeline.secrets);
  const parts = { reader, prompts: new Prompts(timeline), timeline, callers };
  return (incoming, response, storedAnswers) => {
    const url = new URL(incoming.url?.replace(/^\/+/, '/') ?? '/', 'http://gateway');
    const route = routeOf(incoming, url);
    const { caller, hasIssuedKey } = callers.identify(keysIn(incoming, url));
    const exchange: Exchange = new Exchange(incoming, response, route.codec, timeline, (usage) =>
      caller.meter.charge(caller.account, usage, caller.billingOf(exchange)),
    );
    exchange.call.agent = agent;
    exchange.call.program = caller.account.program;
    exchange.call.hasIssuedKey = hasIssuedKey;
    void receive(exchange, route, storedAnswers, url, caller, parts)
      .then((request) => request && serve(exchange, request, caller))
      .catch((error: unknown) => {
        if (!(error instanceof BadRequest)) {
          return exchange.reject(
            'the gateway failed',
            `The gateway failed on ${exchange.call.url}: ${messageOf(error)}`,
          );
        }
        // A program that is stopped in the middle of a request has done nothing wrong.
        if (incoming.errored) exchange.refuse(error.status, error.message);
        else exchange.turnAway(error.status, error.message);
      })
      .then(() => exchange.rejected && caller.account.onRejected?.());
  };
}

/** Reads a request. One that costs nothing is answered here, and any other is returned. */
async function receive(
  exchange: Exchange,
  { codec, kind }: Route,
  storedAnswers: StoredAnswers,
  url: URL,
  { provider, account, realModel, isAside = false }: Caller,
  { reader, prompts, timeline, callers }: DispatchParts,
): Promise<ModelRequest | OtherRequest | void> {
  if (kind === 'probe') return exchange.json(200, {});
  if (kind === 'models')
    return exchange.json(200, codec.models(realModel.model ?? provider?.model ?? 'mock-model'));

  exchange.body = await readBody(exchange.incoming);
  if (kind !== 'answer' && kind !== 'count') {
    exchange.other = readOther(exchange, { codec, kind }, url, storedAnswers);
    timeline.changed.emit();
    return exchange.other;
  }
  const body = parseBody(exchange.body);
  if (kind === 'count') return exchange.json(200, codec.tokenCount?.(estimateRequestTokens(exchange.body)));

  const reading = prompts.readingFor(provider, account.program);
  const recalled = storedAnswers.recall(codec, body);
  exchange.unknownReference = recalled.unknown;
  const { startedAt, requestHeaders } = exchange.call;
  const receivedAt = performance.timeOrigin + startedAt;
  const headers = timeline.secrets.maskAll(requestHeaders);
  const { request, kept } = reader.read(body, recalled.body, (one, whole) =>
    toRequest(codec.protocol, { receivedAt, headers, ...codec.parse(whole, url) }, one, reading),
  );
  storedAnswers.follow(codec, realRequest(kept) ?? kept, () => exchange.tap());
  for (const one of readingsOf(kept)) setSender(one, provider);
  const sideAnswer = isAside ? undefined : (provider?.sideAnswer?.(request) ?? titleAnswer(request));
  Object.assign(exchange.call, { request: kept, side: isAside || sideAnswer !== undefined });
  timeline.changed.emit();
  if (sideAnswer !== undefined) return exchange.send(freeReply(sideAnswer), request);

  const fault = machineFault(request, provider?.tools);
  if (fault) timeline.addProblem(fault);
  return !isAside && callers.endsAt?.(kept) ? account.stop?.() : request;
}

async function serve(
  exchange: Exchange,
  request: ModelRequest | OtherRequest,
  { billingOf, backend, meter, account }: Caller,
): Promise<void> {
  const refusal = meter.refusal(account, billingOf(exchange));
  if (refusal) {
    exchange.refuse(400, refusal);
    return account.stop?.();
  }
  await ('kind' in request ? backend.serve(exchange, request) : backend.answer(exchange, request));
}

/** Several CLIs name a conversation by asking for JSON with a title and nothing else. */
function titleAnswer({ outputFields, tools }: ModelRequest): string | undefined {
  return tools.length === 0 && outputFields.join() === 'title' ? '{"title":"Test session"}' : undefined;
}
