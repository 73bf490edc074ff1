import { expect, tool } from 'fleetwright';
import { on } from './support/providers.js';

const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** How each CLI is asked for its usage, and how the total is read from what it gives. */
const REPORTS = {
  claude: {
    args: ['--output-format', 'json'],
    total: ({ stdout }) => {
      const { usage } = JSON.parse(stdout);
      return (
        usage.input_tokens +
        usage.cache_read_input_tokens +
        usage.cache_creation_input_tokens +
        usage.output_tokens
      );
    },
  },
  copilot: {
    args: ['--usage-output-file', 'usage.json'],
    total: (_result, workspace) => {
      const { modelMetrics } = JSON.parse(workspace.file('usage.json').text());
      return sum(Object.values(modelMetrics).map(({ usage }) => usage.inputTokens + usage.outputTokens));
    },
  },
  pi: {
    args: ['--mode', 'json'],
    total: ({ stdout }) =>
      sum(
        jsonLines(stdout)
          .filter(({ type, message }) => type === 'message_end' && message.role === 'assistant')
          .map(({ message }) => message.usage.totalTokens),
      ),
  },
  codex: {
    args: ['--json'],
    total: ({ stdout }) => {
      const { usage } = jsonLines(stdout).at(-1);
      return usage.input_tokens + usage.output_tokens;
    },
  },
  gemini: {
    args: ['--output-format', 'stream-json'],
    total: ({ stdout }) => jsonLines(stdout).at(-1).stats.total_tokens,
  },
  opencode: {
    args: ['--format', 'json'],
    total: ({ stdout }) =>
      sum(
        jsonLines(stdout)
          .filter(({ type }) => type === 'step_finish')
          .map(({ part }) => part.tokens.total),
      ),
  },
};

for (const [name, { args, total }] of Object.entries(REPORTS)) {
  const onProvider = on(name);

  onProvider(`${name} reports the total that the gateway counts`, async ({ agent, model, workspace }) => {
    // Some providers write through a shell, so the name and the text are awkward ones.
    const [file, text] = ["it's a.txt", `it's "$HOME" 100%s\nEOF\n`];
    model
      .when({})
      .call(tool.write(file, text), { usage: { input: 100, output: 30 } })
      .say('Written.', { usage: { input: 200, output: 50, cached: 80, reasoning: 20 } });

    const result = await agent.ask('Create a file', { args });

    await expect(workspace.file(file)).toHaveContent(text);
    expect([result.tokens.totalTokens, total(result, workspace)]).toEqual([380, 380]);
  });
}
