import { z } from 'zod';

/** An address that a page may link to. */
export const WebUrl = z.url({ protocol: /^https?$/ }).max(2000);
