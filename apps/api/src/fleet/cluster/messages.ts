import type { ErrorCode, Person, RunnerMethods, StreamTarget } from '@farhand/protocol';

/** What one node says to another. A node skips a type that it does not know, since versions overlap in an upgrade. */
export type NodeMessage =
  /** All that a node holds. `replaces` is the name that it had before it lost Redis. */
  | {
      type: 'roster';
      links: [runnerId: string, connectedAt: number][];
      watchers: [timelineId: string, Person[]][];
      wantsRoster: boolean;
      replaces?: string;
    }
  /** `late` has how long each runner that missed a beat has been silent. */
  | { type: 'beat'; late: Record<string, number> }
  | { type: 'bye' }
  | { type: 'wake'; topic: string }
  | { type: 'link'; runnerId: string; connectedAt: number | null }
  | { type: 'watchers'; timelineId: string; people: Person[] }
  | RunnerRequest
  | { type: 'text'; id: number; text: string }
  | RunnerAnswer
  /** These two carry a viewer's link frame as their body. */
  | { type: 'to-runner'; runnerId: string; binary: boolean }
  | { type: 'to-viewer'; binary: boolean }
  /** These two carry a stream's frame: to the node that holds the runner, and back to the one that opened it. */
  | { type: 'stream-out'; binary: boolean }
  | { type: 'stream-back'; binary: boolean };

/** What a node opens a stream to, on the node that holds the runner. */
export interface RemoteTarget {
  runnerId: string;
  target: StreamTarget;
}

export interface RunnerRequest {
  type: 'ask';
  id: number;
  runnerId: string;
  method: keyof RunnerMethods;
  params: unknown;
  deadlineMs: number;
}

/** With neither a result nor a failure, the runner did not answer. */
export interface RunnerAnswer {
  type: 'answer';
  id: number;
  result?: unknown;
  failure?: { code: ErrorCode; message: string };
}

export interface Envelope {
  from: string;
  message: NodeMessage;
  body: Buffer;
}

export function encodeEnvelope(from: string, message: NodeMessage, body: string | Uint8Array = ''): Buffer {
  const head = Buffer.from(`${JSON.stringify([from, message])}\n`);
  return Buffer.concat([head, typeof body === 'string' ? Buffer.from(body) : body]);
}

export function decodeEnvelope(data: Buffer): Envelope {
  const end = data.indexOf('\n');
  const [from, message] = JSON.parse(data.toString('utf8', 0, end)) as [string, NodeMessage];
  return { from, message, body: data.subarray(end + 1) };
}
