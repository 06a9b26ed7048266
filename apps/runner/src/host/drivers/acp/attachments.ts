import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { listFolder } from '../../../os/files.ts';
import type { Picture } from '../../acp-contract.ts';

const MEDIA_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.gif', 'image/gif'],
  ['.webp', 'image/webp'],
]);
/** As base64, in one message. The agent can read any others by their paths. */
const MAX_CHARACTERS = 20 * 1024 * 1024;

/** The attached pictures whose paths a message has. */
export function picturesNamedIn(text: string, folder: string): Picture[] {
  const pictures: Picture[] = [];
  let room = MAX_CHARACTERS;
  const paths = listFolder(folder).map((name) => join(folder, name));
  for (const path of paths.filter((each) => text.includes(each)).sort((a, b) => text.indexOf(a) - text.indexOf(b))) {
    const mimeType = MEDIA_TYPES.get(extname(path).toLowerCase());
    const data = mimeType && readFileSync(path, 'base64');
    if (!mimeType || !data || data.length > room) continue;
    room -= data.length;
    pictures.push({ type: 'image', mimeType, data });
  }
  return pictures;
}
