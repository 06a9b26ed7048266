import { z } from 'zod';
import { Id } from './id.ts';
import { Person } from './states.ts';

const time = z.iso.datetime();
const name = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .regex(/^\P{Cc}*$/u, 'A name is one line of text.');
const code = z.string().trim().min(1).max(200);

export const Role = z.enum(['owner', 'admin', 'member', 'viewer']);
export type Role = z.infer<typeof Role>;

export const Me = z.object({
  user: z.object({ id: z.uuid(), name: z.string(), email: z.string() }),
  org: z.object({ id: z.uuid(), name: z.string() }),
  role: Role,
  readOnly: z.boolean(),
  /** The token that this request came with, or that signed this browser in. */
  tokenId: z.uuid().optional(),
  hasPassword: z.boolean(),
  /** The address that a machine passes to `farhand login`. */
  publicUrl: z.string(),
});
export type Me = z.infer<typeof Me>;

/** The URL is the console's `/sign-in#code=CODE`, and works once. */
export const SignInLink = z.object({ url: z.string(), code: z.string(), expiresAt: time });
export type SignInLink = z.infer<typeof SignInLink>;

export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email({ pattern: z.regexes.unicodeEmail, error: 'Give an email address, such as you@example.com.' }));
export const Password = z.string().min(10, 'A password has at least 10 characters.').max(128);

export const SignUpMode = z.enum(['open', 'invite', 'closed']);
export type SignUpMode = z.infer<typeof SignUpMode>;

/** `oidc` is the provider's label, if there is one. */
export const SignInOptions = z.object({ signUp: SignUpMode, oidc: z.string().nullable() });
export type SignInOptions = z.infer<typeof SignInOptions>;

/** `POST /v1/sign-in`, which sets the console's cookie. */
export const SignIn = z.union(
  [z.object({ code }), z.object({ email: Email, password: z.string().max(1000) })],
  'Give the {code} of a sign-in link, or {email, password}.',
);

/** With an invitation's code the person joins that org. Without one they get an org of their own. */
export const SignUp = z.object({ email: Email, name, password: Password, invitation: code.optional() });
export type SignUp = z.infer<typeof SignUp>;

export const SetPassword = z.object({
  password: Password,
  /** Needed where there is one. */
  current: z.string().max(1000).optional(),
  /** For a first password, in a browser that a token signed in: a token of each of the person's other orgs. */
  tokens: z.array(code).max(100).optional(),
});
export type SetPassword = z.infer<typeof SetPassword>;

export const NewOrg = z.object({ name });

/** Those that this token or browser can act in. */
export const Membership = z.object({ id: z.uuid(), name: z.string(), role: Role });
export type Membership = z.infer<typeof Membership>;

/** Who this browser is signed in as, even if they are in no org. */
export const Account = z.object({
  user: Me.shape.user,
  orgs: z.array(Membership),
  /** How many more they are in, which this browser cannot open since a token signed it in. */
  otherOrgs: z.int(),
});
export type Account = z.infer<typeof Account>;

/** Past one, the answer is 429. The operator sets them. */
export const Quotas = z.object({
  liveSessions: z.int().positive(),
  runners: z.int().positive(),
  members: z.int().positive(),
});
export type Quotas = z.infer<typeof Quotas>;

export const Org = z.object({
  id: z.uuid(),
  name: z.string(),
  /** Ended sessions and unused chats are deleted after this long. Null keeps them. */
  retentionDays: z.int().min(1).max(3650).nullable(),
  quotas: Quotas,
});
export type Org = z.infer<typeof Org>;
export const OrgChanges = z.object({ name: name.optional(), retentionDays: Org.shape.retentionDays.optional() });
export type OrgChanges = z.infer<typeof OrgChanges>;

/** How many sessions and chats a deletion would take. */
export const Holdings = z.object({ sessions: z.int(), chats: z.int() });
export type Holdings = z.infer<typeof Holdings>;

/** Someone who was removed from the org, and what of theirs it still stores. */
export const FormerMember = Person.extend(Holdings.shape);
export type FormerMember = z.infer<typeof FormerMember>;

export const OrgMember = Person.extend({ email: z.string(), role: Role });
export type OrgMember = z.infer<typeof OrgMember>;
/** With `from`, the change is refused unless that is still their role. */
export const RoleChange = z.object({ role: Role, from: Role.optional() });

