// Compares the built package's public surface with the reports in api/. With --update it rewrites them.
import fs from 'node:fs';
import path from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';

const root = path.dirname(import.meta.dirname);
const update = process.argv.includes('--update');
const { exports: entries } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const OFF = { logLevel: 'none' };

const exportsOf = (file) => fs.readFileSync(path.join(root, file), 'utf8').match(/(?<=[{,]\s+)\w+/g);
const isInAnotherEntry = (type, entry) =>
  exportsOf(entry === 'provider' ? 'helpers/index.ts' : 'helpers/providers/index.ts').includes(type);

function check(name, types) {
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: path.join(root, 'package.json'),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: path.join(root, types),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { target: 'ES2023', module: 'NodeNext', types: ['node'], strict: true },
          files: [path.join(root, types)],
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: path.join(root, 'api'),
        reportTempFolder: path.join(root, 'node_modules/.cache/api'),
      },
      messages: {
        // Among these is a declaration that names a type which was stripped as internal.
        compilerMessageReporting: { default: { logLevel: 'error' } },
        extractorMessageReporting: {
          // Among these is a signature that names a type which is not exported.
          default: { logLevel: 'error' },
          'ae-missing-release-tag': OFF,
          'ae-undocumented': OFF,
        },
        tsdocMessageReporting: { default: OFF },
      },
    },
  });
  const { succeeded, apiReportChanged } = Extractor.invoke(config, {
    localBuild: update,
    messageCallback: (message) => {
      // `Provider` is made of types that its author imports from their own entry.
      const named = /^The symbol "([A-Za-z]+)\w*" needs to be exported/.exec(message.text)?.[1];
      if (named && isInAnotherEntry(named, name)) message.logLevel = 'none';
      message.handled = message.logLevel === 'none' || !/^(ae-|TS)/.test(message.messageId);
    },
  });
  const report = fs.readFileSync(path.join(config.reportTempFolder, `${name}.api.md`), 'utf8');
  const bare = [...report.matchAll(/^\/\/ @public \(undocumented\)\n(.*)/gm)];
  for (const [, line] of bare) console.error(`${name}: this export needs a doc comment: ${line}`);
  if (apiReportChanged && !update) {
    console.error(`api/${name}.api.md is out of date. Run \`npm run api -- --update\`, and review the diff.`);
  }
  return succeeded && bare.length === 0;
}

const results = Object.entries(entries)
  .filter(([, entry]) => entry.types)
  .map(([subpath, { types }]) => check(path.basename(path.join('fleetwright', subpath)), types));
process.exitCode = results.every(Boolean) ? 0 : 1;
