// What a socket of its own would carry goes in a binary frame: its channel, whether it is text, and its bytes.
const HEADER_BYTES = 5;

/** The header that tells one answer of a watched route from another. */
export const TAG_HEADER = 'farhand-tag';

export interface ChannelFrame {
  channel: number;
  isText: boolean;
  bytes: Uint8Array;
}

export function encodeChannelFrame({ channel, isText, bytes }: ChannelFrame): Uint8Array<ArrayBuffer> {
  const frame = new Uint8Array(HEADER_BYTES + bytes.length);
  new DataView(frame.buffer).setUint32(0, channel);
  frame[4] = Number(isText);
  frame.set(bytes, HEADER_BYTES);
  return frame;
}

export function decodeChannelFrame(frame: Uint8Array): ChannelFrame | undefined {
  if (frame.length < HEADER_BYTES) return undefined;
  const channel = new DataView(frame.buffer, frame.byteOffset).getUint32(0);
  return { channel, isText: frame[4] === 1, bytes: frame.subarray(HEADER_BYTES) };
}
