// The requests of a recording that are no part of a conversation, each with its answer.
import { isUtf8 } from 'node:buffer';
import { queryWithoutKeys } from '../../protocols/codecs.js';
import type { Usage } from '../../protocols/conversation.js';
import { parseExact, stringifyExact } from '../../text/exact-json.js';
import { shortHash } from '../../text/hash.js';
import { shorten } from '../../text/pattern.js';
import type { Secrets } from '../../text/secrets.js';
import type { Exchange } from '../gateway/exchange.js';
import type { Content } from '../gateway/content.js';
import type { OtherRequest } from '../gateway/other-request.js';
import { maskStep } from './mask.js';
import { rewrite } from './rewrite.js';
import type { Rules } from './rules.js';

const SHOWN = 200;

/** What such a request is known by. */
interface RouteRequest {
  /** The method, the path and the query. */
  request: string;
  /** The start of the body, for a reader. */
  sent?: string;
  /** Of the body without its noise. It must be the same under replay. */
  hash: string;
  /** Of the body with its noise. It only chooses among those that have the same `hash`. */
  exact: string;
  /** The program's name on the timeline. */
  by?: string;
}

export interface StoredRoute extends RouteRequest {
  status: number;
  type?: string;
  usage?: Usage;
  wire: Content;
}

/** `conceal` masks a text and gives it its placeholders. */
export function routeRequestOf(
  { incoming, body, call }: Exchange,
  { method, url }: OtherRequest,
  conceal: (text: string) => string,
  rules: Rules,
): RouteRequest {
  const isText = isUtf8(body);
  // A form gets a new boundary each time.
  const boundary = /\bboundary="?([^";]+)/.exec(incoming.headers['content-type'] ?? '')?.[1];
  const whole = body.toString(isText ? 'utf8' : 'latin1');
  const text = boundary ? whole.replaceAll(boundary, '') : whole;
  const value = rewrite(parseExact(text) ?? text, conceal);
  const exact = stringifyExact(value);
  const steady = isText ? stringifyExact(rewrite(value, (one) => rules.stable(one))) : exact;
  return {
    request: conceal(`${method} ${url.pathname}${queryWithoutKeys(url)}`),
    sent: isText && text ? exact : undefined,
    hash: shortHash(steady, 12),
    exact: shortHash(exact, 6),
    by: call.program,
  };
}

/** A secret may have become known only after its request, so `sent` is cut no earlier than here. */
export function toStoredRoute(
  route: StoredRoute,
  secrets: Secrets,
  hide: (text: string) => string,
): StoredRoute {
  const { request, sent, wire } = route;
  const masked = (base64: string): string =>
    Buffer.from(secrets.mask(Buffer.from(base64, 'base64').toString('latin1')), 'latin1').toString('base64');
  return {
    ...route,
    request: secrets.mask(request),
    sent: sent && shorten(secrets.mask(sent), SHOWN),
    wire:
      'base64' in wire ? { base64: masked(wire.base64) } : rewrite(maskStep({ wire }, secrets), hide).wire,
  };
}

export function showRoute({ request, sent }: RouteRequest): string {
  return sent ? `${request} ${shorten(sent, SHOWN)}` : request;
}

const isSame = (a: RouteRequest, b: RouteRequest): boolean => a.request === b.request && a.hash === b.hash;

/** Which of a recording's routes have been played. */
export class PlayedRoutes {
  readonly #played = new Set<StoredRoute>();

  /** The same request gets its answers in their order, and then the last one again. */
  take(routes: StoredRoute[], now: RouteRequest): StoredRoute | undefined {
    const fitting = routes.filter((route) => isSame(route, now));
    const exact = fitting.filter((route) => route.exact === now.exact);
    const next =
      [...exact, ...fitting].find((route) => !this.#played.has(route)) ?? exact.at(-1) ?? fitting.at(-1);
    if (next) this.#played.add(next);
    return next;
  }

  /** How often a program polls is up to it, so one GET stands for all that are the same. */
  left(routes: StoredRoute[]): StoredRoute[] {
    const isPolled = (route: StoredRoute): boolean =>
      route.request.startsWith('GET ') && [...this.#played].some((one) => isSame(one, route));
    return routes.filter((route) => !this.#played.has(route) && !isPolled(route));
  }

  /** The programs that have got an answer. */
  get callers(): (string | undefined)[] {
    return [...this.#played].map(({ by }) => by);
  }
}
