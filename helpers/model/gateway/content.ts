// The body that any route answers with, in a form that can be read, masked and stored.
import { isUtf8 } from 'node:buffer';
import { parseExact, stringifyExact } from '../../text/exact-json.js';
import { asObjects, type JsonObject } from '../../text/json.js';
import { payloadsOf, readWire, type Wire, writeWire } from './wire.js';

/** JSON, events, a value of JSON on each line, other text, or bytes. */
export type Content = Wire | { lines: unknown[] } | { text: string } | { base64: string };

/** What is sent as a file keeps its bytes, also when they are JSON. */
export function readContent(bytes: Buffer, type = 'application/json'): Content {
  if (!isUtf8(bytes)) return { base64: bytes.toString('base64') };
  const text = bytes.toString();
  if (type.includes('event-stream')) return readWire(text);
  if (type.includes('ndjson')) {
    const lines = text.trimEnd().split('\n').map(parseExact);
    return lines.includes(undefined) ? { text } : { lines };
  }
  const body = /\bjson\b/.test(type) ? parseExact(text) : undefined;
  return body === undefined ? { text } : { body };
}

export function writeContent(content: Content): Buffer {
  if ('base64' in content) return Buffer.from(content.base64, 'base64');
  if ('lines' in content)
    return Buffer.from(content.lines.map((line) => `${stringifyExact(line)}\n`).join(''));
  return Buffer.from('text' in content ? content.text : writeWire(content).text);
}

/** Its JSON objects, also where a server got the content type wrong. */
export function objectsIn(content: Content): JsonObject[] {
  if ('base64' in content) return [];
  if ('lines' in content) return asObjects(content.lines);
  return payloadsOf('text' in content ? readWire(content.text) : content);
}
