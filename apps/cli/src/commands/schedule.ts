import { randomUUID } from 'node:crypto';
import { type ChangeSchedule, Failure, isZoneName, MAX_MESSAGE_BYTES, type Schedule, shortId } from '@farhand/protocol';
import { type Command, InvalidArgumentError } from 'commander';
import { type Client, signedInClient } from '../client/client.ts';
import { repeatIfCut } from '../client/outage.ts';
import { findRepo, REPO_HELP } from '../client/repo.ts';
import { requireName } from '../client/target.ts';
import { openHome } from '../home.ts';
import { describeSchedule, firingTable, scheduleTable } from '../schedules/words.ts';
import { type JsonOption, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

type Options = JsonOption & ChangeSchedule & { repo?: string };
type Action = (client: Client, schedule: Schedule, options: Options) => Promise<void>;

const CRON_HELP = 'five fields in quotes, such as "0 7 * * MON-FRI", or such as @daily';
const OBJECTIVE_HELP = 'what the agent is to do, or - to read it from standard input';

function wholeNumber(typed: string): number {
  if (!/^\d+$/.test(typed.trim())) throw new InvalidArgumentError('Give a whole number.');
  return Number(typed);
}

function withSettings(command: Command, zoneHelp: string): Command {
  return command
    .option('--time-zone <zone>', zoneHelp)
    .option('--engine <engine>', "its agent (default: the repo's)")
    .option('--model <model>', 'one of the models that the repo allows')
    .option('--mode <mode>', 'one of the permission modes that the repo allows')
    .option('--worktree', 'work in a fresh worktree each time (the default)')
    .option('--no-worktree', "work in the repo's own folder")
    .option('--max-steps <count>', 'how many times a run may try to pass the check', wholeNumber)
    .option('--max-minutes <count>', 'how long a run may work', wholeNumber);
}

/** An empty value goes back to the default. */
function settingsOf({ timeZone, engine, model, mode, worktree, maxSteps, maxMinutes }: Options): ChangeSchedule {
  const orDefault = (name?: string | null): string | null | undefined => (name === '' ? null : name);
  const agent = { engine: orDefault(engine), model: orDefault(model), mode: orDefault(mode) };
  return { timeZone, ...agent, worktree, maxSteps, maxMinutes };
}

async function findSchedule(client: Client, typed: string): Promise<Schedule> {
  requireName(typed, 'schedule');
  const start = typed.trim().toLowerCase();
  const [found, other] = (await client.list('GET /v1/schedules')).filter(({ id }) => id.startsWith(start));
  if (!found) throw new Failure('not_found', `You have no schedule ${start}. \`farhand schedule ls\` lists yours.`);
  if (other) throw new Failure('ambiguous', `The ids of several schedules start with ${start}. Give more of it.`);
  return found;
}

async function describe(client: Client, schedule: Schedule): Promise<string> {
  const { cron, timeZone } = schedule;
  const { times } = await client.call('GET /v1/schedule-times', { query: { cron, timeZone } });
  return describeSchedule(schedule, times);
}

function ownZone(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  if (isZoneName(timeZone ?? '')) return timeZone;
  throw new Failure(
    'invalid_request',
    "This machine's time zone has no name. Give one, as in --time-zone Europe/Paris.",
  );
}

async function add(cron: string, words: string[], options: Options): Promise<void> {
  const client = signedInClient(openHome());
  const objective = await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES);
  const repo = await findRepo(client, options.repo);
  const timeZone = options.timeZone ?? ownZone();
  const body = { ...settingsOf(options), id: randomUUID(), repoId: repo.id, cron, timeZone, objective };
  const schedule = await repeatIfCut(() => client.call('POST /v1/schedules', { body }));
  print(options, schedule, await describe(client, schedule));
}

async function list(options: Options): Promise<void> {
  const items = await signedInClient(openHome()).list('GET /v1/schedules');
  const empty = 'No schedules. Make one with `farhand schedule add "0 7 * * MON-FRI" OBJECTIVE`.';
  print(options, { items, next: null }, items.length > 0 ? scheduleTable(items) : empty);
}

