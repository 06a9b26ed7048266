import { createRequire } from 'node:module';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import type { Json } from '../../../transcripts/json.ts';
import type { Adapter, AdapterLink, StartAdapter } from '../../acp-adapter.ts';

export function loadAdapter<Part = StartAdapter>(name: string): Part {
  return createRequire(__filename)('./adapters.cjs')[name];
}

/** The agent's messages still wait for their reader, so a flood fills no buffer. */
export function adapted(wire: Stream, adapter: Adapter, host: Pick<AdapterLink, 'record' | 'fail'>): Stream {
  const writer = wire.writable.getWriter();
  let toHost: TransformStreamDefaultController<AnyMessage>;
  const ends = adapter.connect({
    ...host,
    toAgent: (message) => void writer.write(message as AnyMessage),
    toHost: (message) => toHost.enqueue(message as AnyMessage),
  });
  const incoming = new TransformStream<AnyMessage, AnyMessage>({
    start: (controller) => {
      toHost = controller;
    },
    transform: (message) => ends.fromAgent(message as Json),
  });
  return {
    readable: wire.readable.pipeThrough(incoming),
    writable: new WritableStream({
      write(message) {
        ends.fromHost(message as Json);
        return writer.ready;
      },
    }),
  };
}
