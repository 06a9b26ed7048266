import type { BigIntStats } from 'node:fs';
import { extname } from 'node:path';
import type { FileFacts } from '@farhand/protocol';

const PICTURE_TYPES = new Map([
  ['.apng', 'image/png'],
  ['.avif', 'image/avif'],
  ['.bmp', 'image/bmp'],
  ['.gif', 'image/gif'],
  ['.ico', 'image/x-icon'],
  ['.jpeg', 'image/jpeg'],
  ['.jpg', 'image/jpeg'],
  ['.png', 'image/png'],
  ['.svg', 'image/svg+xml'],
  ['.webp', 'image/webp'],
]);

export function pictureTypeOf(path: string): string | undefined {
  return PICTURE_TYPES.get(extname(path).toLowerCase());
}

/** A program can set a file's `mtime` back, but not its `ctime`. */
export function versionOf({ size, ctimeNs }: BigIntStats): string {
  return `${size.toString(36)}-${ctimeNs.toString(36)}`;
}

export function factsOf(path: string, stats: BigIntStats): FileFacts {
  const common = { path, version: versionOf(stats), changedAt: stats.ctime.toISOString() };
  if (stats.isDirectory()) return { ...common, kind: 'folder', size: 0 };
  return { ...common, kind: pictureTypeOf(path) ? 'picture' : 'file', size: Number(stats.size) };
}
