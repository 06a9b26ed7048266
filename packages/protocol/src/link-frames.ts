import { ControlFrame } from './link.ts';

export type LinkFrame = ControlFrame | { type: 'viewer.bytes'; viewer: number; bytes: Uint8Array };

const HEADER_BYTES = 4;

/** Terminal bytes travel as a binary frame after their viewer's number; all else is JSON text. */
export function encodeFrame(frame: LinkFrame): string | Uint8Array {
  if (frame.type !== 'viewer.bytes') return JSON.stringify(frame);
  const encoded = new Uint8Array(HEADER_BYTES + frame.bytes.length);
  new DataView(encoded.buffer).setUint32(0, frame.viewer);
  encoded.set(frame.bytes, HEADER_BYTES);
  return encoded;
}

/** Undefined for anything that is not a frame of this version, which the reader skips. */
export function decodeFrame(data: string | Uint8Array): LinkFrame | undefined {
  if (typeof data === 'string') return ControlFrame.safeParse(parseJson(data)).data;
  if (data.length < HEADER_BYTES) return undefined;
  const viewer = new DataView(data.buffer, data.byteOffset).getUint32(0);
  return { type: 'viewer.bytes', viewer, bytes: data.subarray(HEADER_BYTES) };
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
