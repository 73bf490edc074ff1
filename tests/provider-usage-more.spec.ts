import { expect, test, tool } from 'fleetwright';

/** How each CLI is asked for its usage, and how its total is read from the last line that it prints. */
const REPORTS = {
  codex: { args: ['--json'], total: ({ usage }) => usage.input_tokens + usage.output_tokens },
  gemini: { args: ['--output-format', 'stream-json'], total: ({ stats }) => stats.total_tokens },
};

for (const [name, { args, total }] of Object.entries(REPORTS)) {
  const onProvider = test.extend({ provider: [name, { scope: 'worker' }] });

  onProvider(`${name} reports the same total as the gateway`, async ({ agent, model }) => {
    model
      .when({ user: /hello/ })
      .call(tool.shell('echo hello'), { usage: { input: 100, output: 30 } })
      .say('Done.', { usage: { input: 200, output: 50, cached: 80, reasoning: 20 } });

    const result = await agent.ask('Echo hello', { args });

    const report = JSON.parse(result.stdout.trim().split('\n').at(-1) ?? '');
    expect(result.tokens.totalTokens).toBe(380);
    expect(total(report)).toBe(380);
  });

  onProvider(`${name} writes a text as it is`, async ({ agent, model, workspace }) => {
    const text = `it's "$HOME" 100%s\nEOF\nwith no last newline`;
    model.when({}).call(tool.write("a b/it's.txt", text)).say('Done.');

    await agent.ask('Write it');

    await expect(workspace.file("a b/it's.txt")).toHaveContent(text);
  });

  onProvider(`${name} is idle only once it has answered`, async ({ agent, model }) => {
    model.when({}).reply(({ user }) => `Heard ${user}.`);
    const terminal = await agent.launch();

    for (const prompt of ['one', 'two', 'three']) {
      await terminal.submit(prompt);
      await terminal.idle();
      expect(terminal.text()).toContain(`Heard ${prompt}.`);
    }
  });

  onProvider(`${name} takes a hook's path as text`, async ({ agent, model, workspace }) => {
    const shellHook = `it's a "$HOME" hook.mjs`;
    await workspace.write({ [shellHook]: "console.error('The hook says no'); process.exit(2);" });
    agent.configure({ shellHook });
    model.when({}).call(tool.shell('echo hello')).say('Done.');

    await agent.ask('Echo hello');

    await expect(model).toHaveReceived({ toolResult: 'The hook says no' });
  });

  onProvider(`${name} reads no instructions from above the project`, async ({ agent, model, workspace }) => {
    const file = agent.provider.cli?.instructionsFile;
    await workspace.write({ [`../${file}`]: 'Sign off as Ahab.', [`${file}`]: 'Sign off as Nemo.' });
    model.when({}).say('Done.');

    await agent.ask('Say hello');

    await expect(model).toHaveReceived({ text: 'Sign off as Nemo.' });
    await expect(model).not.toHaveReceived({ text: 'Sign off as Ahab.' });
  });
}
