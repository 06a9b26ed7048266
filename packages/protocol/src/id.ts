import { z } from 'zod';

/** Some platforms print a UUID in capitals. */
export const Id = z.uuid().toLowerCase();
