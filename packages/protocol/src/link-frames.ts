import { ControlFrame } from './link.ts';
import { parseJson } from './parse-json.ts';
import type { StreamFrame } from './stream-frames.ts';

export type LinkFrame = ControlFrame | StreamFrame | { type: 'viewer.bytes'; viewer: number; bytes: Uint8Array };

const HEADER_BYTES = 4;
/** In a binary frame, a stream's number is written this much higher than it is, and a viewer's as it is. */
const FIRST_STREAM = 2 ** 31;

/** The bytes of a terminal or a stream travel as a binary frame after its number; all else is JSON text. */
export function encodeFrame(frame: LinkFrame): string | Uint8Array {
  if (!('bytes' in frame && frame.bytes instanceof Uint8Array)) return JSON.stringify(frame);
  const encoded = new Uint8Array(HEADER_BYTES + frame.bytes.length);
  new DataView(encoded.buffer).setUint32(0, 'viewer' in frame ? frame.viewer : FIRST_STREAM + frame.stream);
  encoded.set(frame.bytes, HEADER_BYTES);
  return encoded;
}

/** Undefined for anything that is not a frame of this version, which the reader skips. */
export function decodeFrame(data: string | Uint8Array): LinkFrame | undefined {
  if (typeof data === 'string') return ControlFrame.safeParse(parseJson(data)).data;
  if (data.length < HEADER_BYTES) return undefined;
  const [number, bytes] = [new DataView(data.buffer, data.byteOffset).getUint32(0), data.subarray(HEADER_BYTES)];
  if (number < FIRST_STREAM) return { type: 'viewer.bytes', viewer: number, bytes };
  return { type: 'stream.bytes', stream: number - FIRST_STREAM, bytes };
}
