import { Store } from '../../lib/store.ts';

/** The id of the session that is being handed over. The shell draws the dialog, so it outlives the card that opened it. */
export const handOverDialog = new Store<string | null>(null);
