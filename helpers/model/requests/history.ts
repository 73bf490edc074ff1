import type { ModelRequest } from '../../protocols/conversation.js';
import type { JsonObject } from '../../text/json.js';
import { share } from '../../text/share.js';

/** A list as the start of an earlier one, and the items that follow. */
interface Link {
  base: Link | undefined;
  kept: number;
  rest: unknown[];
}

/** The latest request of a conversation, and its long lists by their field's path. */
interface Head {
  request: ModelRequest;
  links: Map<string, Link>;
}

/** A shorter list is stored as it is. */
const LONG_LIST = 100;

/**
 * Each request repeats its whole conversation, so keeping them as they come takes the square of its size. This
 * keeps what a request adds: equal parts are shared, and a long list is put together again when it is read.
 */
export class RequestHistory {
  readonly #heads = new Map<string, Head>();
  #last: Head | undefined;

  /** A request that is equal to `received`, to hold on to in its place. */
  keep(received: ModelRequest): ModelRequest {
    const conversation = conversationOf(received);
    // A new conversation still has the system text and the tools of the one before.
    const before = this.#heads.get(conversation) ?? this.#last;
    const request = share(received, before?.request);
    const head = { request, links: new Map<string, Link>() };
    this.#heads.set(conversation, (this.#last = head));

    const linkLists = <T extends object>(holder: T, earlier: object | undefined, path: string): T => {
      const kept = { ...holder };
      for (const [field, list] of Object.entries(holder)) {
        if (!Array.isArray(list) || list.length < LONG_LIST) continue;
        const link = linkTo(before?.links.get(path + field), (earlier as JsonObject)?.[field], list);
        head.links.set(path + field, link);
        Object.defineProperty(kept, field, { get: readerOf(link) });
      }
      return kept;
    };
    const body = linkLists(request.body, before?.request.body, 'body.');
    return Object.assign(linkLists(request, before?.request, ''), { body });
  }
}

/** Agents that get the same prompt still get different ids for their first tool call. */
function conversationOf({ messages }: ModelRequest): string {
  return messages.find(({ toolCalls }) => toolCalls.length > 0)?.toolCalls[0]?.id ?? messages[0]?.text ?? '';
}

function linkTo(base: Link | undefined, baseItems: unknown, list: unknown[]): Link {
  const earlier: unknown[] = base && Array.isArray(baseItems) ? baseItems : [];
  let kept = 0;
  while (kept < Math.min(list.length, earlier.length) && list[kept] === earlier[kept]) kept++;
  return { base: kept > 0 ? base : undefined, kept, rest: list.slice(kept) };
}

/** A function of its own, since a closure made in `keep` would hold on to the whole lists. */
function readerOf(link: Link): () => unknown[] {
  return () => {
    const items = new Array<unknown>(link.kept + link.rest.length);
    let missing = items.length;
    for (let at: Link | undefined = link; at && missing > 0; at = at.base) {
      for (; missing > at.kept; missing--) items[missing - 1] = at.rest[missing - 1 - at.kept];
    }
    return items;
  };
}
