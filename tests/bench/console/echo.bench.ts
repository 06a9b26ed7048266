import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it, onTestFinished } from 'vitest';
import { describeInChromium, expectText, signIn, terminalStatus } from '../../browser/browser.ts';
import { claudeScratch, describeWithBinary, type Scratch, startModelServer } from '../../engines/support/index.ts';
import { Relay, ROUND_TRIP_MS } from '../../support/relay.ts';
import { startStack } from '../../support/stack.ts';
import { isRunning, until } from '../../support/wait.ts';
import { median, ROUNDS, report } from '../measure.ts';
import { findProgram } from '../terminal/peer.ts';
import { startSsh } from '../terminal/ssh.ts';
import { consoleSeat, moshSeat, terminalSeat } from './echo/seats.ts';
import { type Seat, typeLine, waitForPrompt } from './echo/typist.ts';

const SHELL = {
  name: 'at a shell prompt',
  engine: 'shell',
  program: 'bash',
  prompt: 'bench$',
  lines: ['git status --short', 'ls -la', 'grep -rn "TODO" . | head', 'pwd', 'echo $PATH | tr : "\\n"'],
};
const CLAUDE = {
  name: "in Claude Code's box",
  engine: 'claude',
  program: 'claude',
  prompt: '❯',
  lines: [
    'why does the login test fail on a fresh clone?',
    'yes, go ahead',
    'rename that helper and update its callers',
    'run the tests again',
    'commit it with a short message',
  ],
};

type Place = typeof SHELL;

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** ssh and mosh each choose a folder and variables of their own, which this script replaces. */
function startScript({ program }: Place, { home, cwd, env }: Scratch): string {
  const [script, pidFile] = ['start', 'pid'].map((name) => join(home, name));
  const variables = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`);
  const lines = ['#!/bin/sh', ...variables, `echo $$ >${quote(pidFile)}`, `cd ${quote(cwd)}`, `exec ${program}`];
  writeFileSync(script, `${lines.join('\n')}\n`, { mode: 0o700 });
  // It writes to its home as it ends.
  onTestFinished(async () => {
    const pid = Number(readFileSync(pidFile, 'utf8'));
    await until(`${program} to end`, () => !isRunning(pid));
  });
  return script;
}

function summary(times: number[]): string {
  // No true echo can be back sooner, though the relay's timers may fire a little early.
  const early = times.filter((time) => time < ROUND_TRIP_MS - 5).length;
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  return `median ${median(times).toFixed(1)} ms, mean ${mean.toFixed(1)} ms, ${early} of ${times.length} predicted (${Math.round((100 * early) / times.length)}%)`;
}

describeInChromium('a typed character shows', (openPage) => {
  async function farhandSeat({ engine }: Place, { env, cwd }: Scratch): Promise<Seat> {
    const stack = await startStack({ runnerEnv: env, repos: [{ name: 'app', path: cwd }] });
    const relay = await Relay.start(stack.url);
    onTestFinished(() => relay.close().then(() => stack.close()));
    const { id } = await stack.api.startSession(stack.repo.id, { engine });
    const page = await openPage();
    await signIn(page, stack);
    await page.goto(`${relay.url}/sessions/${id}#terminal`);
    await expectText(terminalStatus(page)).toBe('Live');
    return consoleSeat(page);
  }

  async function sshSeat(place: Place, scratch: Scratch, skip: (why: string) => never): Promise<Seat> {
    async function through(port: number) {
      const relay = await Relay.start(port);
      onTestFinished(relay.close);
      return relay.port;
    }
    const ssh = await startSsh(scratch.home, { through });
    if (ssh.missing !== undefined) return skip(ssh.missing);
    onTestFinished(async () => void (await ssh.close()));
    return terminalSeat([...(ssh.command as string[]), quote(startScript(place, scratch))], scratch);
  }

  async function measure(place: Place, skip: (why: string) => never): Promise<void> {
    if (!findProgram('mosh-server')) skip('mosh is not installed. Run `apt-get install mosh`.');
    const model = await startModelServer(() => 'Done.');
    onTestFinished(() => model.close());
    const times = { ssh: [], mosh: [], farhand: [] } as Record<string, number[]>;
    const open = {
      ssh: (scratch: Scratch) => sshSeat(place, scratch, skip),
      mosh: (scratch: Scratch) => moshSeat(startScript(place, scratch), scratch),
      farhand: (scratch: Scratch) => farhandSeat(place, scratch),
    };
    const seats: [string, Seat][] = [];
    for (const [name, openSeat] of Object.entries(open)) {
      const scratch = claudeScratch({ modelUrl: model.url });
      onTestFinished(scratch.remove);
      for (const file of ['.bashrc', '.bash_profile'])
        writeFileSync(join(scratch.home, file), `PS1='${SHELL.prompt} '\n`);
      const seat = await openSeat(scratch);
      onTestFinished(async () => void (await seat.close()));
      await waitForPrompt(seat, place.prompt);
      seats.push([name, seat]);
    }

    for (let round = 0; round < ROUNDS; round++) {
      const line = place.lines[round % place.lines.length];
      for (const [name, seat] of seats) times[name].push(...(await typeLine(seat, place.prompt, line)));
      seats.push(seats.shift() as [string, Seat]);
    }
    const [ssh, mosh, farhand] = [times.ssh, times.mosh, times.farhand].map(median);
    const detail = Object.entries(times).map(([name, each]) => `${name}: ${summary(each)}`);
    const target = { atMost: 0.25, aim: Number((mosh / ssh).toPrecision(3)) };
    report(`a typed character shows ${place.name}, against ssh`, farhand / ssh, target, detail.join('; '));
  }

  it(SHELL.name, ({ skip }) => measure(SHELL, skip));
  describeWithBinary('claude', 'with Claude Code', () => it(CLAUDE.name, ({ skip }) => measure(CLAUDE, skip)));
});
