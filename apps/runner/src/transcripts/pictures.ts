// An event names a picture by where its transcript holds it. The bytes stay on the machine.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { MAX_EVENT_PICTURES } from '@farhand/protocol';
import { asObject, asString, isObject, type Json } from './json.ts';

/** The reader cuts long strings, but never to less than this. */
const HASHED_CHARACTERS = 1024 * 1024;
const DATA_URL = /^data:[\w/+.-]{1,50};base64,/;
const REF = /^([0-9a-f]{12})-(\d{1,15})-(\d{1,6})-([0-9a-f]{12})$/;

export interface PicturePlace {
  /** Stands for the file's name, which stays the same when an engine moves it to another folder. */
  fileKey: string;
  /** Where the entry's line begins. */
  offset: number;
  /** Among all the entry's pictures. */
  index: number;
  /** Of the picture, so that another one which has taken its place is not shown for it. */
  hash: string;
}

/** Gives the fields that name the pictures in a part of the entry that is being read. Spread them into an event's data. */
export type NamePictures = (content: unknown) => { pictures?: string[] };

const hashOf = (text: string): string =>
  createHash('sha256').update(text.slice(0, HASHED_CHARACTERS)).digest('hex').slice(0, 12);

/** For a reading whose events no machine will be asked about. */
export const NO_PICTURES: NamePictures = () => ({});

export const fileKeyOf = (file: string): string => hashOf(basename(file));

/** The base64 of a part that is a picture: in the form of Anthropic's API, of MCP, of OpenAI's or of Google's. */
function base64Of({ type, source, data, image_url: url, inlineData }: Json): string {
  if (type === 'image') return asString(asObject(source).data ?? data);
  if (typeof url === 'string') return url.slice(DATA_URL.exec(url)?.[0].length ?? url.length);
  return isObject(inlineData) && asString(inlineData.mimeType).startsWith('image/') ? asString(inlineData.data) : '';
}

function picturePartsIn(value: unknown, found: Json[] = []): Json[] {
  if (isObject(value) && base64Of(value)) found.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const item of Object.values(value)) picturePartsIn(item, found);
  return found;
}

/** For the entry at `offset` in a file. */
export function pictureNamer(entry: Json, file: string, offset: number): NamePictures {
  return (content) => {
    const parts = picturePartsIn(content).slice(0, MAX_EVENT_PICTURES);
    if (parts.length === 0) return {};
    const [fileKey, all] = [fileKeyOf(file), picturePartsIn(entry)];
    return { pictures: parts.map((part) => [fileKey, offset, all.indexOf(part), hashOf(base64Of(part))].join('-')) };
  };
}

export function parsePictureRef(ref: string): PicturePlace | undefined {
  const [, fileKey, offset, index, hash] = REF.exec(ref) ?? [];
  return fileKey && hash ? { fileKey, offset: Number(offset), index: Number(index), hash } : undefined;
}

export function pictureIn(entry: Json, { index, hash }: PicturePlace): Buffer | undefined {
  const base64 = base64Of(picturePartsIn(entry)[index] ?? {});
  return hashOf(base64) === hash ? Buffer.from(base64, 'base64') : undefined;
}
