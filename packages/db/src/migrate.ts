import { Failure } from '@farhand/protocol';
import { drizzle } from 'drizzle-orm/postgres-js';
import { migrate } from 'drizzle-orm/postgres-js/migrator';
import { connect } from './connect.ts';

const INSUFFICIENT_PRIVILEGE = '42501';

/** Drizzle's migrator takes no lock, so one is held here for processes that start together. */
export async function migrateDatabase(url: string, migrationsFolder: string): Promise<void> {
  const client = await connect(url, { max: 1, max_lifetime: null });
  try {
    await client`select pg_advisory_lock(hashtext('farhand.migrate'))`;
    await migrate(drizzle(client), { migrationsFolder });
  } catch (error) {
    const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
    if (cause?.code !== INSUFFICIENT_PRIVILEGE) throw error;
    throw new Failure(
      'unavailable',
      `The database user may not set up Farhand (${cause.message}). It must own the database, and have CREATEROLE or be a member of the roles farhand_tenant and farhand_identity.`,
      { cause },
    );
  } finally {
    await client.end();
  }
}