export const Invitation = z.object({ id: z.uuid(), role: Role, note: z.string().nullable(), expiresAt: time });
export type Invitation = z.infer<typeof Invitation>;
export const NewInvitation = z.object({ role: Role.default('member'), note: name.optional() });
/** The URL is the console's `/join#code=CODE`. It works once, and is shown once. */
export const CreatedInvitation = Invitation.extend({ url: z.string(), code: z.string() });
export type CreatedInvitation = z.infer<typeof CreatedInvitation>;
export const InvitationCode = z.object({ code });
export const InvitationPreview = z.object({ orgName: z.string(), role: Role });
export type InvitationPreview = z.infer<typeof InvitationPreview>;

export const ApiToken = z.object({
  id: z.uuid(),
  name: z.string(),
  readOnly: z.boolean(),
  createdAt: time,
  expiresAt: time.nullable(),
  /** A login made it, or a token that came from one, so it ends when that machine is revoked. */
  endsWithMachine: z.boolean(),
  /** Set for a grant to an MCP client that signed in: the host that its consent page showed. */
  grantedTo: z.string().optional(),
});
export type ApiToken = z.infer<typeof ApiToken>;
export const NewToken = z.object({
  name,
  readOnly: z.boolean().default(false),
  /** Null never expires. */
  expiresInDays: z.number().positive().max(3650).nullable().default(90),
});
export type NewToken = z.infer<typeof NewToken>;
/** The token itself is shown once. */
export const CreatedToken = ApiToken.extend({ token: z.string() });
export type CreatedToken = z.infer<typeof CreatedToken>;

export const NewDeviceLogin = z.object({ name });
/** `url` is the console's `/device`, where the person types `userCode`. */
export const DeviceLogin = z.object({
  deviceCode: z.string(),
  userCode: z.string(),
  url: z.string(),
  intervalSeconds: z.number(),
  expiresAt: time,
});
export type DeviceLogin = z.infer<typeof DeviceLogin>;
export const DeviceCode = z.object({ deviceCode: code });
/** Null while nobody has confirmed it. */
export const DeviceToken = z.object({ token: z.string().nullable() });
/** Without `approve`, it only says which machine is asking. */
export const DeviceConfirmation = z.object({ userCode: code, approve: z.boolean().optional() });

export const AuditAction = z.enum([
  'sign_in',
  'password.set',
  'password.reset',
  'token.created',
  'token.revoked',
  'webhook.created',
  'webhook.changed',
  'webhook.deleted',
  'member.invited',
  'invitation.withdrawn',
  'member.added',
  'member.role_changed',
  'member.removed',
  'member.erased',
  'runner.paired',
  'runner.revoked',
  'runner.removed',
  'repo.added',
  'repo.moved',
  'repo.clone_started',
  'session.launched',
  'session.watched',
  'session.stopped',
  'session.deleted',
  'session.exported',
  'worktree.removed',
  'session.interrupted',
  'session.steered',
  'message.sent',
  'terminal.controlled',
  'attachment.sent',
  'preview.opened',
  'port.forwarded',
  'changes.committed',
  'changes.pushed',
  'changes.restored',
  'changes.updated',
  'changes.merged',
  'pull_request.opened',
  'run.started',
  'schedule.created',
  'schedule.changed',
  'schedule.paused',
  'schedule.resumed',
  'schedule.run',
  'schedule.deleted',
  'ask.answered',
  'share.granted',
  'share.revoked',
  'bot.saved',
  'bot.removed',
  'bot.linked',
  'bot.unlinked',
  'org.changed',
  'org.exported',
]);
export type AuditAction = z.infer<typeof AuditAction>;

/** It holds no text of a message, an answer or a screen, since admins read it. */
export const AuditEntry = z.object({
  id: z.uuid(),
  createdAt: time,
  /** Null for the operator. */
  actor: Person.nullable(),
  action: AuditAction,
  targetId: z.uuid().nullable(),
  detail: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

const date = z.coerce
  .date<string>()
  .refine((at) => at.getUTCFullYear() >= 1 && at.getUTCFullYear() <= 9999, 'Give a year from 1 to 9999.');

export const AuditFilter = z.object({
  action: AuditAction.optional(),
  actorId: Id.optional(),
  targetId: Id.optional(),
  since: date.optional(),
  until: date.optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;
