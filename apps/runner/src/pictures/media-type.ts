const HEAD_BYTES = 8000;
const SIGNATURES: [mediaType: string, RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
  ['image/avif', /^.{8}66747970617669(?:66|73)/],
  ['image/bmp', /^424d.{8}00000000/],
  ['image/x-icon', /^00000100/],
];
/** A declaration, a comment or a document type, which may come before the root element. */
const PROLOGUE = /<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>[]*(?:\[.*?\]\s*)?>/gs;

export const SVG = 'image/svg+xml';

/** Judged by the content alone. Undefined if it is no picture that browsers show. */
export function sniffPictureType(bytes: Buffer): string | undefined {
  const head = bytes.subarray(0, HEAD_BYTES);
  // Git's own test for a binary file. Text may begin like a GIF, and must not pass for one.
  if (head.includes(0)) return SIGNATURES.find(([, signature]) => signature.test(head.toString('hex', 0, 16)))?.[0];
  return /^\s*<svg[\s>]/.test(head.toString().replace(PROLOGUE, '')) ? SVG : undefined;
}
