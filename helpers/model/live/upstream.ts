import type http from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { OWN_KEY_VARIABLE } from '../../settings/settings.js';
import { messageOf } from '../../text/json.js';
import type { Secrets } from '../../text/secrets.js';
import type { ModelRequest, Reply } from '../../protocols/conversation.js';
import type { Backend, Exchange } from '../gateway/exchange.js';
import { estimateRequestTokens, estimateTokens } from '../../tokens/estimate.js';
import type { OtherRequest } from '../gateway/other-request.js';
import { isLlamaCpp } from './local-server.js';
import { lossOf } from './losses.js';
import { endToEnd, type Outgoing, toOutgoing } from './outgoing.js';
import { passedOn, relayOther } from './pass-through.js';
import { requestUpstream } from './request.js';
import type { Target } from './targets.js';
import { eventText, isWhole, payloadsOf, readWire } from '../gateway/wire.js';

/** A real model. Answers pass through as they come, and are read on the side for their usage. */
export class Upstream implements Backend {
  constructor(
    private readonly targets: Target[],
    private readonly secrets: Secrets,
  ) {}

  answer(exchange: Exchange, request: ModelRequest): Promise<void> {
    return this.#pass(exchange, request);
  }

  serve(exchange: Exchange, request: OtherRequest): Promise<void> {
    return this.#pass(exchange, request);
  }

  async #pass(exchange: Exchange, request: ModelRequest | OtherRequest): Promise<void> {
    const isOther = 'kind' in request;
    if (!exchange.call.hasIssuedKey) {
      return exchange.turnAway(
        401,
        'with a live model the gateway takes only the key that it issued for this test',
      );
    }
    const target = this.targets.find(({ protocols }) => protocols.includes(request.protocol));
    if (!target) {
      const spoken = this.targets.flatMap(({ protocols }) => protocols).join(', ');
      const reason = `the request is in the protocol ${request.protocol}, and the upstream takes only ${spoken}`;
      // The protocol of such a path is only a guess, and a program may do without its answer.
      if (isOther && request.kind !== 'embeddings') return exchange.turnAway(404, reason);
      return exchange.reject(
        reason,
        `The gateway cannot pass a request on: ${reason}. Check E2E_VENDOR and the keys.`,
      );
    }

    const wouldLose = async (at: Target): Promise<boolean> => {
      const loss = isOther ? undefined : await lossOf(exchange, request, at);
      const sender = exchange.call.program ? ` of ${exchange.call.program}` : '';
      if (loss)
        exchange.reject(
          'the local server cannot take this request',
          `A request${sender} was stopped: ${loss}`,
        );
      return !!loss;
    };
    if (await wouldLose(target)) return;

    exchange.call.isLive = !isOther || request.kind === 'embeddings';
    const outgoing = isOther ? passedOn(exchange, request, target) : toOutgoing(exchange, request, target);
    let response: http.IncomingMessage;
    try {
      response = await send(outgoing, exchange.hungUp, exchange.call.method);
    } catch (error) {
      if (exchange.hungUp.aborted) return;
      return exchange.fail({
        status: 502,
        message: `the gateway could not reach ${outgoing.url.origin}: ${messageOf(error)}`,
      });
    }

    // Under the name of a vendor's model, llama.cpp shows only by its answer.
    if (
      !target.server &&
      isLlamaCpp(response.headers) &&
      (await wouldLose({ ...target, server: 'llama.cpp' }))
    )
      return void response.destroy();

    const status = response.statusCode ?? 502;
    if (status < 300 && isOther) return relayOther(exchange, request, response, this.secrets);
    if (status < 300) return relay(exchange, response, outgoing);
    // An error may quote the key.
    exchange.call.error = this.secrets.mask(await readAll(response).catch(messageOf));
    exchange.start(status, this.secrets.maskAll(endToEnd(response.headers)));
    exchange.end(exchange.call.error);
    if (target.key === undefined && target.server !== 'Ollama' && [401, 403].includes(status))
      exchange.call.error += `\nA local server is sent no key. Give it one in ${OWN_KEY_VARIABLE}.`;
  }
}

function send(
  { url, headers, body }: Outgoing,
  signal: AbortSignal,
  method: string,
): Promise<http.IncomingMessage> {
  return requestUpstream(url, { method, headers, signal }, body);
}

function relay(exchange: Exchange, response: http.IncomingMessage, { hides, body }: Outgoing): Promise<void> {
  let whole = '';
  let unsent = '';
  exchange.start(response.statusCode ?? 200, endToEnd(response.headers));

  response.setEncoding('utf8').on('data', (text: string) => {
    whole += text;
    if (!hides) return exchange.write(text);
    const events = (unsent + text).split(/(?<=\n\r?\n)/);
    unsent = /\n\r?\n$/.test(events.at(-1) ?? '') ? '' : (events.pop() ?? '');
    exchange.write(events.filter((event) => !hides(event)).join(''));
  });

  return new Promise((resolve) => {
    response.on('error', () => undefined);
    response.once('close', () => {
      const wire = readWire(whole);
      // An answer that was cut off has cost tokens too.
      exchange.record(withUsage(exchange.codec.decode(payloadsOf(wire)), body));
      // Some clients hang up as soon as they have the last event.
      if ((response.complete || exchange.hungUp.aborted) && isWhole(wire, exchange.codec)) {
        exchange.wire =
          hides && 'events' in wire
            ? { events: wire.events.filter((event) => !hides(eventText(event))) }
            : wire;
      } else if (!exchange.hungUp.aborted) {
        exchange.call.error = 'the answer broke off, or was none';
      }
      if (response.complete) exchange.end(unsent);
      else exchange.hangUp();
      resolve();
    });
  });
}

/** A budget must hold on a server that reports no usage, so what is missing is estimated. */
function withUsage(reply: Reply, body: Buffer): Reply {
  const written = JSON.stringify([reply.content, reply.reasoning, reply.toolCalls]).length;
  const { input, output } = reply.usage;
  const content = reply.content.filter(Boolean);
  return {
    ...reply,
    content,
    usage: {
      ...reply.usage,
      input: input || estimateRequestTokens(body),
      output: output || estimateTokens(written),
    },
  };
}
