import Anthropic from '@anthropic-ai/sdk';
import { expect, test, tool } from 'fleetwright';
import OpenAI from 'openai';

const messages = [{ role: 'user', content: 'weather?' }];

/** Each asks once through an official SDK and gives the tool call and the usage that the SDK understood. */
const CLIENTS = {
  async anthropic(url, stream) {
    const { messages: api } = new Anthropic({ baseURL: url, apiKey: 'any' });
    const params = { model: 'm', max_tokens: 99, messages };
    const { content, usage } = await (stream ? api.stream(params).finalMessage() : api.create(params));
    return {
      name: content[0].name,
      input: content[0].input,
      total: usage.input_tokens + usage.output_tokens,
    };
  },
  async openai(url, stream) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'any' }).chat;
    const params = { model: 'm', messages };
    const { choices, usage } = await (stream
      ? completions.stream(params).finalChatCompletion()
      : completions.create(params));
    const called = choices[0].message.tool_calls[0].function;
    return { name: called.name, input: JSON.parse(called.arguments), total: usage.total_tokens };
  },
};

for (const [name, ask] of Object.entries(CLIENTS)) {
  for (const stream of [true, false]) {
    test(`${name} reads a tool call and its usage, stream: ${stream}`, async ({ model }) => {
      model
        .when('weather')
        .call(tool.named('forecast', { city: 'Kraków' }), { usage: { input: 100, output: 30 } });

      expect(await ask(model.url, stream)).toEqual({
        name: 'forecast',
        input: { city: 'Kraków' },
        total: 130,
      });
    });
  }
}
