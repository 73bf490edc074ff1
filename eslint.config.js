import fs from 'node:fs';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import playwright from 'eslint-plugin-playwright';
import tseslint from 'typescript-eslint';

/** Forbids the files under `folder` the imports that match each `{ regex, message }`. */
const mayNotImport = (folder, ...patterns) => ({
  files: [`${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const folders = (...names) => `^\\.\\.?/(.*/)?(${names.join('|')})/`;

/** The folders of `helpers/`, lowest first. Each may import only those before it, types included. */
const LAYERS = [
  ...['libraries', 'text', 'files', 'wait', 'protocols', 'settings', 'process', 'screen', 'timeline'],
  ...['workspace', 'providers', 'plugin', 'tokens', 'model/requests', 'model/tools', 'model/gateway'],
  ...[
    'model/script',
    'model/live',
    'model/recordings',
    'model',
    'spawn',
    'terminal',
    'launch',
    'mcp',
    'agent',
  ],
  ...['service', 'evidence', 'scenario', 'judge', 'markdown', 'child-run', 'evals', 'check', 'fleet'],
  ...['codegen', 'releases', 'init', 'doctor', 'bin'],
];

const unlisted = ['', 'model/']
  .flatMap((dir) => fs.readdirSync(new URL(`helpers/${dir}`, import.meta.url)).map((name) => dir + name))
  .filter((name) => !/^(index|model\/.*)\.ts$/.test(name) && !LAYERS.includes(name));
if (unlisted.length > 0) throw new Error(`Give helpers/${unlisted[0]} its place in LAYERS.`);

const NO_RUNNER = {
  regex: `^@playwright/|^playwright|^fleetwright|${folders('fixtures', 'e2e', 'subjects', 'tests')}`,
  message:
    'helpers work under any runner: they import neither Playwright nor the folders that build on them.',
};

/** How a file of the folder `from` spells the start of an import from the folder `to`. */
function importOf(from, to) {
  if (!from.startsWith('model/') || !to.startsWith('model')) return `(\\.\\./)+${to}/`;
  return to === 'model' ? '\\.\\./[^/]+$' : `\\.\\./${to.slice('model/'.length)}/`;
}

const layer = (name, index) =>
  mayNotImport(`helpers/${name}`, NO_RUNNER, {
    regex: `^(${['(\\.\\./)+index\\.js', ...LAYERS.slice(index + 1).map((later) => importOf(name, later))].join('|')})`,
    message: `helpers/${name} may import only the folders before it in LAYERS.`,
  });

export default defineConfig(
  globalIgnores(['**/dist/', '**/node_modules/', '.e2e-runs/', 'test-results/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    rules: {
      // TypeScript and the tests find undefined names, and know Node's globals.
      'no-undef': 'off',
      // Playwright reads a fixture's needs from its first parameter, which may be `{}`.
      'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['{e2e,fixtures,helpers,subjects}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    files: ['{fixtures,helpers}/**/*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: ':function :function[generator=true]',
          message:
            'V8 gives each new generator function a prototype in its old generation, which keeps all that the function can see alive until a full collection. Declare it at the top level.',
        },
      ],
    },
  },
  {
    files: ['{e2e,tests}/**/*.spec.ts'],
    extends: [playwright.configs['flat/recommended']],
    settings: {
      playwright: {
        globalAliases: { test: ['onProvider', 'onClaude', 'onCodex', 'onCopilot', 'onOpencode', 'onPi'] },
      },
    },
    rules: {
      'playwright/no-skipped-test': ['error', { allowConditional: true }],
      'playwright/missing-playwright-await': [
        'error',
        {
          customMatchers: [
            ...[
              'toShow',
              'toHaveExited',
              'toMatchScreen',
              'toHaveCursor',
              'toHaveWindowTitle',
              'toBeOnScreen',
            ],
            ...[
              'toHaveStyle',
              'toHaveInScrollback',
              'toHaveMatches',
              'toHaveCleared',
              'toBeRestored',
              'toHaveLeftProcesses',
              'toExist',
              'toHaveContent',
              'toHaveReceived',
              'toHaveEventsInOrder',
              'toHaveLeaked',
            ],
            ...[
              'toHaveCalledTool',
              'toHaveCalledToolsInOrder',
              'toHaveLoadedSkill',
              'toMatchContext',
              'toHaveRunHook',
            ],
          ],
        },
      ],
      // These take a terminal's locators for a page's.
      'playwright/prefer-to-have-count': 'off',
      'playwright/prefer-locator': 'off',
    },
  },
  mayNotImport('helpers', NO_RUNNER),
  // The last entry for a file counts, so the folders of `model` come after it.
  LAYERS.map(layer).reverse(),
  mayNotImport('fixtures', {
    regex: `^fleetwright|${folders('e2e', 'subjects', 'tests')}`,
    message: 'fixtures build on helpers alone.',
  }),
  mayNotImport('e2e', {
    regex: `^@playwright/|${folders('fixtures', 'helpers', 'subjects', 'tests')}`,
    message: "Scenarios import 'fleetwright', as a user's would.",
  }),
  mayNotImport('subjects', {
    regex: `^@playwright/|^fleetwright|${folders('fixtures', 'helpers', 'e2e', 'tests')}`,
    message: 'A subject knows nothing of the harness.',
  }),
);
