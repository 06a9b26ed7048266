import { Failure, parseJson, ScreenFrame, type Session, shortId } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { mayPass } from '../client/outage.ts';
import { type Socket, stayConnected } from '../client/socket.ts';
import { eventually } from '../lifetime.ts';
import { describeEnd } from '../sessions/words.ts';
import { oneLine } from '../terminal/print.ts';
import type { DetachKey } from './detach-key.ts';
import { nothingToAttachTo } from './no-terminal.ts';
import { OwnTerminal, terminalSize } from './own-terminal.ts';
import { drawFrames, type Exit, forwardInput, type Send, sayDetached } from './relay.ts';

/** A viewer hears of an exit a moment before the server does. */
const END_DEADLINE_MS = 2000;

/** What has a remedy other than waiting is refused. */
function requireTerminalOf(session: Session): void {
  if (session.state === 'ended') throw new Failure('session_ended', describeEnd(session));
  if (!session.supports.terminal) throw nothingToAttachTo(session.id, session.engineLabel);
  if (session.watching)
    throw new Failure('watch_only', 'That conversation is only being watched. Continue or fork it to get a terminal.');
}

function describeRunner({ runnerName, connectivity }: Session): string {
  return `The runner on ${runnerName} is ${connectivity}.`;
}

function senderFor(socket: Socket): Send {
  return (frame) => {
    if (socket.readyState === socket.OPEN) socket.send(frame instanceof Uint8Array ? frame : JSON.stringify(frame));
  };
}

/** Why there is no connection. It fails if none will come. */
async function diagnose(client: Client, id: string): Promise<string> {
  try {
    const session = await client.call('GET /v1/sessions/{id}', { id });
    requireTerminalOf(session);
    return session.connectivity === 'online' ? 'The connection broke.' : describeRunner(session);
  } catch (error) {
    if (mayPass(error)) return 'The server is not answering.';
    if (!(error instanceof Failure && error.code === 'not_found')) throw error;
    throw new Failure('not_found', `Session ${shortId(id)} was deleted, or is no longer shared with you.`);
  }
}

/** Says why the program went, unless it exited by itself. */
async function explainEnd(client: Client, id: string): Promise<void> {
  await eventually(END_DEADLINE_MS, async () => {
    const signal = AbortSignal.timeout(END_DEADLINE_MS);
    const session = await client.call('GET /v1/sessions/{id}', { id, signal }).catch(() => undefined);
    if (session?.state === 'ended' && session.endReason !== 'exited')
      console.error(`\n${oneLine(describeEnd(session))}`);
    return session === undefined || session.state === 'ended';
  });
}

function relay(client: Client, id: string, terminal: OwnTerminal, key: DetachKey): Promise<'detached' | Exit> {
  return new Promise((resolve, reject) => {
    const left = new AbortController();
    function leave(outcome: 'detached' | Exit): void {
      resolve(outcome);
      left.abort();
    }
    // Keys are dropped while there is no connection, since they would reach a screen that the person never saw.
    let send: Send | undefined;
    forwardInput(
      key,
      (frame) => send?.(frame),
      () => leave('detached'),
    );
    const showBreak = (cause: string): void =>
      terminal.showNotice(`${cause} Reconnecting; keys are not sent. ${key.label} detaches.`);
    stayConnected(
      client,
      {
        url: () => client.urlOf('GET /v1/sessions/{id}/terminal', { id }),
        onOpen(socket) {
          send = senderFor(socket);
          send({ type: 'resize', ...terminalSize(), claim: true, keepsScrollback: true });
          const draw = drawFrames(terminal, send, leave);
          return (data, isBinary) => {
            const frame = isBinary ? data : ScreenFrame.safeParse(parseJson(data.toString())).data;
            if (frame) draw(frame);
          };
        },
        async onBreak(): Promise<void> {
          showBreak('The connection broke.');
          showBreak(oneLine(await diagnose(client, id)));
        },
      },
      left.signal,
    ).catch(reject);
  });
}

/** As `attach`, for a session on another machine. It goes through the server, and reconnects after any break. */
export async function attachRemote(client: Client, session: Session, key: DetachKey): Promise<void> {
  const { id, runnerName, connectivity, access } = session;
  requireTerminalOf(session);
  if (connectivity !== 'online') {
    const remedy = `\`farhand read ${shortId(id)}\` prints its last screen.`;
    throw new Failure('runner_offline', `${describeRunner(session)} ${remedy}`);
  }
  const onlyViews = access === 'drive' ? '' : ' You may only view it, so your keys are ignored.';
  console.error(oneLine(`Session ${shortId(id)} on ${runnerName}.${onlyViews} ${key.label} detaches.`));
  const terminal = new OwnTerminal();
  const outcome = await relay(client, id, terminal, key).catch((error: unknown) => {
    terminal.restore();
    throw error;
  });
  terminal.restore({ midScreen: outcome === 'detached' });
  if (outcome === 'detached') return sayDetached(shortId(id));
  process.exitCode = outcome.code ?? 1;
  await explainEnd(client, id);
}
