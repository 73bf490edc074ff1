import type { IncomingMessage } from 'node:http';
import zlib from 'node:zlib';
import { BadRequest } from '../../protocols/bad-request.js';
import { isObject, type JsonObject, messageOf } from '../../text/json.js';

/** Anthropic's own limit for a request. */
const LARGEST_BODY = 32 * 2 ** 20;

const tooLarge = (): BadRequest =>
  new BadRequest(`the body is larger than ${LARGEST_BODY / 2 ** 20} MB`, 413);

const DECODERS = new Map([
  ['gzip', zlib.gunzipSync],
  ['deflate', zlib.inflateSync],
  ['br', zlib.brotliDecompressSync],
]);

/** The body, decompressed. One that is too large is refused without waiting for its end. */
export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  if (Number(incoming.headers['content-length']) > LARGEST_BODY) throw tooLarge();
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    incoming.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length > LARGEST_BODY) reject(tooLarge());
      else chunks.push(chunk);
    });
    incoming.once('end', () => resolve(Buffer.concat(chunks)));
    incoming.once('error', () => reject(new BadRequest('the client hung up in the middle of its request')));
  });

  const encoding = incoming.headers['content-encoding'] ?? 'identity';
  if (encoding === 'identity') return bytes;
  const decode = DECODERS.get(encoding);
  if (!decode)
    throw new BadRequest(`the content-encoding ${encoding} is not supported; use gzip or none`, 415);
  try {
    return decode(bytes, { maxOutputLength: LARGEST_BODY });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : new BadRequest(`the body is not valid ${encoding}`);
  }
}

export function parseBody(bytes: Buffer): JsonObject {
  let body: unknown;
  try {
    body = JSON.parse(bytes.toString());
  } catch (error) {
    throw new BadRequest(`the body is not valid JSON: ${messageOf(error)}`);
  }
  if (!isObject(body)) throw new BadRequest('the body must be a JSON object');
  return body;
}
