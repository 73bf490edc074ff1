// What Ollama and llama.cpp tell about themselves, on the routes that they have beside the vendors'.
import { text as readAll } from 'node:stream/consumers';
import { asObject, asObjects, asString, type JsonObject, parseJson } from '../../text/json.js';
import type { Destination } from './destination.js';
import { requestUpstream } from './request.js';

/** The servers whose ways with a request are known. */
export type LocalServer = 'Ollama' | 'llama.cpp';

const PROMPT_ANSWER_MS = 3000;

interface Told {
  isLlamaCpp: boolean;
  text: string;
  /** Missing unless the status is 200. */
  body?: JsonObject;
}

export const isLlamaCpp = (headers: NodeJS.Dict<string | string[]>): boolean =>
  headers['server'] === 'llama.cpp';

/** A POST where there is a body. A server that cannot be reached tells nothing. */
export async function askServer(
  { baseUrl, key }: Destination,
  route: string,
  body?: JsonObject,
  signal = AbortSignal.timeout(PROMPT_ANSWER_MS),
): Promise<Told> {
  try {
    const response = await requestUpstream(
      new URL(baseUrl.replace(/\/v1$/, '') + route),
      { method: body ? 'POST' : 'GET', headers: key ? { authorization: `Bearer ${key}` } : {}, signal },
      body && Buffer.from(JSON.stringify(body)),
    );
    const text = await readAll(response);
    const told = response.statusCode === 200 ? asObject(parseJson(text)) : undefined;
    return { isLlamaCpp: isLlamaCpp(response.headers), text, body: told };
  } catch {
    return { isLlamaCpp: false, text: '' };
  }
}

/** Which of the two is at an address. llama.cpp signs every answer, also a refusal. */
export async function identify({ baseUrl }: Destination): Promise<LocalServer | undefined> {
  const told = await askServer({ baseUrl, key: undefined }, '/');
  if (told.isLlamaCpp) return 'llama.cpp';
  return told.text === 'Ollama is running' ? 'Ollama' : undefined;
}

/** Whether an entry of one of Ollama's lists is this model. */
export const isNamed = (model: string, entry: JsonObject): boolean =>
  [model, `${model}:latest`].some((name) => name.toLowerCase() === asString(entry['name']).toLowerCase());

/** `/api/tags` lists the models that are pulled, and `/api/ps` those that are loaded. */
export async function ollamaModels(
  destination: Destination,
  route: '/api/tags' | '/api/ps',
): Promise<JsonObject[] | undefined> {
  const { body } = await askServer(destination, route);
  return body && asObjects(body['models']);
}
