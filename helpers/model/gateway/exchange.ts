import type { IncomingMessage, ServerResponse } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as delay } from 'node:timers/promises';
import type { Timeline } from '../../timeline/timeline.js';
import {
  freeReply,
  type ModelCall,
  type ModelRequest,
  type Reply,
  type Usage,
} from '../../protocols/conversation.js';
import { delivered } from './delivery.js';
import type { Fault } from './fault.js';
import { cutStream, inPieces, isHold, type StreamPart } from './stream.js';
import { type Content, writeContent } from './content.js';
import type { Wire } from './wire.js';
import type { Priced } from '../../tokens/prices.js';
import type { OtherRequest } from './other-request.js';
import { isPlainObject, parseJson } from '../../text/json.js';
import { type Codec, holdsOf } from '../../protocols/codec.js';
import { isKeyHeader, maskKeysInUrl } from '../../protocols/codecs.js';

/** What stands behind the gateway and answers requests. */
export interface Backend {
  answer(exchange: Exchange, request: ModelRequest): Promise<void>;
  serve(exchange: Exchange, request: OtherRequest): Promise<void> | void;
  /** The test has passed: store what is to be stored. */
  keep?(): void;
  /** What should have been asked for by the end of the test, and was not. */
  unplayed?(): string | undefined;
}

/** All the text that a client has been sent so far. */
export interface Sent {
  text: string;
  isOver: boolean;
}

/** Beside the protocols' own: a client or a proxy may add credentials under any such name. */
const SECRET_HEADER = /authorization|api-key|cookie|token|secret/i;
const KEPT_RESPONSE_CHARACTERS = 1_000_000;
/** A client's `fetch` drops what it has read and not yet handed on when the connection breaks. */
const HANDLING_MS = 50;

/** One request to the gateway and the ways to answer it. All of them write to the timeline. */
export class Exchange {
  readonly call: ModelCall;
  /** The request's body, once it has been read. */
  body: Buffer = Buffer.alloc(0);
  /** Set when it is no request for an answer, and the gateway does not answer it for nothing. */
  other: OtherRequest | undefined;
  /** The request has failed the test. */
  rejected = false;
  /** A live model's answer as the client got it, once it has reached its end. */
  wire: Wire | undefined;
  /** Likewise for any other route. */
  received: Content | undefined;
  /** Names what the request refers to and the gateway has not seen. A real provider may still know it. */
  unknownReference: string | undefined;
  /** Set when a recorded answer came from another model or seller than the request names. */
  priced: Priced | undefined;
  #sent: Sent | undefined;
  readonly #hangUp = new AbortController();

  constructor(
    readonly incoming: IncomingMessage,
    private readonly response: ServerResponse,
    readonly codec: Codec,
    readonly timeline: Timeline,
    private readonly onUsage: (usage: Usage) => void,
  ) {
    this.call = {
      method: incoming.method ?? 'GET',
      url: maskKeysInUrl(`http://${incoming.headers.host}${incoming.url}`),
      requestHeaders: maskHeaders(incoming.headers),
      side: true,
      status: 0,
      responseHeaders: {},
      responseBody: '',
      startedAt: performance.now(),
      aborted: false,
    };
    timeline.calls.push(this.call);
    response.once('close', () => {
      this.call.endedAt = performance.now();
      this.call.aborted = !response.writableEnded;
      if (this.#sent) this.#sent.isOver = true;
      if (this.call.aborted) this.#hangUp.abort();
      timeline.changed.emit();
    });
  }

  /** Aborts when the client goes away before the end. */
  get hungUp(): AbortSignal {
    return this.#hangUp.signal;
  }

  /** From now on, what is sent is also kept in full, in an object that holds on to nothing else. */
  tap(): Sent {
    return (this.#sent ??= { text: '', isOver: this.hungUp.aborted });
  }

  /** Sends a reply in the request's protocol, streamed if it asked for that. */
  async send(reply: Reply, request: ModelRequest, chunkBytes?: number): Promise<void> {
    if (this.hungUp.aborted) return;
    this.record(reply);
    if (request.stream) return this.stream(this.codec.stream(reply, request), chunkBytes);
    for (const hold of holdsOf(reply)) await hold.pass(this.hungUp);
    const body = this.codec.encode(reply, request);
    if (!chunkBytes) return this.json(200, body);
    this.start(200, { 'content-type': 'application/json' });
    await this.#sendParts(inPieces([JSON.stringify(body)], chunkBytes));
  }

  /** Sends these parts as the whole of a stream. */
  stream(parts: Iterable<StreamPart>, chunkBytes?: number): Promise<void> {
    this.#startStream();
    return this.#sendParts(chunkBytes ? inPieces(parts, chunkBytes) : parts);
  }

  /** Begins to stream a reply, and drops the connection. A client that asked for no stream gets nothing. */
  async cut(reply: Reply, request: ModelRequest): Promise<void> {
    if (request.stream) {
      this.#startStream();
      this.write(cutStream(reply, request, this.codec));
      await delivered(this.response.socket);
      await delay(HANDLING_MS);
    }
    this.hangUp();
  }

  #startStream(): void {
    const type = this.codec.streamsArray ? 'application/json' : 'text/event-stream';
    this.start(200, { 'content-type': type, 'cache-control': 'no-cache' });
  }

  async #sendParts(parts: Iterable<StreamPart>): Promise<void> {
    const decoder = new StringDecoder('utf8');
    let pending = '';
    for (const part of parts) {
      if (typeof part === 'string') {
        pending += part;
        continue;
      }
      this.write(pending);
      if (isHold(part)) await part.pass(this.hungUp);
      else {
        if (pending) await delivered(this.response.socket);
        this.#keep(decoder.write(part));
        this.pour(part);
        await delivered(this.response.socket);
      }
      pending = '';
      if (this.hungUp.aborted) return;
    }
    this.end(pending);
  }

