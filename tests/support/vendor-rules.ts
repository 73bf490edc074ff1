// What each vendor refuses for its default model, from its documentation and from public reports of its errors.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const has = (body, ...names) => names.some((name) => body[name] !== undefined);
const isOutside = (value, least, most) => value < least || value > most;
const badName = (names, longest) =>
  names.some((name) => name && !new RegExp(`^[\\w-]{1,${longest}}$`).test(name));

/** The rules of both OpenAI routes. The default effort of this model is `none`. */
const openai = (effortOf) => ({
  'the effort must be none, low, medium, high or xhigh': (body) =>
    !/^(none|low|medium|x?high)$/.test(effortOf(body) ?? 'none'),
  'temperature, top_p, logprobs and penalties need the effort none': (body) =>
    (effortOf(body) ?? 'none') !== 'none' &&
    has(body, 'temperature', 'top_p', 'logprobs', 'frequency_penalty', 'presence_penalty'),
  'at most 128,000 output tokens': (body) => (body.max_completion_tokens ?? body.max_output_tokens) > 128_000,
  'a tool has a bad name': ({ tools = [] }) =>
    badName(
      tools.map((tool) => (tool.function ?? tool).name),
      64,
    ),
});

const onlyFields = (names) => ({
  'a parameter is unknown': (body) => Object.keys(body).some((name) => !names.split(/\s+/).includes(name)),
});

const RULES = {
  'claude-haiku-4-5 /v1/messages': {
    'max_tokens must be from 1 to 64,000': ({ max_tokens = 0 }) => isOutside(max_tokens, 1, 64_000),
    'adaptive thinking is not supported': ({ thinking }) => thinking?.type === 'adaptive',
    'effort is not supported': ({ output_config }) => !!output_config?.effort,
    'budget_tokens must be from 1,024, and below max_tokens': ({ thinking, max_tokens }) =>
      isOutside(thinking?.budget_tokens, 1024, max_tokens - 1),
    'temperature must be 1 with thinking': ({ thinking, temperature = 1 }) =>
      thinking?.type === 'enabled' && temperature !== 1,
    'temperature and top_p cannot both be given': (body) => has(body, 'temperature') && has(body, 'top_p'),
    'a message must be from the user or the assistant': ({ messages }) =>
      messages.some(({ role }) => role !== 'user' && role !== 'assistant'),
    'at most 4 blocks may have cache_control': (body) =>
      JSON.stringify(body).split('"cache_control":').length > 5,
    'a tool has a bad name': ({ tools = [] }) =>
      badName(
        tools.map(({ name }) => name),
        128,
      ),
  },
  'gpt-5.4-mini /v1/chat/completions': {
    ...openai((body) => body.reasoning_effort),
    ...onlyFields(`model messages tools tool_choice parallel_tool_calls stream stream_options store metadata n user
      max_tokens max_completion_tokens reasoning_effort verbosity response_format service_tier seed temperature top_p
      frequency_penalty presence_penalty logprobs prompt_cache_key prompt_cache_retention safety_identifier`),
    'max_tokens is not supported; use max_completion_tokens': (body) => has(body, 'max_tokens'),
    'function tools with reasoning_effort need /v1/responses': ({ tools = [], reasoning_effort = 'none' }) =>
      tools.length > 0 && reasoning_effort !== 'none',
  },
  'gpt-5.4-mini /v1/responses': {
    ...openai((body) => body.reasoning?.effort),
    ...onlyFields(`model input instructions tools tool_choice parallel_tool_calls stream stream_options store metadata
      client_metadata include max_output_tokens reasoning text service_tier temperature top_p truncation user
      previous_response_id prompt_cache_key prompt_cache_retention safety_identifier`),
  },
  'gemini-flash-latest /v1beta/models/gemini-flash-latest:streamGenerateContent': {
    'at most 65,536 output tokens': ({ generationConfig }) => generationConfig?.maxOutputTokens > 65_536,
    'thinkingLevel and thinkingBudget cannot both be given': ({ generationConfig }) =>
      ['thinkingLevel', 'thinkingBudget'].every((name) => has(generationConfig?.thinkingConfig ?? {}, name)),
    'a function call is missing its thought signature': ({ contents }) =>
      contents.some(({ parts }) => {
        const first = parts.find((part) => part.functionCall);
        return first && !first.thoughtSignature;
      }),
  },
};

/** Why the vendor would refuse this request. */
function refusalsOf(path, body) {
  const route = `${body.model ?? /models\/([^:]+)/.exec(path)?.[1]} ${path.split('?')[0]}`;
  if (!RULES[route]) return [`there is no ${route}`];
  return Object.entries(RULES[route]).flatMap(([message, isBroken]) => (isBroken(body) ? [message] : []));
}

/** A loopback vendor. It answers 400 where the real one would, and has the gateway at `behind` answer the rest. */
export async function strictVendor(behind) {
  const refused = [];
  const server = http.createServer(async (request, response) => {
    const body = await json(request);
    const refusals = refusalsOf(request.url, body);
    refused.push(...refusals);
    if (refusals.length > 0)
      return response.writeHead(400).end(JSON.stringify({ error: { message: refusals.join('; ') } }));
    const answer = await fetch(behind + request.url, { method: 'POST', body: JSON.stringify(body) });
    // Gemini signs the first call of an answer.
    const text = (await answer.text()).replace(
      '{"functionCall":',
      '{"thoughtSignature":"c2lnbmVk","functionCall":',
    );
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    refused,
    close: () => server.close().closeAllConnections(),
  };
}
