import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import playwright from 'eslint-plugin-playwright';
import tseslint from 'typescript-eslint';

/** Forbids the files under `folder` the imports that match `regex`. */
const mayNotImport = (folder, regex, message) => ({
  files: [`${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
});

const folders = (...names) => `^\\.\\.?/(.*/)?(${names.join('|')})/`;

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
    files: ['{e2e,tests}/**/*.spec.ts'],
    extends: [playwright.configs['flat/recommended']],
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
              'toExist',
              'toHaveContent',
              'toHaveReceived',
              'toHaveEventsInOrder',
            ],
          ],
        },
      ],
      // These take a terminal's locators for a page's.
      'playwright/prefer-to-have-count': 'off',
      'playwright/prefer-locator': 'off',
    },
  },
  mayNotImport(
    'helpers',
    `^@playwright/|^playwright|^fleetwright|${folders('fixtures', 'e2e', 'subjects', 'tests')}`,
    'helpers work under any runner: they import neither Playwright nor the folders that build on them.',
  ),
  mayNotImport(
    'fixtures',
    `^fleetwright|${folders('e2e', 'subjects', 'tests')}`,
    'fixtures build on helpers alone.',
  ),
  mayNotImport(
    'e2e',
    `^@playwright/|${folders('fixtures', 'helpers', 'subjects', 'tests')}`,
    "Scenarios import 'fleetwright', as a user's would.",
  ),
  mayNotImport(
    'subjects',
    `^@playwright/|^fleetwright|${folders('fixtures', 'helpers', 'e2e', 'tests')}`,
    'A subject knows nothing of the harness.',
  ),
);
