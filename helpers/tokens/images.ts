// Finds the images in a request, and prices each as the vendor does whose shape it has.
import { images } from '../libraries/lazy.js';
import { asObject, asString, isObject, type JsonObject } from '../text/json.js';

interface Pixels {
  width: number;
  height: number;
}

/** An image as a request holds it, with its vendor's way to count. */
interface Inline {
  base64: string;
  count: (size: Pixels) => number;
}

/** What an image costs, and how long its base64 is. */
interface CountedImage {
  characters: number;
  tokens: number;
}

const DATA_URL = /^data:image\/[^,]*;base64,/;

/** Vendors shrink a large image, and never enlarge a small one. */
function shrink({ width, height }: Pixels, factor: number): Pixels {
  const side = (length: number): number => Math.max(1, Math.round(length * Math.min(1, factor)));
  return { width: side(width), height: side(height) };
}

const fit = (size: Pixels, longest: number): Pixels =>
  shrink(size, longest / Math.max(size.width, size.height));

const tiles = ({ width, height }: Pixels, side: number): number =>
  Math.ceil(width / side) * Math.ceil(height / side);

function anthropicTokens(size: Pixels): number {
  const { width, height } = fit(size, 1568);
  return Math.min(1600, Math.ceil((width * height) / 750));
}

function openAiTokens(size: Pixels): number {
  const fitted = fit(size, 2048);
  return 85 + 170 * tiles(shrink(fitted, 768 / Math.min(fitted.width, fitted.height)), 512);
}

const geminiTokens = (size: Pixels): number => 258 * tiles(fit(size, 3072), 768);

/** Each gives the image that an object is, in one vendor's shape. */
const SHAPES: ((part: JsonObject) => Inline | undefined)[] = [
  (part) => {
    if (part['type'] !== 'image') return undefined;
    return { base64: asString(asObject(part['source'])['data']), count: anthropicTokens };
  },
  (part) => {
    // Chat Completions has `{ url, detail }` where Responses has the URL itself.
    const given = part['image_url'];
    const { url, detail } = isObject(given) ? given : { url: given, detail: part['detail'] };
    if (typeof url !== 'string' || !DATA_URL.test(url)) return undefined;
    return { base64: url.replace(DATA_URL, ''), count: detail === 'low' ? () => 85 : openAiTokens };
  },
  (part) => {
    const blob = asObject(part['inlineData'] ?? part['inline_data']);
    if (!asString(blob['mimeType'] ?? blob['mime_type']).startsWith('image/')) return undefined;
    return { base64: asString(blob['data']), count: geminiTokens };
  },
];

function pixelsOf(base64: string): Pixels | undefined {
  try {
    const size = images.imageSize(Buffer.from(base64, 'base64'));
    return size.width > 0 && size.height > 0 ? size : undefined;
  } catch {
    return undefined;
  }
}

/** The inline images at any depth, so those in tool results too. One whose size cannot be read is left out. */
export function imagesIn(value: unknown): CountedImage[] {
  if (Array.isArray(value)) return value.flatMap(imagesIn);
  if (!isObject(value)) return [];
  const image = SHAPES.map((shape) => shape(value)).find((found) => found?.base64);
  if (!image) return Object.values(value).flatMap(imagesIn);
  const size = pixelsOf(image.base64);
  return size ? [{ characters: image.base64.length, tokens: image.count(size) }] : [];
}