  /** Puts the model's answer on the timeline and counts its tokens. */
  record(reply: Reply): void {
    this.call.reply = reply;
    this.onUsage(reply.usage);
  }

  /** Counts the tokens of a call that has no text for an answer. */
  charge(usage: Usage): void {
    this.record({ ...freeReply(''), usage });
  }

  /** Notes what `pour` has sent. Only a JSON object is shown: a stream can spread a secret too thin to mask. */
  receive(content: Content): void {
    this.received = content;
    if ('body' in content && isPlainObject(content.body)) this.#keep(writeContent(content).toString());
  }

  /** An error that the client may retry, in the protocol's own shape unless the fault has a body. */
  fail(fault: Fault): void {
    const { status, retryAfter, code, message = `scripted failure with status ${status}` } = fault;
    const { body = this.codec.error(status, message, code) } = fault;
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const own = Object.entries(fault.headers ?? {}).map(
      ([name, value]) => [name.toLowerCase(), value] as const,
    );
    this.call.error = message;
    this.start(status, {
      'content-type': parseJson(text) === undefined ? 'text/plain' : 'application/json',
      ...(retryAfter !== undefined && { 'retry-after': String(retryAfter) }),
      ...Object.fromEntries(own),
    });
    this.end(text);
  }

  /** An error that clients do not retry. */
  refuse(status: number, message: string): void {
    this.call.error = message;
    this.json(status, this.codec.error(status, message), { 'x-should-retry': 'false' });
  }

  /** Refuses a request that is wrong in itself. A test may be after just that, so it is a doubt. */
  turnAway(status: number, message: string): void {
    const { method, url, program: name } = this.call;
    const sender = this.timeline.programs.find((program) => program.name === name);
    const what = `${method} ${new URL(url).pathname}${name ? ` from ${name}` : ''}`;
    this.timeline.addDoubt(`The gateway refused ${what} with ${status}: ${message}.`, sender ?? {});
    this.refuse(status, message);
  }

  /** Refuses the request with a short message, and fails the test with the long one. */
  reject(message: string, problem: string): void {
    this.rejected = true;
    this.timeline.addProblem(problem);
    this.refuse(400, message);
  }

  /** Drops the connection, once what was written has gone out. */
  hangUp(): void {
    this.response.socket?.end();
  }

  json(status: number, body: unknown, headers: Record<string, string> = {}): void {
    if (this.response.headersSent) return void this.response.destroy();
    this.start(status, { 'content-type': 'application/json', ...headers });
    this.end(JSON.stringify(body));
  }

  start(status: number, headers: Record<string, string | string[]>): void {
    Object.assign(this.call, {
      status,
      responseHeaders: maskHeaders(headers),
      firstByteAt: performance.now(),
    });
    this.response.writeHead(status, headers);
  }

  write(text: string): void {
    this.#keep(text);
    this.response.write(text);
  }

  /** Sends bytes, and keeps nothing of them. */
  pour(bytes: Uint8Array): void {
    this.response.write(bytes);
  }

  end(text = ''): void {
    this.#keep(text);
    this.response.end(text);
  }

  #keep(text: string): void {
    if (this.#sent) this.#sent.text += text;
    if (this.call.responseBody.length < KEPT_RESPONSE_CHARACTERS) this.call.responseBody += text;
  }
}

function maskHeaders(headers: NodeJS.Dict<string | string[]>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      isKeyHeader(name) || SECRET_HEADER.test(name) ? '***' : String(value),
    ]),
  );
}
