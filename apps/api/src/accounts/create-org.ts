import { randomUUID } from 'node:crypto';
import { apiTokens, members, migrateDatabase, openDatabase, orgs, users } from '@farhand/db';
import { z } from 'zod';
import { parseInput } from '../platform/parse-input.ts';
import { hashSecret, newSecret } from './secrets.ts';

export interface CreateOrgOptions {
  databaseUrl: string;
  migrationsDir: string;
  name: string;
  ownerEmail: string;
}

const NewOrg = z.object({
  name: z.string().trim().min(1, 'Give the org a name.').max(100),
  owner: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.email({ pattern: z.regexes.unicodeEmail, error: 'Give an email address, such as you@example.com.' })),
});

/** The operator's way in, since nobody can sign up. An address that has an account keeps it. */
export async function createOrg(options: CreateOrgOptions): Promise<{ orgId: string; userId: string; token: string }> {
  const { name, owner: email } = parseInput(NewOrg, { name: options.name, owner: options.ownerEmail });
  await migrateDatabase(options.databaseUrl, options.migrationsDir);
  const db = await openDatabase(options.databaseUrl);
  const [orgId, memberId, token] = [randomUUID(), randomUUID(), newSecret('fh')];
  try {
    return await db.identity.transaction(async (tx) => {
      const [{ userId }] = (await tx
        .insert(users)
        .values({ email, name: email.slice(0, email.indexOf('@')) })
        .onConflictDoUpdate({ target: users.email, set: { email } })
        .returning({ userId: users.id })) as [{ userId: string }];
      await tx.insert(orgs).values({ id: orgId, name });
      await tx.insert(members).values({ id: memberId, orgId, userId, role: 'owner' });
      await tx.insert(apiTokens).values({ memberId, name: 'First token', hash: hashSecret(token) });
      return { orgId, userId, token };
    });
  } finally {
    await db.close();
  }
}
