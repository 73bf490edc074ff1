import fs from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';

export const unzip = (bytes) =>
  Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, entry]) => [name, Buffer.from(entry).toString()]),
  );

/** The events in the trace files of a zip. */
export const traceEvents = (file, ending = '.trace') =>
  Object.entries(unzip(fs.readFileSync(file)))
    .filter(([name]) => name.endsWith(ending))
    .flatMap(([, text]) =>
      text
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    );

/** Every text under a folder, by name, with zips unpacked: also the one that the HTML report has inside it. */
export function allTexts(dir) {
  const texts = {};
  const add = (name, bytes) => {
    if (name.endsWith('.zip'))
      for (const [entry, inner] of Object.entries(unzipSync(bytes))) add(`${name}/${entry}`, inner);
    texts[name] = Buffer.from(bytes).toString();
    const embedded =
      name.endsWith('index.html') && /data:application\/zip;base64,([\w+/=]{100,})/.exec(texts[name]);
    if (embedded) add(`${name}.zip`, Buffer.from(embedded[1], 'base64'));
  };
  for (const name of fs.readdirSync(dir, { recursive: true })) {
    if (fs.statSync(path.join(dir, name)).isFile()) add(name, fs.readFileSync(path.join(dir, name)));
  }
  return texts;
}
