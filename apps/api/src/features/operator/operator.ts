import { accounts, type Database, members, migrateDatabase, openDatabase, orgs, signIns, users } from '@farhand/db';
import { Email, Failure, Id, NewOrg, type Org, Quotas, Role, type SignInLink } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { announceAccessChange } from '../../identity/access-changes.ts';
import { audit } from '../../identity/audit.ts';
import { addMember, createOrg, findMember } from '../../identity/members.ts';
import { auditSettings, getOrg } from '../../identity/orgs.ts';
import { passwordOf } from '../../identity/sign-in/passwords.ts';
import { createSignInLink, voidSignInLinks } from '../../identity/sign-in-links.ts';
import { issueToken, memberIdOf } from '../../identity/tokens.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { exportOrg } from '../orgs/export.ts';
import { userForAddress } from './find-user.ts';

/** The link has to reach its person by some other way first. */
const RESET_LIFETIME_MS = 24 * 60 * 60 * 1000;
const OrgId = z.object({ org: z.string().trim().pipe(Id) });
const AccountChoice = z.string().trim().toLowerCase().optional();

export interface Credentials {
  orgId: string;
  userId: string;
  token: string;
}

/** What whoever runs the server can do, straight in its database. */
export class Operator {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async createOrg(orgName: string, ownerEmail: string, account?: string): Promise<Credentials> {
    const { name, owner } = parseInput(NewOrg.extend({ owner: Email }), { name: orgName, owner: ownerEmail });
    const userId = await userForAddress(this.#db, owner, AccountChoice.parse(account));
    return this.#enrol(await createOrg(this.#db, name, userId, 'operator'), userId);
  }

  /** A new token in the first org that this address joined, or in a new one if it is in none. */
  async enrolOwner(orgName: string, email: string): Promise<Credentials> {
    const userId = await userForAddress(this.#db, parseInput(Email, email));
    const member = await findMember({ db: this.#db }, { userId });
    return member ? this.#enrol(member.orgId, userId) : this.createOrg(orgName, email);
  }

  async addMember(orgId: string, address: string, roleName: string, account?: string): Promise<Credentials> {
    const schema = OrgId.extend({ email: Email, role: z.string().trim().toLowerCase().pipe(Role) });
    const { org, email, role } = parseInput(schema, { org: orgId, email: address, role: roleName });
    await getOrg({ db: this.#db, orgId: org });
    const userId = await userForAddress(this.#db, email, AccountChoice.parse(account));
    const existing = await findMember({ db: this.#db }, { orgId: org, userId });
    if (existing && existing.role !== role)
      throw new Failure(
        'conflict',
        `${email} is in that org already, as ${existing.role}. An admin can change the role in the console.`,
      );
    await addMember(this.#db, org, userId, role, 'operator');
    return this.#enrol(org, userId);
  }

  /** Removes the password and signs every browser out. The link signs the person in, to set a new one. */
  async resetPassword(address: string, publicUrl: string): Promise<SignInLink> {
    const { identity } = this.#db;
    const [user] = await identity
      .select()
      .from(users)
      .where(eq(users.email, parseInput(Email, address)));
    if (!user)
      throw new Failure(
        'not_found',
        `Nobody has the address ${address}. Check it, or use \`farhand admin add-member\`.`,
      );
    await identity.delete(accounts).where(passwordOf(user.id));
    await voidSignInLinks(this.#db, user.id);
    await identity.delete(signIns).where(eq(signIns.userId, user.id));
    for (const { orgId } of await identity.select().from(members).where(eq(members.userId, user.id))) {
      await this.#db.withOrg(orgId, (tx) => audit(tx, null, 'password.reset', user.id, { user: user.name }));
      await announceAccessChange(this.#db, orgId);
    }
    return createSignInLink(this.#db, publicUrl, { userId: user.id }, RESET_LIFETIME_MS);
  }

  async setQuotas(orgId: string, changes: Partial<Quotas>): Promise<Org> {
    const org = { db: this.#db, orgId: parseInput(OrgId, { org: orgId }).org };
    const before = (await getOrg(org)).quotas;
    const quotas = parseInput(Quotas, { ...before, ...changes });
    await this.#db.identity.update(orgs).set({ quotas }).where(eq(orgs.id, org.orgId));
    await auditSettings(org, null, before, quotas);
    return getOrg(org);
  }

  async *exportOrg(orgId: string): AsyncGenerator<object> {
    const { id } = await getOrg({ db: this.#db, orgId: parseInput(OrgId, { org: orgId }).org });
    await this.#db.withOrg(id, (tx) => audit(tx, null, 'org.exported', id));
    yield* exportOrg(this.#db, id);
  }

  async #enrol(orgId: string, userId: string): Promise<Credentials> {
    const { token } = await issueToken(this.#db, memberIdOf({ orgId, userId }), { name: 'From the operator' });
    return { orgId, userId, token };
  }
}

export async function asOperator<Value>(
  databaseUrl: string,
  migrationsDir: string,
  work: (operator: Operator) => Promise<Value>,
): Promise<Value> {
  await migrateDatabase(databaseUrl, migrationsDir);
  const db = await openDatabase(databaseUrl);
  return work(new Operator(db)).finally(db.close);
}