const show: Action = async (client, schedule, options) => {
  const firings = await client.list('GET /v1/schedules/{id}/firings', { id: schedule.id });
  const history = firings.length > 0 ? firingTable(firings, schedule.timeZone) : 'It has not run yet.';
  print(options, { ...schedule, firings }, `${await describe(client, schedule)}\n\n${history}`);
};

/** A refusal may be of a model or a mode that was not typed now, but kept from before. */
function withHowToClear(error: unknown, schedule: Schedule, options: Options): unknown {
  const kept = (['model', 'mode'] as const).filter((kind) => schedule[kind] && options[kind] === undefined);
  if (!(error instanceof Failure) || !kept.some((kind) => error.message.includes(`${kind} ${schedule[kind]} `)))
    return error;
  const remedies = kept.map(
    (kind) => `The schedule keeps its ${kind} unless you give another, or clear it with --${kind} "".`,
  );
  return new Failure(error.code, [error.message, ...remedies].join(' '));
}

const change: Action = async (client, schedule, options) => {
  const objective = options.objective && (await valueOrStdin(options.objective, MAX_MESSAGE_BYTES));
  const body = { ...settingsOf(options), cron: options.cron, objective };
  if (Object.values(body).every((value) => value === undefined))
    throw new Failure('invalid_request', 'Say what to change, such as --cron or --objective.');
  const changed = await client.call('PATCH /v1/schedules/{id}', { id: schedule.id, body }).catch((error) => {
    throw withHowToClear(error, schedule, options);
  });
  print(options, changed, await describe(client, changed));
};

const run: Action = async (client, { id }, options) => {
  const body = { id: randomUUID() };
  const started = await repeatIfCut(() => client.call('POST /v1/schedules/{id}/run', { id, body }));
  const { runId, sessionId } = started;
  print(options, started, `Started run ${runId} in session ${shortId(sessionId)}: ${client.url}/sessions/${sessionId}`);
};

const pause: Action = async (client, { id }, options) =>
  print(options, await client.call('POST /v1/schedules/{id}/pause', { id }), `Paused schedule ${shortId(id)}.`);

const resume: Action = async (client, { id }, options) => {
  const resumed = await client.call('POST /v1/schedules/{id}/resume', { id });
  print(options, resumed, await describe(client, resumed));
};

const remove: Action = async (client, schedule, options) => {
  await client.call('DELETE /v1/schedules/{id}', { id: schedule.id });
  const going = schedule.last?.state === 'running' ? ' Its last run goes on.' : '';
  print(options, schedule, `Deleted schedule ${shortId(schedule.id)}.${going}`);
};

export function scheduleCommand(program: Command): void {
  const schedule = program.command('schedule').description('start runs at set times');
  const command = (name: string, description: string): Command =>
    schedule.command(name).description(description).option('--json', 'print JSON');
  const onOne = (name: string, description: string, action: Action): Command =>
    command(name, description)
      .argument('<schedule>', 'the start of its id')
      .action(async (typed: string, options: Options) => {
        const client = signedInClient(openHome());
        await action(client, await findSchedule(client, typed), options);
      });

  withSettings(command('add', 'make a schedule'), "such as Europe/Paris (default: this machine's)")
    .argument('<cron>', CRON_HELP)
    .argument('<objective...>', OBJECTIVE_HELP)
    .option('--repo <repo>', REPO_HELP)
    .action(add);
  command('ls', "list your schedules, and your teammates' on your machines").alias('list').action(list);
  onOne('show', 'show its next times, and what came of its last ones', show);
  withSettings(onOne('change', 'change its times, its objective or how it runs', change), 'such as Europe/Paris')
    .option('--cron <cron>', CRON_HELP)
    .option('--objective <text>', OBJECTIVE_HELP);
  onOne('run', 'run it now', run);
  onOne('pause', 'start no more runs', pause);
  onOne('resume', 'go on from its next time', resume);
  onOne('remove', 'delete it; a run that it started goes on', remove).alias('rm');
}
