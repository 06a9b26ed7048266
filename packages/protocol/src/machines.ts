import { z } from 'zod';
import { Choices, EngineInfo } from './engines.ts';
import { Clone } from './roots.ts';
import { Access, Connectivity } from './states.ts';

const time = z.iso.datetime();

export const Runner = z.object({
  id: z.uuid(),
  name: z.string(),
  ownerId: z.uuid(),
  connectivity: Connectivity,
  lastSeenAt: time.nullable(),
  /** What to do about it, unless it is online. */
  remedy: z.string().nullable(),
  engines: z.array(EngineInfo),
  /** These two are as it last reported, and only for someone who may add repos to it. */
  roots: z.array(z.string()).optional(),
  clones: z.array(Clone).optional(),
  /** As of its last greeting, with the start of its build's id. Null if it has named none. */
  version: z.string().nullable(),
  /** The command to run on it, if it is behind the server. */
  upgrade: z.string().nullable(),
});
export type Runner = z.infer<typeof Runner>;

/** `notice` says what the revoke could not stop, if anything. */
export const RevokedRunner = Runner.extend({ notice: z.string().nullable() });
export type RevokedRunner = z.infer<typeof RevokedRunner>;

/** `POST /v1/runners` pairs a machine. The secret is shown once. */
export const PairRunner = z.object({ name: z.string().trim().min(1, 'Give the machine a name.').max(100) });

export const RunnerCredential = z.object({ runnerId: z.uuid(), secret: z.string().max(200) });
export type RunnerCredential = z.infer<typeof RunnerCredential>;

const secretHash = z.string().regex(/^[0-9a-f]{64}$/, 'Give the SHA-256 of the secret, in lower-case hex.');

/** The machine makes its runner's secret and saves it first, so a login can be repeated safely. */
export const MachineLogin = PairRunner.extend({
  /** Of the secret for a new runner. Without it, the login can only keep the runner that the machine has. */
  secretHash: secretHash.optional(),
  /** Of the secret of the runner that the machine has. */
  previousSecretHash: secretHash.optional(),
  /** A `default` name gets a number if the member has a machine of that name. A `chosen` one also renames a kept runner. */
  naming: z.enum(['default', 'chosen']).optional(),
});
export type MachineLogin = z.infer<typeof MachineLogin>;

/** The token is the machine's own, and ends with its runner. */
export const LoggedIn = z.object({
  runnerId: z.uuid(),
  name: z.string(),
  token: z.string(),
  tokenId: z.uuid(),
  orgName: z.string(),
  email: z.string(),
});
export type LoggedIn = z.infer<typeof LoggedIn>;

/** `POST /v1/link/token` trades a `RunnerCredential` for the bearer token of the `/v1/link` socket. */
export const LinkToken = z.object({ token: z.string() });

export const Repo = z.object({
  id: z.uuid(),
  name: z.string(),
  runnerId: z.uuid(),
  runnerName: z.string(),
  path: z.string(),
  ownerId: z.uuid(),
  /** Yours. */
  access: Access,
  /** The engine that a session gets when none is named. */
  engine: z.string(),
  choices: Choices,
});
export type Repo = z.infer<typeof Repo>;

/** `notes` say what a move could not bring along. */
export const AddedRepo = Repo.extend({ notes: z.array(z.string()) });
export type AddedRepo = z.infer<typeof AddedRepo>;
