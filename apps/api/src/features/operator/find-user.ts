import { type Database, users } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { eq } from 'drizzle-orm';

/** Where an account goes whose address is given to someone else. Nobody can own this domain. */
function setAsideAddress(userId: string): string {
  return `${userId}@unproven.invalid`;
}

/**
 * The user that the operator means by an address. The address then counts as verified, so single sign-on may use it. Anyone can
 * type any address at sign-up, so such an account counts only if `account` is its id; `new` sets it aside instead.
 */
export function userForAddress(db: Database, email: string, account?: string): Promise<string> {
  return db.identity.transaction(async (tx) => {
    const [found] = await tx.select().from(users).where(eq(users.email, email)).for('no key update');
    if (found && !found.emailVerified && account === 'new') {
      await tx
        .update(users)
        .set({ email: setAsideAddress(found.id) })
        .where(eq(users.id, found.id));
    } else if (account && account !== 'new' && account !== found?.id) {
      throw new Failure('conflict', `${email} does not belong to the account ${account}. Check --account.`);
    } else if (found && !found.emailVerified && !account) {
      throw new Failure(
        'conflict',
        `Someone signed up as ${email}, and nothing proves that the address is theirs. Ask its owner for the account id under Settings, Account, and add \`--account ID\`. If they have no account, \`--account new\` takes the address from that one.`,
      );
    }
    const [user] = (await tx
      .insert(users)
      .values({ email, name: email.slice(0, email.indexOf('@')), emailVerified: true })
      .onConflictDoUpdate({ target: users.email, set: { emailVerified: true } })
      .returning({ id: users.id })) as [{ id: string }];
    return user.id;
  });
}
