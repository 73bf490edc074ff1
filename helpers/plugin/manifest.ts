import { jsonIn, readData } from '../files/data.js';
import { isRegularFile } from '../files/regular-file.js';
import type { JsonObject } from '../text/json.js';

/** `undefined` where there is no such file. A broken one throws, at its line where that can be told. */
export function manifestIn(file: string): JsonObject | undefined {
  try {
    return jsonIn(file);
  } catch (error) {
    if (isRegularFile(file)) readData(file);
    throw error;
  }
}
