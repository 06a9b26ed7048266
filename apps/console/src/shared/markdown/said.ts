import { createContext } from 'react';

/** When the words that are being drawn were said, and in which folder, if the agent had left the session's own. */
export const Said = createContext<{ at?: string; cwd?: string }>({});
