import { pictureTypeOf } from '../files/facts.ts';

const HEAD_BYTES = 8000;
/** A declaration, a comment or a document type, which may come before the root element. */
const PROLOGUE = /<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>/gs;

export const SVG = 'image/svg+xml';

/** Judged by the content alone. Undefined if it is no picture that browsers show. */
export async function sniffPictureType(bytes: Buffer): Promise<string | undefined> {
  const head = bytes.subarray(0, HEAD_BYTES);
  // Git's own test for a binary file. Text may begin like a GIF, and must not pass for one.
  if (!head.includes(0)) return /^\s*<svg[\s>]/.test(head.toString().replace(PROLOGUE, '')) ? SVG : undefined;
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(bytes);
  return found && pictureTypeOf(`picture.${found.ext}`);
}
